# Builds $(OUT)/libhushsign.a and $(OUT)/include. Run it from the top of the source tree:
#
#   make -f firmware/lib.mk CPU=cortex-m4f SET=65 SHARES=2 PROFILE=hardened MEMORY=fast OUT=dir
#
# NONCE= departs from FIPS 204's way of making y: see docs/nonce-modes.md.
# VERIFY_ONLY=1 leaves out everything that handles a private key.
# XKCP_LIB=path/to/libXKCP.a takes the unmasked Keccak from there.
# SANITIZE=1 adds ASan and UBSan to a host build. EXTRA_CFLAGS is appended to the compiler's flags.

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.DEFAULT_GOAL := lib

include firmware/make/settings.mk

# Objects live in a directory named after everything that shapes them, so none is ever stale. Make
# cannot name a file with a space or the like in its path: for such an OUT they go under build/.
FLAGS_CHECKSUM := $(firstword $(shell echo $(call quote,$(CURDIR) $(LIB_CFLAGS) $(MULTIPLIER)) \
	$(VERIFY_ONLY) $(XKCP_CHECKSUM) "$$($(LIB_CC) --version)" | cksum))
AWKWARD_OUT := $(shell printf %s $(call quote,$(OUT)) | tr -d 'A-Za-z0-9_./+-' | tr ' ' x)
OBJECT_ROOT := $(if $(AWKWARD_OUT),build,$(OUT))/objects
BUILD := $(OBJECT_ROOT)/$(CPU)-$(SET)-$(PROFILE)-$(SHARES)-$(MEMORY)-$(NONCE)-$(FLAGS_CHECKSUM)

include firmware/make/sources.mk firmware/make/config.mk

# An archive tells members apart by file name alone, so each object is named after its whole path.
object_of = $(BUILD)/$(subst /,-,$(patsubst $(BUILD)/%,%,$1)).o
COMPILED_SOURCES := $(filter %.c %.S,$(LIB_SOURCES) $(GENERATED_SOURCES))
LIB_OBJECTS := $(foreach source,$(COMPILED_SOURCES),$(call object_of,$(source)))
LIB_ARCHIVE := $(BUILD)/libhushsign$(if $(LAB_ONLY),-lab).a

# It names the settings unless make is silent, since make ignores a misspelt one.
.PHONY: lib
lib: $(if $(LAB_ONLY),,$(LIB_ARCHIVE))
	$(if $(LAB_ONLY),$(error NONCE=$(NONCE) has no proof for PROFILE=$(PROFILE): only lab builds have it))
	@mkdir -p $(call quote,$(OUT)/include)
	@cp -p firmware/include/*.h $(CONFIG_HEADER) $(call quote,$(OUT)/include)
	@cp $< $(call quote,$(OUT))
	@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo $(call quote,$(OUT)/libhushsign.a): \
		$(foreach name,CPU SET PROFILE SHARES MEMORY NONCE,$(name)=$($(name))))

$(LIB_ARCHIVE): $(LIB_OBJECTS)
	@rm -f $@
	@$(if $(XKCP_LIB),cat $(call quote,$(XKCP_LIB)) > $@)
	@$(LIB_AR) rcs $@ $^

define compile_rule
$(call object_of,$1): $1 $(CONFIG_HEADER) | $(filter-out %.c %.S,$(GENERATED_SOURCES))
	@$$(LIB_CC) $$(LIB_CFLAGS) $$(LIB_INCLUDES) -MMD -MP -c $$< -o $$@
endef
$(foreach source,$(COMPILED_SOURCES),$(eval $(call compile_rule,$(source))))

-include $(LIB_OBJECTS:.o=.d)
