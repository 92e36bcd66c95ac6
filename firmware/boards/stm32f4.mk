CPU := cortex-m4f
BOARD_DRIVERS := stm32.c stm32f2_f4.c stm32_rng.c
