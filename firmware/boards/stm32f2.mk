CPU := cortex-m3
BOARD_DRIVERS := stm32.c stm32f2_f4.c stm32_rng.c
