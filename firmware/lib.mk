# Builds $(OUT)/libhushsign.a and $(OUT)/include. Run it from the top of the source tree:
#
#   make -f firmware/lib.mk CPU=cortex-m4f SET=65 SHARES=2 PROFILE=hardened MEMORY=fast OUT=dir
#
# NONCE= departs from FIPS 204's way of making y: see docs/nonce-modes.md.
# VERIFY_ONLY=1 leaves out everything that handles a private key.
# XKCP_LIB=path/to/libXKCP.a takes the unmasked Keccak from there.
# SANITIZE=1 adds ASan and UBSan to a host build. EXTRA_CFLAGS is appended to the compiler's flags.

CPU ?= cortex-m4f
SET ?= 65
PROFILE ?= hardened
SHARES ?= 2
MEMORY ?= fast
NONCE ?= fips
SANITIZE ?= 0
OUT ?= build/lib
VERIFY_ONLY ?= 0
PYTHON ?= python3
CROSS ?= arm-none-eabi-

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.DEFAULT_GOAL := lib

# $(call require,VARIABLE,allowed values)
require = $(if $(and $(filter 1,$(words $($1))),$(filter $2,$($1))),,\
	$(error $1 must be one of: $2 (got '$($1)')))
$(call require,CPU,cortex-m4f cortex-m4 cortex-m3 host)
$(call require,SET,44 65 87)
$(call require,VERIFY_ONLY,0 1)
$(call require,PROFILE,hardened masked leveled plain)
$(call require,MEMORY,fast small)
$(call require,SANITIZE,0 $(if $(filter host,$(CPU)),1))
ifeq ($(PROFILE),plain)
$(call require,SHARES,1 2 3 4 5 6 7 8)
override SHARES := 1
else
$(call require,SHARES,2 3 4 5 6 7 8)
endif
$(call require,NONCE,fips $(if $(filter masked leveled,$(PROFILE)),direct) alt-z alt-r0 alt)
ifneq ($(NONCE),fips)
ifneq ($(MEMORY),fast)
$(error NONCE=$(NONCE) needs MEMORY=fast, which keeps y)
endif
endif
# Recycling without a proof is for the lab's own programs, and never reaches libhushsign.a.
LAB_ONLY := $(filter alt-r0 alt $(if $(filter plain,$(PROFILE)),,alt-z),$(NONCE))
ifeq ($(strip $(OUT)),)
$(error OUT must name a directory)
endif

# The compiler must not spill a share to the FPU.
CPU_FLAGS_cortex-m4f := -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 \
	-mgeneral-regs-only
CPU_FLAGS_cortex-m4 := -mthumb -mcpu=cortex-m4 -mfloat-abi=soft
CPU_FLAGS_cortex-m3 := -mthumb -mcpu=cortex-m3 -mfloat-abi=soft
CPU_FLAGS_host := -fPIC
CPU_FLAGS := $(CPU_FLAGS_$(CPU))
# A header that a CPU's folder lacks comes from portable/.
RING := $(if $(filter host,$(CPU)),portable,$(if $(filter cortex-m3,$(CPU)),m3,m4))
# How the plain profile computes c s: the faster way by default (docs/kernels.md).
MULTIPLIER ?= $(if $(filter m3 44,$(RING) $(SET)),sparse,paired)
$(call require,MULTIPLIER,paired sparse)
# With MEMORY=small, plain holds no row of A, and takes most of its steps from signer/tiny/.
TINY := $(if $(filter plain-small,$(PROFILE)-$(MEMORY)),1)
PROFILE_FOLDER := firmware/signer/$(if $(TINY),tiny,$(PROFILE))
# Its stack is wiped only as deep as our own code reaches under our own flags.
SHALLOW_WIPE := $(if $(EXTRA_CFLAGS)$(XKCP_LIB),,$(TINY))
SANITIZE_FLAGS_1 := -fsanitize=address,undefined -fno-sanitize-recover=all

ifeq ($(CPU),host)
LIB_CC := $(CC)
LIB_AR := $(AR)
else
LIB_CC := $(CROSS)gcc
LIB_AR := $(CROSS)ar
endif

# No LTO: a function that handles one share must stay a call.
LIB_CFLAGS := $(CPU_FLAGS) -std=c11 -O2 -g -ffunction-sections -fdata-sections \
	-fno-strict-aliasing -Wall -Wextra -Werror $(SANITIZE_FLAGS_$(SANITIZE)) $(EXTRA_CFLAGS)

