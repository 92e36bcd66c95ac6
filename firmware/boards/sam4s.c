/* The clock, the serial line and the trigger of the ATSAM4S2A. */
#include "boards/board.h"
#include "boards/cortex_m.h"

#define PMC_PCER0  REGISTER(0x400E0410)
#define CKGR_MOR   REGISTER(0x400E0420)
#define PMC_SR     REGISTER(0x400E0468)
#define UART0_CR   REGISTER(0x400E0600)
#define UART0_MR   REGISTER(0x400E0604)
#define UART0_SR   REGISTER(0x400E0614)
#define UART0_RHR  REGISTER(0x400E0618)
#define UART0_THR  REGISTER(0x400E061C)
#define UART0_BRGR REGISTER(0x400E0620)
#define EEFC_FMR   REGISTER(0x400E0A00)
#define PIOA_PER   REGISTER(0x400E0E00)
#define PIOA_PDR   REGISTER(0x400E0E04)
#define PIOA_OER   REGISTER(0x400E0E10)
#define PIOA_SODR  REGISTER(0x400E0E30)
#define PIOA_CODR  REGISTER(0x400E0E34)
#define WDT_MR     REGISTER(0x400E1454)

enum {
    WDDIS = 1 << 15,
    MOSCXTBY = 1 << 1,
    MOR_KEY = 0x37 << 16,
    MOSCSEL = 1 << 24,
    MCKRDY = 1 << 3,
    MOSCSELS = 1 << 16,
    UART0_CLOCK = 1 << 8,
    PIOA_CLOCK = 1 << 11,
};
enum {
    RXEN = 1 << 4,
    TXEN = 1 << 6,
    NO_PARITY = 4 << 9,
    RXRDY = 1 << 0,
    TXRDY = 1 << 1,
    SAMPLES_PER_SECOND = 16 * BOARD_BAUD,
};
enum {
    TRIGGER = 1 << 7,
    RX = 1 << 9,
    TX = 1 << 10,
};

void board_init(void)
{
    WDT_MR = WDDIS;
    /* No wait state, and no CLOE: the loop optimiser would shift traces from run to run. */
    EEFC_FMR = 0;
    /* After a reset the master clock is already the undivided main clock. */
    CKGR_MOR |= MOR_KEY | MOSCXTBY | MOSCSEL;
    while ((PMC_SR & (MOSCSELS | MCKRDY)) != (MOSCSELS | MCKRDY)) {
    }
    PMC_PCER0 = UART0_CLOCK | PIOA_CLOCK;

    PIOA_PER = TRIGGER;
    PIOA_OER = TRIGGER;
    PIOA_PDR = RX | TX; /* to peripheral A, with the pull-ups that a reset leaves on */
    UART0_MR = NO_PARITY;
    UART0_BRGR = (BOARD_CLOCK_HZ + SAMPLES_PER_SECOND / 2) / SAMPLES_PER_SECOND;
    UART0_CR = RXEN | TXEN;
}

uint8_t board_receive(void)
{
    while (!(UART0_SR & RXRDY)) {
    }
    return (uint8_t)UART0_RHR;
}

void board_send(uint8_t byte)
{
    while (!(UART0_SR & TXRDY)) {
    }
    UART0_THR = byte;
}

void board_trigger_high(void)
{
    PIOA_SODR = TRIGGER;
    start_stopwatch();
}

void board_trigger_low(void)
{
    stop_stopwatch();
    PIOA_CODR = TRIGGER;
}
