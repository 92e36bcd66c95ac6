# Links the target application for the host, with the library's own flags.
include firmware/lib.mk
include firmware/target/sources.mk

.PHONY: host-target
host-target: tests/board/host_board.c $(APPLICATION_SOURCES) $(LIB_ARCHIVE)
	$(LIB_CC) $(LIB_CFLAGS) $(LIB_INCLUDES) $^ -o $(OUT)/target
