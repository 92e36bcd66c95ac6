/* Stands for your own start-up code. The library needs the FPU on and a running RNG. */
#include <stdint.h>
#include <string.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define CPACR             REGISTER(0xE000ED88)
#define RCC_CR            REGISTER(0x40023800)
#define RCC_AHB2ENR       REGISTER(0x40023834)
#define RNG_CR            REGISTER(0x50060800)
#define RNG_SR            REGISTER(0x50060804)
#define RNG_DR            REGISTER(0x50060808)

enum {
    FPU_ACCESS = 0xF << 20,
    PLLON = 1 << 24,
    PLLRDY = 1 << 25,
    RNG_CLOCK = 1 << 6,
    RNGEN = 1 << 2,
    DRDY = 1 << 0,
};

/* Placed by stm32f4.ld. */
extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

int main(void);

static void start_rng(void)
{
    RCC_CR |= PLLON; /* as reset leaves it, the PLL gives the RNG 48 MHz */
    while (!(RCC_CR & PLLRDY)) {
    }
    RCC_AHB2ENR |= RNG_CLOCK;
    (void)RCC_AHB2ENR; /* gives the clock time to start */
    RNG_CR = RNGEN;
    while (!(RNG_SR & DRDY)) {
    }
    (void)RNG_DR; /* the manual rules out the first word */
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker script names it as the entry */
void reset_handler(void)
{
    CPACR |= FPU_ACCESS;
    __asm__ volatile("dsb\n\tisb" ::: "memory");
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_rng();
    main();
    for (;;) {
    }
}

static const struct {
    void *stack;
    void (*reset)(void);
} vectors __attribute__((used, section(".vectors"))) = {stack_top, reset_handler};
