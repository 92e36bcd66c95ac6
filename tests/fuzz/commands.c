/* Sequences of frames for the target, from a reset. An input is a list of steps; most kinds of step
 * get a right CRC and COBS from here, so that mutations reach the commands behind them. */
#include <string.h>

#include "target/handlers.h"
#include "target/state.h"
#include "tests/fuzz/board.h"
#include "tests/fuzz/harness.h"

/* seeds.py mirrors the two lists and the step. */
enum {
    RAW,     /* the data goes on the line as it is, and then `variant` times more if it fits */
    REQUEST, /* a whole frame */
    DAMAGED, /* the same, with one byte changed */
    UPLOAD,  /* content number `code`, longer by the signed `variant`, with the data as edits */
    OPERATE, /* the same at the size that operation `variant` takes, which then runs */
    STEP_KINDS
};
enum {
    ZEROS,
    NOISE,
    KEY,
    PUBLIC_KEY,
    SIGNED,
    SEED,
    CONTENTS
};
typedef struct {
    uint8_t kind, code, variant, length;
    uint8_t data[];
} step;

enum {
    HEADER_BYTES = 3, /* command, variant, length */
    CHUNK_BYTES = SIMPLESERIAL_MAX_PAYLOAD - OFFSET_BYTES,
    MAX_TRIGGERS = 3, /* an input that signs over and over only costs time */
};

typedef struct {
    uint8_t status;
    byte_string data;
} reply;

/* What the host has uploaded, by its own account, and the session before the present request. */
static struct {
    size_t length;
    uint8_t byte[TARGET_BUFFER_BYTES];
} input;
static target_session before;

static bool is_one_of(uint8_t code, const char *codes)
{
    return code != 0 && strchr(codes, code) != NULL;
}

/* Opens the frame at `*at`, which must be a reply of this kind, and moves on. */
static byte_string read_frame(const byte_string *sent, size_t *at, uint8_t kind)
{
    REQUIRE(*at < sent->length && sent->byte[sent->length - 1] == 0);
    const size_t length = strlen((const char *)&sent->byte[*at]) + 1;
    byte_string body;
    byte_string data = {0};
    REQUIRE(open_frame(&body, &sent->byte[*at], length));
    REQUIRE(body.length > 2 && body.byte[0] == kind && body.byte[1] == body.length - 2);
    append(&data, &body.byte[2], body.length - 2);
    *at += length;
    return data;
}

static reply read_reply(const byte_string *sent)
{
    reply got = {0};
    size_t at = 0;
    if (sent->length > 1 && sent->byte[1] == 'r') {
        got.data = read_frame(sent, &at, 'r');
    }
    const byte_string status = read_frame(sent, &at, 'e');
    REQUIRE(status.length == 1 && at == sent->length);
    got.status = status.byte[0];
    REQUIRE(got.status == STATUS_OK || got.data.length == 0);
    return got;
}

static size_t offset_in(const simpleserial_request *request)
{
    return get_packed(request->data, 0, 8 * OFFSET_BYTES);
}

static void check_upload(const simpleserial_request *request, const reply *got)
{
    const size_t offset = offset_in(request);
    const size_t end = offset + request->length - OFFSET_BYTES;
    const bool is_next = request->variant == 0 && request->length >= OFFSET_BYTES &&
                         (offset == 0 || offset == input.length) && end <= sizeof input.byte;
    REQUIRE((got->status == STATUS_OK) == is_next);
    if (is_next) {
        memcpy(&input.byte[offset], &request->data[OFFSET_BYTES], end - offset);
        input.length = end;
    }
}

static void check_download(const simpleserial_request *request, const reply *got)
{
    const size_t end = offset_in(request) + got->data.length;
    REQUIRE(end <= session.output_bytes && session.output_bytes <= sizeof overlay.output);
    REQUIRE(got->data.length == DOWNLOAD_BYTES || end == session.output_bytes);
    REQUIRE(memcmp(got->data.byte, &overlay.output[offset_in(request)], got->data.length) == 0);
}

