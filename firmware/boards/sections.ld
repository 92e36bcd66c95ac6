/* The layout for every board. The board's script names the regions FLASH, STACK, WORKSPACE
 * and STATIC. */
ENTRY(reset_handler)

/* The library wipes 2,048 bytes below its caller. tests/board/test_boards.py holds the rest. */
STACK_BYTES = 2816;

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        library_start = .;
        *libhushsign.a:*(.text .text.* .rodata .rodata.*)
        library_end = .;
        *(.text .text.* .rodata .rodata.*)
    } > FLASH
    target_operations : { KEEP(*(target_operations)) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* The stack comes first, so that an overflow leaves RAM and faults. */
    .stack (NOLOAD) : ALIGN(8) {
        stack_limit = .;
        . += STACK_BYTES;
        stack_top = .;
    } > STACK

    .result (NOLOAD) : ALIGN(8) { *(.bss.library_result) } > STACK

    .workspace (NOLOAD) : ALIGN(8) {
        workspace_start = .;
        *(.bss.overlay)
        workspace_end = .;
    } > WORKSPACE

    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss .bss.* COMMON)
        bss_end = .;
    } > STATIC

    .data : ALIGN(8) {
        data_start = .;
        *(.data .data.*)
        data_end = .;
    } > STATIC AT > FLASH
    data_image = LOADADDR(.data);
}
