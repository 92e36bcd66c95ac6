# Links the target application for the host, with the library's own flags.
include firmware/lib.mk

TARGET_SOURCES := tests/board/host_board.c \
	$(filter-out %/gadget_operations.c %/plain_operations.c,$(wildcard firmware/target/*.c))

.PHONY: host-target
host-target: $(LIB_ARCHIVE)
	$(LIB_CC) $(LIB_CFLAGS) $(LIB_INCLUDES) $(TARGET_SOURCES) $< -o $(OUT)/target
