/* One function for each command. commands.c has checked the variant and any fixed length. */
#ifndef TARGET_HANDLERS_H
#define TARGET_HANDLERS_H

#include "hushsign.h"
#include "target/simpleserial.h"

enum {
    DOWNLOAD_BYTES = 128,
    OFFSET_BYTES = 4
};
enum {
    HEDGED,
    DETERMINISTIC,
    GIVEN_RND,
    SIGN_VARIANTS
};
enum {
    FOR_SIGNING,
    FOR_VERIFYING,
    BEGIN_VARIANTS
};
enum {
    FROM_REGISTERS,
    FROM_CALLBACK,
    ENTROPY_VARIANTS
};

typedef target_status target_handler(const simpleserial_request *request);

/* transfer.c */
target_handler target_upload, target_download;
target_status target_reply(const void *data, size_t length);
target_status target_status_of(int result);
/* Offers the first `bytes` of the output for download, if the library call succeeded. */
target_status target_publish(int result, size_t bytes);

/* signing.c */
target_handler target_load_key, target_generate_key, target_sign, target_verify;
target_handler target_begin_message, target_continue_message, target_set_mu;

/* lab.c */
target_handler target_identify, target_describe, target_run, target_report_cycles;

/* entropy.c */
target_handler target_seed_entropy, target_select_entropy;
const hushsign_entropy *target_entropy(void);

#endif
