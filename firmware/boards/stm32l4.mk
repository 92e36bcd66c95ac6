CPU := cortex-m4f
BOARD_DRIVERS := stm32.c stm32l4.c stm32_rng.c
