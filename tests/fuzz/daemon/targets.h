/* The targets for what the daemon links. */
#ifndef PERFD_TESTS_FUZZ_DAEMON_TARGETS_H
#define PERFD_TESTS_FUZZ_DAEMON_TARGETS_H

#include "tests/fuzz/fuzz.h"

fuzz_function fuzz_child;
fuzz_function fuzz_config;
fuzz_function fuzz_control;
fuzz_function fuzz_filter;
fuzz_function fuzz_formula;
fuzz_function fuzz_index;
fuzz_function fuzz_keys;
fuzz_function fuzz_model;
fuzz_function fuzz_parent;
fuzz_function fuzz_reports;
fuzz_function fuzz_roofline;
fuzz_function fuzz_store;
fuzz_function fuzz_trace;
fuzz_function fuzz_words;

#endif
