#include "lib/spool/decoder/scale.h"

#include "lib/spool/decoder/survey.h"

#define FIXED_ONE ((double)(UINT64_C(1) << SCALE_FRACTION_BITS))
#define NS_PER_TICK_MAX 1e4

/* The processes of one host that use one clock. */
struct fit {
    const char *host;
    const char *clock;
    struct anchor first;
    double ticks; /* this and the next are sums over the processes' lives */
    double ns;
};

static guint hash_fit(const void *key)
{
    const struct fit *fit = key;
    return g_direct_hash(fit->host) * 31 + g_direct_hash(fit->clock);
}

static gboolean is_same_fit(const void *left, const void *right)
{
    const struct fit *a = left, *b = right;
    return a->host == b->host && a->clock == b->clock;
}

static struct fit *fit_of(GHashTable *fits, const struct spooled_process *process)
{
    const struct fit like = {process->facts.host, process->clock, process->start, 0, 0};
    struct fit *fit = g_hash_table_lookup(fits, &like);
    if (!fit) {
        fit = g_memdup2(&like, sizeof like);
        g_hash_table_add(fits, fit);
    }
    return fit;
}

static void take_in(struct fit *fit, const struct spooled_process *process)
{
    const struct anchor *start = &process->start, *latest = &process->latest;
    if (start->ticks < fit->first.ticks)
        fit->first = *start;
    if (latest->ticks > start->ticks && latest->monotonic_ns > start->monotonic_ns) {
        fit->ticks += (double)(latest->ticks - start->ticks);
        fit->ns += (double)(latest->monotonic_ns - start->monotonic_ns);
    }
}

/* The wall clock may be set at any time, so it is read once for a host: at `host_anchor`. */
static struct scale scale_of(const struct fit *fit, const struct anchor *host_anchor)
{
    const double ns_per_tick = fit->ticks > 0 ? fit->ns / fit->ticks : 1;
    const int64_t later_ns = fit->first.monotonic_ns - host_anchor->monotonic_ns;
    const int64_t wall_ns = host_anchor->wall_ns;
    return (struct scale){
        .origin_ticks = fit->first.ticks,
        .origin_ns = fit->first.monotonic_ns,
        .ns_per_tick = (uint64_t)(MIN(ns_per_tick, NS_PER_TICK_MAX) * FIXED_ONE),
        .epoch_ns =
            wall_ns + CLAMP(later_ns, -wall_ns, SCALE_NS_MAX - wall_ns) - fit->first.monotonic_ns,
    };
}

static void note_root(void *host G_GNUC_UNUSED, void *data, void *roots)
{
    const struct clock_hop *hop = data;
    if (!hop->next)
        g_hash_table_insert(roots, (void *)hop->parent, data);
}

/* All hosts under one root get one date. Returns that root. */
static const char *join_root(struct scale *scale, const char *host, GHashTable *hops,
                             GHashTable *roots)
{
    scale->hop = g_hash_table_lookup(hops, host);
    for (const struct clock_hop *hop = scale->hop; hop; hop = hop->next)
        host = hop->parent;
    const struct clock_hop *dated = g_hash_table_lookup(roots, host);
    scale->epoch_ns = dated ? dated->epoch_ns : scale->epoch_ns;
    return host;
}

unsigned scales_fit(const GPtrArray *processes, GHashTable *hops)
{
    g_autoptr(GHashTable) fits = g_hash_table_new_full(hash_fit, is_same_fit, g_free, NULL);
    g_autoptr(GHashTable) host_anchors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_hash_table_foreach(hops, note_root, roots);
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        struct fit *fit = fit_of(fits, process);
        take_in(fit, process);
        g_hash_table_insert(host_anchors, (void *)fit->host, &fit->first);
    }
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        const struct fit *fit = fit_of(fits, process);
        process->scale = scale_of(fit, g_hash_table_lookup(host_anchors, fit->host));
        g_hash_table_add(reached, (void *)join_root(&process->scale, fit->host, hops, roots));
    }
    return g_hash_table_size(reached);
}

int64_t scale_align(const struct scale *scale, int64_t monotonic_ns)
{
    int64_t ns = CLAMP(monotonic_ns, 0, CLOCK_NS_MAX);
    for (const struct clock_hop *hop = scale->hop; hop; hop = hop->next) {
        ns = time_map_apply(hop->map, ns);
        ns = CLAMP(ns, -CLOCK_NS_MAX, CLOCK_NS_MAX);
    }
    ns += scale->epoch_ns;
    return scale->shifts ? time_map_apply(scale->shifts, ns) : ns;
}

uint64_t scale_go_back(const struct scale *scale, uint64_t ticks, uint64_t ns)
{
    const double back = (double)ns * FIXED_ONE / (double)MAX(scale->ns_per_tick, 1);
    return back < (double)ticks ? ticks - MIN((uint64_t)back, ticks) : 0;
}
