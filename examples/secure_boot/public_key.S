/* The root of trust. On a product, protect it and the bootloader against writing. */
    .section .rodata.boot_public_key, "a"
    .global boot_public_key
boot_public_key:
    .incbin "public_key.bin"
