#include "tests/fuzz/daemon/targets.h"

const struct fuzz_target fuzz_targets[] = {
    {"child", fuzz_child},     {"config", fuzz_config},     {"control", fuzz_control},
    {"filter", fuzz_filter},   {"formula", fuzz_formula},   {"index", fuzz_index},
    {"keys", fuzz_keys},       {"model", fuzz_model},       {"parent", fuzz_parent},
    {"reports", fuzz_reports}, {"roofline", fuzz_roofline}, {"store", fuzz_store},
    {"trace", fuzz_trace},     {"words", fuzz_words},       {0},
};
