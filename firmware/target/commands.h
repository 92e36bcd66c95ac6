/* The target's commands; docs/hardware.md lists them. */
#ifndef TARGET_COMMANDS_H
#define TARGET_COMMANDS_H

#include "target/simpleserial.h"

/* Written at link time: the profile, the board and the build's identifier. */
extern const char target_name[];

/* Carries out a request and sends its data, if it has any; the caller sends the status. */
target_status target_execute(const simpleserial_request *request);

#endif
