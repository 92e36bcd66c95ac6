/* The slot is the STM32F4's sector 5. The application shares the bootloader's ELF file, since the
 * emulator runs only code that it finds there, but uses none of the bootloader's code. */
slot_header = 0x08020000;
application_start = 0x08022000;
slot_end = 0x08040000;

SECTIONS
{
    .application application_start : {
        KEEP(*application.c.o(.vectors))
        *application.c.o(.text* .rodata*)
    }
}
NOCROSSREFS(.application .text)
