/* hs_twiddle_product of portable/modular.h, in ten cycles. The including file names the registers
 * `third` (the twiddle's value), `q`, `temp` and `spare`. */
.macro multiply x, high, low
    asrs    temp, \x, #15
    ubfx    spare, \x, #0, #15
    mul     spare, spare, \high
    mla     spare, temp, \low, spare
    mul     temp, temp, \high
    add     temp, temp, spare, asr #15
    mul     \x, \x, third
    mls     \x, temp, q, \x
.endm
