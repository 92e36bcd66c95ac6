# Links the library alone into an image whose functions the emulator can call.
include firmware/lib.mk

# The image has no randombytes: it links only if the native interface does without.
ROOTS := hushsign_keygen hushsign_sign hushsign_verify hushsign_key_split
$(OUT)/image.elf: $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) -nostartfiles -Wl,-e,0 $(ROOTS:%=-Wl,-u,%) $< -o $@