# Objects live in a directory named after everything that shapes them, so none is ever stale. Make
# cannot name a file with a space or the like in its path: for such an OUT they go under build/.
quote = '$(subst ','\'',$1)'
ifneq ($(XKCP_LIB),)
# XKCP's build leaves the headers in this folder.
XKCP_HEADERS := $(call quote,$(XKCP_LIB).headers)
XKCP_FILES := $(call quote,$(XKCP_LIB)) $(XKCP_HEADERS)/KeccakP-1600-SnP.h
ifneq ($(shell ls $(XKCP_FILES) > /dev/null && echo found),found)
$(error XKCP_LIB must name an archive, with KeccakP-1600-SnP.h in $(XKCP_LIB).headers)
endif
XKCP_CHECKSUM := $(shell cat $(XKCP_FILES) | cksum)
endif
FLAGS_CHECKSUM := $(firstword $(shell echo $(call quote,$(CURDIR) $(LIB_CFLAGS) $(MULTIPLIER)) \
	$(VERIFY_ONLY) $(XKCP_CHECKSUM) "$$($(LIB_CC) --version)" | cksum))
AWKWARD_OUT := $(shell printf %s $(call quote,$(OUT)) | tr -d 'A-Za-z0-9_./+-' | tr ' ' x)
OBJECT_ROOT := $(if $(AWKWARD_OUT),build,$(OUT))/objects
BUILD := $(OBJECT_ROOT)/$(CPU)-$(SET)-$(PROFILE)-$(SHARES)-$(MEMORY)-$(NONCE)-$(FLAGS_CHECKSUM)
SOURCE_INCLUDES := -I. -Ifirmware -Ifirmware/include -I$(PROFILE_FOLDER) -Ifirmware/signer/rows \
	-Ifirmware/signer/plain/$(MULTIPLIER) \
	-Ifirmware/core/sponge/$(if $(XKCP_LIB),xkcp -isystem $(XKCP_HEADERS),own) \
	$(foreach cpu,$(RING) portable,-Ifirmware/core/$(cpu) -Imasking/$(cpu)) \
	-I$(if $(filter hardened,$(PROFILE)),shuffle,masking/in_order)
LIB_INCLUDES := -I$(BUILD) $(SOURCE_INCLUDES)
CONFIG_HEADER := $(BUILD)/hushsign_config.h

# Each CPU's kernels.
RING_SOURCES_portable := portable/ntt.c portable/row_product.c portable/product.c
RING_SOURCES_m3 := m3/ntt.S m3/public_ntt.S m3/row_product.S portable/product.c
RING_SOURCES_m4 := m4/ntt.S m4/product.S
KERNELS := $(RING_SOURCES_$(RING))
GENERATED_SOURCES := $(BUILD)/core_tables.c
ifeq ($(CPU),host)
KERNELS += $(addprefix portable/,entropy.c keccak_permute.c unpack.c wipe.c)
else
KERNELS += $(addprefix armv7m/,entropy.S unpack.S wipe.S)
GENERATED_SOURCES += $(BUILD)/keccak_permute.S
endif

