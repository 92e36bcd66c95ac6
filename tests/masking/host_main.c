/* Runs the checks named on the command line, and prints the outcome and digest of each. */
#include <dlfcn.h>
#include <stdio.h>

#include "fixture.h"

/* The masked SHAKE256 of each message on standard input: a length byte, then the message. */
int print_shake(void)
{
    enum {
        OUTPUT = 512
    };
    static uint8_t shares[HS_SHARES * OUTPUT];
    uint8_t bytes[OUTPUT];
    for (int length = getchar(); length != EOF; length = getchar()) {
        REQUIRE(fread(bytes, 1, (size_t)length, stdin) == (size_t)length);
        share_bytes(shares, OUTPUT, bytes, (size_t)length);
        hs_masked_shake_start(&profile.shake);
        hs_masked_shake_absorb(&profile.shake, shares, OUTPUT, (size_t)length, &masking->masks);
        hs_masked_shake_finish(&profile.shake, &masking->masks);
        hs_masked_shake_squeeze(&profile.shake, shares, OUTPUT, OUTPUT, &masking->masks);
        recombine_bytes(bytes, shares, OUTPUT, OUTPUT);
        for (size_t j = 0; j < OUTPUT; j++) {
            printf("%02X", bytes[j]);
        }
        printf("\n");
    }
    return 0;
}

int main(int argc, char **argv)
{
    void *const program = dlopen(NULL, RTLD_NOW);
    for (int argument = 1; argument < argc; argument++) {
        int (*const check)(void) = (int (*)(void))dlsym(program, argv[argument]);
        start_fixture(1);
        const int failed_line = check();
        printf("%d %lu\n", failed_line, (unsigned long)share_digest);
    }
    return 0;
}
