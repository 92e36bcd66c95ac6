# Links the library for the tests: with the host driver, or into an image for the emulator.
include tools/library_image.mk

DRIVER := $(call object_of,tests/core/host_driver.c)
$(eval $(call compile_rule,tests/core/host_driver.c))
-include $(DRIVER:.o=.d)

$(OUT)/driver: $(DRIVER) $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) $^ -o $@
