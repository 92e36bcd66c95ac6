/* STM32F405 and F415 on the CW308, after ST's manual RM0090. The scope supplies 7.37 MHz. */
#include "boards/board.h"
#include "boards/cortex_m.h"
#include "core/entropy.h"

#define RCC_CR      REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR    REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_AHB2ENR REGISTER(0x40023834)
#define RCC_APB2ENR REGISTER(0x40023844)
#define FLASH_ACR   REGISTER(0x40023C00)
#define GPIOA_MODER REGISTER(0x40020000)
#define GPIOA_SPEED REGISTER(0x40020008)
#define GPIOA_PUPDR REGISTER(0x4002000C)
#define GPIOA_BSRR  REGISTER(0x40020018)
#define GPIOA_AFRH  REGISTER(0x40020024)
#define USART1_SR   REGISTER(0x40011000)
#define USART1_DR   REGISTER(0x40011004)
#define USART1_BRR  REGISTER(0x40011008)
#define USART1_CR1  REGISTER(0x4001100C)
#define RNG_CR      REGISTER(0x50060800)
#define RNG_SR      REGISTER(0x50060804)
#define RNG_DR      REGISTER(0x50060808)

enum {
    CLOCK_HZ = 7372800,
    BAUD = 230400,
    TX_PIN = 9,
    RX_PIN = 10,
    TRIGGER_PIN = 12
};
enum {
    HSEON = 1 << 16,
    HSERDY = 1 << 17,
    HSEBYP = 1 << 18,
    PLLON = 1 << 24,
    PLLRDY = 1 << 25
};
enum {
    SW_HSE = 1,
    SWS_MASK = 3 << 2,
    SWS_HSE = 1 << 2
};
enum {
    GPIOAEN = 1 << 0,
    RNG_CLOCK_ENABLE = 1 << 6,
    USART1EN = 1 << 4
};
enum {
    MODE_OUTPUT = 1,
    MODE_ALTERNATE = 2,
    SPEED_FAST = 2,
    PULL_UP = 1,
    USART1_FUNCTION = 7
};
enum {
    RE = 1 << 2,
    TE = 1 << 3,
    UE = 1 << 13,
    RXNE = 1 << 5,
    TXE = 1 << 7
};
enum {
    RNGEN = 1 << 2,
    DRDY = 1 << 0,
    RNG_ERRORS = 0x66 /* CECS, SECS, CEIS, SEIS */
};

/* 7.37 MHz / M = 1.84 MHz; times N = 383 MHz; over Q = 47.9 MHz for the RNG. P = 4 is unused. */
enum {
    PLL_FIELDS = 0x0F437FFF,
    PLL_SETTING = 4 | 208 << 6 | 1 << 16 | 1 << 22 | 8 << 24
};

const hushsign_entropy board_entropy = {
    .status = &RNG_SR, .data = &RNG_DR, .ready_mask = DRDY, .error_mask = RNG_ERRORS};

static uint32_t trigger_cycles;

static void start_clocks(void)
{
    RCC_CR |= HSEBYP;
    RCC_CR |= HSEON;
    while (!(RCC_CR & HSERDY)) {
    }
    /* No wait state, prefetch or cache: an instruction takes the same time on every run. */
    FLASH_ACR = 0;
    RCC_CFGR = SW_HSE;
    while ((RCC_CFGR & SWS_MASK) != SWS_HSE) {
    }
    RCC_PLLCFGR = (RCC_PLLCFGR & ~(uint32_t)PLL_FIELDS) | PLL_SETTING;
    RCC_CR |= PLLON;
    while (!(RCC_CR & PLLRDY)) {
    }
    RCC_AHB1ENR |= GPIOAEN;
    RCC_AHB2ENR |= RNG_CLOCK_ENABLE;
    RCC_APB2ENR |= USART1EN;
    (void)RCC_APB2ENR; /* A peripheral's clock starts a few cycles after it is enabled. */
}

static void restart_rng(void)
{
    RNG_CR = 0;
    RNG_SR = 0;
    RNG_CR = RNGEN;
    /* The manual rules out the first word. A failure here shows again at the next read. */
    uint32_t first = 0;
    int ignored = hs_entropy_read(&board_entropy, &first, 1);
    (void)ignored;
}

void board_init(void)
{
    enable_fpu();
    start_cycle_counter();
    start_clocks();

    GPIOA_AFRH |= USART1_FUNCTION << (4 * (TX_PIN - 8)) | USART1_FUNCTION << (4 * (RX_PIN - 8));
    GPIOA_PUPDR |= PULL_UP << (2 * RX_PIN);
    GPIOA_SPEED |= SPEED_FAST << (2 * TRIGGER_PIN);
    GPIOA_MODER |= MODE_ALTERNATE << (2 * TX_PIN) | MODE_ALTERNATE << (2 * RX_PIN) |
                   MODE_OUTPUT << (2 * TRIGGER_PIN);
    USART1_BRR = (CLOCK_HZ + BAUD / 2) / BAUD;
    USART1_CR1 = UE | TE | RE;
    restart_rng();
}

void board_recover_entropy(void)
{
    if (RNG_SR & RNG_ERRORS) {
        restart_rng();
    }
}

/* Reading the status and then the data also clears an overrun. */
uint8_t board_receive(void)
{
    while (!(USART1_SR & RXNE)) {
    }
    return (uint8_t)USART1_DR;
}

void board_send(uint8_t byte)
{
    while (!(USART1_SR & TXE)) {
    }
    USART1_DR = byte;
}

void board_trigger_high(void)
{
    GPIOA_BSRR = 1U << TRIGGER_PIN;
    trigger_cycles = DWT_CYCCNT;
}

void board_trigger_low(void)
{
    trigger_cycles = DWT_CYCCNT - trigger_cycles;
    GPIOA_BSRR = 1U << (16 + TRIGGER_PIN);
}

uint32_t board_trigger_cycles(void)
{
    return trigger_cycles;
}
