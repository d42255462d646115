/* The targets for what only perfctl links. */
#ifndef PERFD_TESTS_FUZZ_PERFCTL_TARGETS_H
#define PERFD_TESTS_FUZZ_PERFCTL_TARGETS_H

#include "tests/fuzz/fuzz.h"

fuzz_function fuzz_importers;
fuzz_function fuzz_parcel;
fuzz_function fuzz_web;

#endif
