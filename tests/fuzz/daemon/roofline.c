/* A file of ceilings, in any of its three forms, and so also the reading of typed files. */
#include "lib/roofline/placement.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_roofline(struct input input)
{
    struct error err;
    struct ceilings ceilings = {0}, again = {0};
    g_autofree char *path = fuzz_file("ceilings", input);
    if (!ceilings_read(&ceilings, path, &err))
        return false;
    json_auto_t *json = ceilings_to_json(&ceilings), *result = json_object();
    fuzz_require(json, "writing the ceilings", NULL);
    ceilings_from_json(&again, json, &err);
    placement_add(result, &ceilings);
    return true;
}