# What a profile takes from outside its own folder.
SHUFFLE := shuffle/*.c shuffle/$(RING)/*
BORROWED_plain := firmware/signer/plain/$(MULTIPLIER)/*.c \
	firmware/signer/plain/$(MULTIPLIER)/$(if $(filter host,$(CPU)),portable,armv7m)/*
ifdef TINY
BORROWED_plain := $(addprefix firmware/signer/plain/,common.c expand.c opening.c)
endif
BORROWED_hardened := firmware/signer/masked/*.c $(SHUFFLE)
BORROWED_leveled := firmware/signer/masked/common.c firmware/signer/masked/keygen.c $(SHUFFLE)
ENTRY_POINTS := $(if $(filter hardened,$(PROFILE)),,firmware/signer/unchecked/*.c)
LIB_SOURCES := $(addprefix firmware/core/,$(KERNELS)) $(sort $(wildcard firmware/core/*.c \
	firmware/signer/*.c $(PROFILE_FOLDER)/*.c $(BORROWED_$(PROFILE)) $(ENTRY_POINTS)))
ifeq ($(VERIFY_ONLY),1)
LIB_SOURCES := $(filter-out %/entropy.c %/entropy.S,\
	$(filter firmware/core/% %/verify.c %/message.c %/prehash.c,$(LIB_SOURCES)))
else ifneq ($(PROFILE),plain)
include masking/sources.mk
endif

# An archive tells members apart by file name alone, so each object is named after its whole path.
object_of = $(BUILD)/$(subst /,-,$(patsubst $(BUILD)/%,%,$1)).o
COMPILED_SOURCES := $(filter %.c %.S,$(LIB_SOURCES) $(GENERATED_SOURCES))
LIB_OBJECTS := $(foreach source,$(COMPILED_SOURCES),$(call object_of,$(source)))
LIB_ARCHIVE := $(BUILD)/libhushsign$(if $(LAB_ONLY),-lab).a

.PHONY: lib
lib: $(if $(LAB_ONLY),,$(LIB_ARCHIVE))
	$(if $(LAB_ONLY),$(error NONCE=$(NONCE) has no proof for PROFILE=$(PROFILE): only lab builds have it))
	@mkdir -p $(call quote,$(OUT)/include)
	@cp -p firmware/include/*.h $(CONFIG_HEADER) $(call quote,$(OUT)/include)
	@cp $< $(call quote,$(OUT))

$(LIB_ARCHIVE): $(LIB_OBJECTS)
	@rm -f $@
	@$(if $(XKCP_LIB),cat $(call quote,$(XKCP_LIB)) > $@)
	@$(LIB_AR) rcs $@ $^

define compile_rule
$(call object_of,$1): $1 $(CONFIG_HEADER) | $(filter-out %.c %.S,$(GENERATED_SOURCES))
	@$$(LIB_CC) $$(LIB_CFLAGS) $$(LIB_INCLUDES) -MMD -MP -c $$< -o $$@
endef
$(foreach source,$(COMPILED_SOURCES),$(eval $(call compile_rule,$(source))))

$(BUILD)/core_tables.c: firmware/core/generate/tables.py
	@mkdir -p $(@D)
	@$(PYTHON) $< keccak $(RING) > $@

$(BUILD)/keccak_permute.S: $(wildcard firmware/core/generate/*.py)
	@mkdir -p $(@D)
	@$(PYTHON) -B -m firmware.core.generate.permutation $(if $(TINY),--compact) > $@

# The size of hushsign_key's last field: t1, or shares of the NTT of s1 and s2 and a marker.
DIMENSIONS := $(subst 44,4 4,$(subst 65,6 5,$(subst 87,8 7,$(SET))))
DERIVED_WORDS_hardened := (80 * $(firstword $(DIMENSIONS)))
DERIVED_WORDS_leveled := (256 * $(SHARES) * ($(firstword $(DIMENSIONS)) + $(lastword $(DIMENSIONS))) + 1)

# $(call print_config,workspace bytes,those for verification)
print_config = printf '%s\n' '/* The configuration that libhushsign.a was built with. */' \
	'$(HASH)define HUSHSIGN_ALGORITHM "ML-DSA-$(SET)"' '$(HASH)define HUSHSIGN_SET $(SET)' \
	'$(HASH)define HUSHSIGN_PROFILE "$(PROFILE)"' '$(HASH)define HUSHSIGN_SHARES $(SHARES)' \
	'$(HASH)define HUSHSIGN_SMALL_MEMORY $(if $(filter small,$(MEMORY)),1,0)' \
	'$(HASH)define HUSHSIGN_TINY_MEMORY $(or $(TINY),0)' \
	'$(HASH)define HUSHSIGN_SHALLOW_WIPE $(or $(SHALLOW_WIPE),0)' \
	'$(HASH)define HUSHSIGN_NONCE "$(NONCE)"' \
	'$(HASH)define HUSHSIGN_NONCE_DIRECT $(if $(filter direct,$(NONCE)),1,0)' \
	'$(HASH)define HUSHSIGN_NONCE_ALT_Z $(if $(filter alt-z alt,$(NONCE)),1,0)' \
	'$(HASH)define HUSHSIGN_NONCE_ALT_R0 $(if $(filter alt-r0 alt,$(NONCE)),1,0)' \
	'$(HASH)define HUSHSIGN_XKCP $(if $(XKCP_LIB),1,0)' \
	'$(HASH)define HUSHSIGN_DERIVED_WORDS $(or $(DERIVED_WORDS_$(PROFILE)),0)' \
	"$(HASH)define HUSHSIGN_WORKSPACE_BYTES $1" \
	"$(HASH)define HUSHSIGN_VERIFY_WORKSPACE_BYTES $2"
HASH := \#

# The compiler measures the workspace, under a provisional configuration.
$(CONFIG_HEADER): firmware/signer/probe/workspace_size.c firmware/lib.mk
	@mkdir -p $(BUILD)/probe
	@$(call print_config,8,8) > $(BUILD)/probe/hushsign_config.h
	@$(LIB_CC) $(LIB_CFLAGS) -I$(BUILD)/probe $(LIB_INCLUDES) -MMD -MP -MT $@ -S $< \
		-o $(BUILD)/probe/size.s
	@set -- $$(grep -o -m 1 'workspace bytes [0-9][0-9]* [0-9][0-9]*' $(BUILD)/probe/size.s) && \
		test $$$(HASH) = 4 && $(call print_config,$$3,$$4) > $@

-include $(LIB_OBJECTS:.o=.d) $(BUILD)/probe/size.d