/* The target verifies in a workspace that overlaps its buffers; this one does not. */
static void check_verdict(const reply *got)
{
    REQUIRE(before.message != NO_MESSAGE && input.length >= HUSHSIGN_PUBLIC_KEY_BYTES);
    const int result = hushsign_verify_mu(&input.byte[HUSHSIGN_PUBLIC_KEY_BYTES],
                                          input.length - HUSHSIGN_PUBLIC_KEY_BYTES, input.byte,
                                          session.mu, &spare_workspace);
    REQUIRE((got->status == STATUS_OK) == (result == HUSHSIGN_OK));
}

static bool is_key(const hushsign_key *key, const uint8_t secret_key[HUSHSIGN_SECRET_KEY_BYTES])
{
    uint8_t joined[HUSHSIGN_SECRET_KEY_BYTES];
    hushsign_key_join(joined, key);
    return memcmp(joined, secret_key, sizeof joined) == 0;
}

static void check_signature(void)
{
    REQUIRE(before.has_key && before.message != NO_MESSAGE && session.message == NO_MESSAGE);
    uint8_t secret_key[HUSHSIGN_SECRET_KEY_BYTES];
    hushsign_key_join(secret_key, &before.key);
    REQUIRE(is_key(&session.key, secret_key));
    if (is_key(&session.key, genuine.secret_key)) {
        REQUIRE(hushsign_verify_mu(overlay.output, session.output_bytes, genuine.public_key,
                                   session.mu, &spare_workspace) == HUSHSIGN_OK);
    }
}

static void check_command(const simpleserial_request *request, const reply *got)
{
    const uint8_t code = request->command;
    const bool succeeded = got->status == STATUS_OK;
    REQUIRE(got->status != STATUS_BAD_CRC && got->status != STATUS_BAD_FRAME);
    if (code == 'u') {
        check_upload(request, got);
    } else if (code == 'd' && succeeded) {
        check_download(request, got);
    } else if (code == 's' && succeeded) {
        check_signature();
    } else if (code == 'c' && (succeeded || got->status == STATUS_INVALID_SIGNATURE)) {
        check_verdict(got);
    }
    /* These erase their input, unless they were refused before they began. */
    if (is_one_of(code, "kgbsco") && (succeeded || session.input_bytes != input.length)) {
        REQUIRE(succeeded || session.output_bytes == 0);
        REQUIRE(is_zero(overlay.input, sizeof overlay.input));
        input.length = 0;
    }
    REQUIRE(is_one_of(code, "kgso") || memcmp(&session.key, &before.key, sizeof before.key) == 0);
    REQUIRE(session.has_key || is_zero(&session.key, sizeof session.key));
    REQUIRE(is_zero(&session.seed, sizeof session.seed));
}

/* Serves one frame that is not empty, and judges what the target makes of it. */
static reply exchange(const uint8_t *frame, size_t length)
{
    memcpy(&before, &session, sizeof before);
    const byte_string sent = serve(frame, length);
    const reply got = read_reply(&sent);
    byte_string body;
    if (open_frame(&body, frame, length) && body.length >= HEADER_BYTES &&
        body.byte[2] == body.length - HEADER_BYTES && body.byte[2] <= SIMPLESERIAL_MAX_PAYLOAD) {
        simpleserial_request request = {0};
        memcpy(&request, body.byte, body.length);
        check_command(&request, &got);
    } else {
        REQUIRE(got.status == STATUS_BAD_CRC || got.status == STATUS_BAD_FRAME ||
                got.status == STATUS_BAD_LENGTH);
        REQUIRE(memcmp((uint8_t *)&session, (uint8_t *)&before, sizeof before) == 0);
    }
    REQUIRE(session.input_bytes == input.length);
    REQUIRE(memcmp(overlay.input, input.byte, input.length) == 0);
    return got;
}

/* Sends any bytes, and a zero that ends the last frame among them. */
static void transmit(byte_string wire)
{
    append(&wire, "", 1);
    for (size_t at = 0, length = 0; at < wire.length; at += length) {
        length = strlen((const char *)&wire.byte[at]) + 1;
        if (length == 1) {
            REQUIRE(serve(&wire.byte[at], length).length == 0);
        } else {
            exchange(&wire.byte[at], length);
        }
    }
}

