# Links tools/nonce_trials.c with the host library of any nonce mode.
include firmware/lib.mk

TRIALS := $(call object_of,tools/nonce_trials.c)
$(eval $(call compile_rule,tools/nonce_trials.c))
-include $(TRIALS:.o=.d)

WRAPPED := hs_profile_sample_y hs_profile_set_challenge hs_profile_z_passes hs_keccak_permute
.PHONY: trials
trials: $(TRIALS) $(LIB_ARCHIVE)
	@$(LIB_CC) $(LIB_CFLAGS) $(WRAPPED:%=-Wl,--wrap=%) $^ -o $(OUT)/trials
