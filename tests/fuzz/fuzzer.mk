# Links the harness tests/fuzz/$(HARNESS).c with libFuzzer, ASan and UBSan, as $(PROGRAM). The
# variables of firmware/lib.mk choose the library. Only the sources in PARSERS count as coverage, or
# Keccak would take all the time. For a control, the file COPY stands in for the source ORIGINAL.

override CPU := host
override CC := clang
override SANITIZE := 1
# Sanitized code is slow to compile with its loops unrolled.
override EXTRA_CFLAGS := -O1 -Wno-pass-failed
include firmware/lib.mk
include firmware/target/sources.mk
.DEFAULT_GOAL := fuzzer

SOURCES_commands := tests/fuzz/board.c tests/fuzz/frames.c $(APPLICATION_SOURCES)
SOURCES_signatures := tests/fuzz/reference.c
SOURCES := tests/fuzz/$(HARNESS).c tests/fuzz/harness.c $(SOURCES_$(HARNESS))

# These come before the archive, so the linker takes them instead of its members.
GUIDES := $(filter $(PARSERS),$(SOURCES) $(LIB_SOURCES))
# The depth of the stack varies with its address, and a seeded run would not repeat.
GUIDE_FLAGS := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth \
	-fprofile-instr-generate -fcoverage-mapping
guide_of = $(call object_of,guide/$1)
define guide_rule
$(call guide_of,$1): $1 $(CONFIG_HEADER) tests/fuzz/fuzzer.mk | $(LIB_ARCHIVE)
	@$$(LIB_CC) $$(LIB_CFLAGS) $$(GUIDE_FLAGS) $$(LIB_INCLUDES) -MMD -MP -c $$< -o $$@
endef
$(foreach source,$(GUIDES),$(eval $(call guide_rule,$(source))))
$(foreach source,$(SOURCES),$(eval $(call compile_rule,$(source))))
$(call guide_of,firmware/target/main.c): GUIDE_FLAGS += -Dmain=target_main

OBJECTS := $(foreach source,$(filter-out $(ORIGINAL),$(GUIDES)),$(call guide_of,$(source))) \
	$(foreach source,$(filter-out $(GUIDES),$(SOURCES)),$(call object_of,$(source)))

.PHONY: fuzzer
fuzzer: $(OBJECTS) $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) $(GUIDE_FLAGS) -fsanitize=fuzzer $(LIB_INCLUDES) \
		$(if $(COPY),$(call quote,$(COPY))) $^ -o $(call quote,$(PROGRAM))

-include $(OBJECTS:.o=.d)
