include firmware/boards/stm32f4.mk