static byte_string request_of(uint8_t code, uint8_t variant, const void *data, size_t length)
{
    byte_string body = {HEADER_BYTES, {code, variant, (uint8_t)length}};
    append(&body, data, length);
    return frame_of(body);
}

/* Fills `out` with a content, followed by zeros, and returns its usual length. */
static size_t fill_content(uint8_t *out, size_t room, unsigned content)
{
    memset(out, 0, room);
    switch (content % CONTENTS) {
    case ZEROS:
        return TARGET_BUFFER_BYTES;
    case NOISE:
        draw_entropy(out, room);
        return HUSHSIGN_MAX_CONTEXT_BYTES;
    case KEY:
        memcpy(out, &genuine.key, HUSHSIGN_STORED_KEY_BYTES);
        return HUSHSIGN_STORED_KEY_BYTES;
    case PUBLIC_KEY:
        memcpy(out, genuine.public_key, HUSHSIGN_PUBLIC_KEY_BYTES);
        return HUSHSIGN_PUBLIC_KEY_BYTES;
    case SIGNED:
        memcpy(out, genuine.public_key, HUSHSIGN_PUBLIC_KEY_BYTES);
        memcpy(out + HUSHSIGN_PUBLIC_KEY_BYTES, genuine.signature, HUSHSIGN_SIGNATURE_BYTES);
        return HUSHSIGN_PUBLIC_KEY_BYTES + HUSHSIGN_SIGNATURE_BYTES;
    default:
        return sizeof(hushsign_seed);
    }
}

static void upload(uint8_t *content, size_t length, const step *edits)
{
    apply_edits(&(field){content, length}, 1, edits->data, edits->length);
    for (size_t offset = 0; offset < length; offset += CHUNK_BYTES) {
        byte_string chunk = {OFFSET_BYTES, {(uint8_t)offset, (uint8_t)(offset >> 8)}};
        append(&chunk, &content[offset],
               length - offset < CHUNK_BYTES ? length - offset : CHUNK_BYTES);
        transmit(request_of('u', 0, chunk.byte, chunk.length));
    }
}

static void run_upload(const step *next)
{
    uint8_t content[TARGET_BUFFER_BYTES + INT8_MAX];
    const long length =
        (long)fill_content(content, sizeof content, next->code) + (int8_t)next->variant;
    if (length > 0) {
        upload(content, (size_t)length, next);
    }
}

static void run_operation(const step *next)
{
    const byte_string question = request_of('l', next->variant, "", 0);
    const reply description = exchange(question.byte, question.length);
    if (description.status == STATUS_OK) {
        uint8_t content[TARGET_BUFFER_BYTES];
        fill_content(content, sizeof content, next->code);
        upload(content, get_packed(description.data.byte, 0, 32), next);
    }
    transmit(request_of('o', next->variant, "", 0));
}

static void run_step(const step *next)
{
    byte_string wire = request_of(next->code, next->variant, next->data, next->length);
    switch (next->kind % STEP_KINDS) {
    case RAW:
        wire.length = 0;
        for (unsigned i = 0; i <= next->variant && wire.length + next->length < sizeof wire.byte;
             i++) {
            append(&wire, next->data, next->length);
        }
        transmit(wire);
        break;
    case REQUEST:
        transmit(wire);
        break;
    case DAMAGED:
        wire.byte[next->kind / STEP_KINDS % wire.length] ^= next->kind;
        transmit(wire);
        break;
    case UPLOAD:
        run_upload(next);
        break;
    default:
        run_operation(next);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    reset_board();
    memset(&input, 0, sizeof input);
    for (size_t at = 0; at + sizeof(step) <= size && trigger_count() < MAX_TRIGGERS;) {
        const step *const next = (const step *)&data[at];
        at += sizeof(step) + next->length;
        if (at <= size) {
            run_step(next);
        }
    }
    return 0;
}
