/* The layout for every board. The board's script names the regions FLASH, STATIC and WORKSPACE. */
ENTRY(reset_handler)

STACK_BYTES = 6K;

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
    } > STATIC

    .workspace (NOLOAD) : ALIGN(8) {
        workspace_start = .;
        *(.bss.target_workspace)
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
