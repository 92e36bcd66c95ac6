# Links the library for the tests: with the host driver, or into an image for the emulator.
include firmware/lib.mk

DRIVER := $(call object_of,tests/core/host_driver.c)
$(eval $(call compile_rule,tests/core/host_driver.c))
-include $(DRIVER:.o=.d)

$(OUT)/driver: $(DRIVER) $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) $^ -o $@

# The image has no randombytes: it links only if the native interface does without.
ROOTS := hushsign_keygen hushsign_sign hushsign_verify hushsign_key_split
$(OUT)/image.elf: $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) -nostartfiles -Wl,-e,0 $(ROOTS:%=-Wl,-u,%) $< -o $@
