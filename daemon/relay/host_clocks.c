#include "daemon/relay/host_clocks.h"

#include <math.h>

#include "daemon/link/link.h"
#include "daemon/relay/inflow.h"
#include "lib/base/text.h"
#include "lib/clock/fit.h"
#include "lib/clock/now.h"

#define STATE "host clocks" /* by name; `measured_ns` is monotonic */
#define HOSTS_MAX 100000

static GHashTable *clocks_of(struct peer *child)
{
    if (!peer_state(child, STATE))
        peer_set_state(child, STATE, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       (GDestroyNotify)g_hash_table_unref);
    return peer_state(child, STATE);
}

static void put_clock(void *name, void *data, void *out)
{
    const struct host_clock *clock = data;
    const double age_ns = (double)(now_monotonic_ns() - clock->measured_ns);
    const double doubt = clock->has_drift ? CLOCK_DRIFT_KNOWN : 2 * CLOCK_DRIFT_MAX;
    wire_put_string(out, name);
    wire_put_int(out, clock->offset_ns + llround(age_ns * clock->drift));
    wire_put_uint(out, (uint64_t)(clock->error_ns + llround(age_ns * doubt)));
    wire_put_number(out, clock->drift);
    wire_put_uint(out, clock->has_drift);
}

void host_clocks_put(const struct daemon *daemon, struct wire_writer *out)
{
    const GPtrArray *children = link_children(daemon->link);
    for (guint i = 0; i < children->len; i++)
        g_hash_table_foreach(clocks_of(children->pdata[i]), put_clock, out);
}

static void take_below(GHashTable *clocks, struct host_clock sum, struct wire_reader *fields)
{
    const struct wire_string name = wire_get_string(fields);
    const int64_t offset_ns = wire_get_int(fields);
    const uint64_t error_ns = wire_get_below(fields, CLOCK_NS_MAX);
    const double drift = wire_get_number(fields);
    sum.has_drift &= wire_get_uint(fields) != 0;
    fields->failed |= name.length == 0 || name.length > LINK_HOST_MAX || fabs(drift) > 1 ||
                      offset_ns > 3 * CLOCK_NS_MAX || offset_ns < -3 * CLOCK_NS_MAX;
    if (fields->failed || g_hash_table_size(clocks) >= HOSTS_MAX)
        return;
    sum.offset_ns += offset_ns;
    sum.error_ns += (int64_t)error_ns;
    sum.drift += drift + sum.drift * drift;
    g_hash_table_insert(clocks, text_valid(name.text, name.length), g_memdup2(&sum, sizeof sum));
}

void host_clocks_take(struct peer *child, struct host_clock clock, struct wire_reader *below)
{
    GHashTable *clocks = clocks_of(child);
    clock.measured_ns = now_monotonic_ns();
    clock.offset_ns = CLAMP(clock.offset_ns, -3 * CLOCK_NS_MAX, 3 * CLOCK_NS_MAX);
    while (below->at < below->end && !below->failed)
        take_below(clocks, clock, below);
    g_hash_table_insert(clocks, g_strdup(child->host), g_memdup2(&clock, sizeof clock));
}

static void stamp(void *name, void *data, void *context)
{
    struct job *job = context;
    const struct host *host = job_host(job, name);
    struct host_clock clock = *(const struct host_clock *)data;
    clock.measured_ns += job->epoch_ns;
    if (host && host->clock.measured_ns != clock.measured_ns)
        job_edit_host(job, name)->clock = clock;
}

void host_clocks_stamp(struct peer *child, struct job *job)
{
    g_hash_table_foreach(clocks_of(child), stamp, job);
}
