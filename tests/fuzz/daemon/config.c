/* perfd.conf. The files and addresses that it names are not opened. */
#include "daemon/config/config.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_config(struct input input)
{
    struct error err;
    struct config config, running;
    g_autofree char *path = fuzz_file("perfd.conf", input);
    config_init(&config);
    config_init(&running);
    const bool is_taken = config_load(&config, path, input.size % 2, &err) && !config.faults->len;
    g_free(config_update(&running, &config));
    config_clear(&running);
    config_clear(&config);
    return is_taken;
}
