"""The emulated board: Unicorn, a cycle model and the chip's peripherals."""
