/* The targets for what runs inside the user's process. */
#ifndef PERFD_TESTS_FUZZ_CLIENT_TARGETS_H
#define PERFD_TESTS_FUZZ_CLIENT_TARGETS_H

#include "tests/fuzz/fuzz.h"

fuzz_function fuzz_elf;
fuzz_function fuzz_orders;

#endif
