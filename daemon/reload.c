#include "daemon/reload.h"

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/base/supervisor.h"
#include "daemon/config/options.h"
#include "daemon/config/site_filter.h"
#include "daemon/jobs/quotas.h"
#include "daemon/link/link.h"
#include "daemon/pruning/retention.h"

static bool check_filter(const struct config *config, struct error *err)
{
    return site_filter_check(config->filter, err);
}

static void publish_filter(struct daemon *daemon)
{
    struct error err;
    g_clear_pointer(&daemon->warning, g_free);
    if (site_filter_publish(runtime_path(daemon->runtime), daemon->config->filter, &err))
        return;
    log_error("%s; going on without the site's filter", err.message);
    daemon->warning = g_strconcat("the site's default filter is not used: ", err.message, NULL);
}

static void review_retention(struct daemon *daemon)
{
    retention_review(daemon->retention);
}

/* The parts that read files which the settings name, or must hear of a change. Either may be NULL.
 */
static const struct {
    bool (*check)(const struct config *config, struct error *err);
    void (*renew)(struct daemon *daemon);
} parts[] = {
    {check_filter, publish_filter},
    {NULL, quotas_renew},
    {NULL, review_retention},
    {link_check, NULL},
};

bool reload_check(const struct config *config)
{
    bool is_right = config->faults->len == 0;
    for (guint i = 0; i < config->faults->len; i++)
        log_error("%s", (char *)config->faults->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct error err;
        if (parts[i].check && !parts[i].check(config, &err)) {
            log_error("%s", err.message);
            is_right = false;
        }
    }
    return is_right;
}

void reload_first(struct daemon *daemon)
{
    const GPtrArray *faults = daemon->config->faults;
    for (guint i = 0; i < faults->len; i++)
        log_error("%s; going on without it", (char *)faults->pdata[i]);
    publish_filter(daemon);
    if (faults->len && !daemon->warning)
        daemon->warning =
            g_strconcat("a setting of the daemon is not used: ", faults->pdata[0], NULL);
}

static void take_over(struct daemon *daemon, struct config *fresh)
{
    g_autofree char *fixed = config_update(&daemon->options->config, fresh);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].renew)
            parts[i].renew(daemon);
    if (fixed)
        log_error("a change of %s takes effect only at a restart", fixed);
    log_info("has reloaded %s", daemon->options->config_path);
}

void reload(struct daemon *daemon)
{
    struct config fresh;
    struct error err;
    supervisor_tell("RELOADING=1");
    if (!options_read_config(daemon->options, &fresh, &err))
        g_ptr_array_add(fresh.faults, g_strdup(err.message));
    if (reload_check(&fresh))
        take_over(daemon, &fresh);
    else
        log_error("has not reloaded %s; all stays as it was", daemon->options->config_path);
    config_clear(&fresh);
    supervisor_tell("READY=1");
}
