# Links the checks of this folder with the library, built as users build it.
include firmware/lib.mk

CHECK_SOURCES := $(addprefix tests/masking/,fixture.c gadget_checks.c masking_checks.c)
ifeq ($(CPU),host)
CHECK_SOURCES += tests/masking/host_main.c
CHECK_FLAGS := -rdynamic
else
CHECK_SOURCES += tests/masking/residue.c
CHECK_FLAGS := -nostartfiles -Wl,-e,0
endif

.PHONY: checks
checks: $(LIB_ARCHIVE)
	$(LIB_CC) $(LIB_CFLAGS) $(LIB_INCLUDES) $(CHECK_FLAGS) $(CHECK_SOURCES) $< -o $(OUT)/checks
