/* Stands for your own linker script: the library needs no section of its own. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    SRAM (rw)  : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(reset_handler)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text* .rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .stack (NOLOAD) : { stack_limit = .; . += 3K; stack_top = .; } > SRAM
    .data : { data_start = .; *(.data*) data_end = .; } > SRAM AT > FLASH
    .bss : { bss_start = .; *(.bss* COMMON) bss_end = .; } > SRAM
    data_image = LOADADDR(.data);
}
