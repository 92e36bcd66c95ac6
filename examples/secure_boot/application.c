/* The signed application: it greets on the serial line, which the bootloader has set up. */
#include "boards/cortex_m.h"

#define USART1_SR REGISTER(0x40011000)
#define USART1_DR REGISTER(0x40011004)
#define SRAM_END  0x20020000

enum {
    RXNE = 1 << 5,
    TXE = 1 << 7
};

static void wait_for(uint32_t flag)
{
    while (!(USART1_SR & flag)) {
    }
}

static void greet(void)
{
    for (const char *next = "application running"; *next != '\0'; next++) {
        wait_for(TXE);
        USART1_DR = (uint8_t)*next;
    }
    for (;;) {
        wait_for(RXNE);
        (void)USART1_DR;
    }
}

static const struct {
    uint32_t stack;
    void (*entry)(void);
} vectors __attribute__((used, section(".vectors"))) = {SRAM_END, greet};
