#include "tests/fuzz/client/targets.h"

const struct fuzz_target fuzz_targets[] = {
    {"elf", fuzz_elf},
    {"orders", fuzz_orders},
    {0},
};
