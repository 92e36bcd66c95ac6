#ifndef EMULATOR_PAGES_H
#define EMULATOR_PAGES_H

#include <stdbool.h>
#include <unicorn/unicorn.h>

/* Lets Unicorn inline the stores to memory that no memory hook covers. False if it refuses. */
bool pages_attach(uc_engine *engine);

#endif
