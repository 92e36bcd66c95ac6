# The masking layer and the gadgets, for firmware/lib.mk.

ifeq ($(CPU),host)
MASKING_KERNELS := portable/kernels.c portable/chacha.c portable/keccak_linear.c keccak_rounds.c
else
MASKING_KERNELS := armv7m/linear.S $(if $(filter 2,$(SHARES)),armv7m/keccak_two_shares.c,keccak_rounds.c)
GENERATED_SOURCES += $(addprefix $(BUILD)/masking/,gates.S chacha.S keccak.S)
endif
MASKING_KERNELS += $(if $(filter cortex-m4%,$(CPU)),m4/sparse.S,portable/sparse.c)

LIB_SOURCES += $(addprefix masking/,$(MASKING_KERNELS)) \
	$(filter-out masking/keccak_rounds.c,$(sort $(wildcard masking/*.c gadgets/*.c)))

$(BUILD)/masking/%.S: $(wildcard masking/generate/*.py)
	@mkdir -p $(@D)
	@$(PYTHON) -B -m masking.generate $* $(SHARES) > $@
