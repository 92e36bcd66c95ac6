/* An STM32F4 with more memory than any real one: it exists only in the emulator. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 2048K
    SRAM (rw)  : ORIGIN = 0x20000000, LENGTH = 1024K
    CCM (rw)   : ORIGIN = 0x10000000, LENGTH = 256K
}
REGION_ALIAS("STACK", CCM);
REGION_ALIAS("WORKSPACE", SRAM);
REGION_ALIAS("STATIC", CCM);

INCLUDE firmware/boards/sections.ld
