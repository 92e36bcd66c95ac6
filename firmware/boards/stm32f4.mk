CPU := cortex-m4f
BOARD_DRIVER := firmware/boards/stm32f4.c
