#include "tests/fuzz/perfctl/targets.h"

const struct fuzz_target fuzz_targets[] = {
    {"importers", fuzz_importers},
    {"parcel", fuzz_parcel},
    {"web", fuzz_web},
    {0},
};
