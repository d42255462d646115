/* The machine's stack above a sampled address or an MPI call, as far as spots tell it. Only perfctl
 * can name functions, so it gets every chain, and finds what they have in common. */
#include "lib/analysis/anomalies/anomaly_cells.h"

#define CHAINS_MAX 32

struct chain {
    const struct thread *thread;
    uint32_t spot;
};

/* Both have arrays of different chains. */
struct callers {
    GHashTable *by_path; /* the id of an MPI call in no region */
    GHashTable *by_site; /* the id of a sampled one */
};

/* The C library and perfd start threads. */
static bool is_preamble(const struct site *site)
{
    return strstr(site->module, "/libc.so") || site_is_in_perfd(site);
}

/* Innermost first. */
static GPtrArray *sites_from(const struct thread *thread, uint32_t spot)
{
    GPtrArray *sites = g_ptr_array_new();
    for (; spot != NO_INDEX; spot = thread_spot(thread, spot)->caller)
        g_ptr_array_add(sites, (void *)thread_spot(thread, spot)->site);
    while (sites->len && is_preamble(sites->pdata[sites->len - 1]))
        g_ptr_array_set_size(sites, (int)sites->len - 1);
    return sites;
}

static bool chains_are_equal(struct chain a, struct chain b)
{
    while (a.spot != NO_INDEX && b.spot != NO_INDEX &&
           thread_spot(a.thread, a.spot)->site == thread_spot(b.thread, b.spot)->site) {
        a.spot = thread_spot(a.thread, a.spot)->caller;
        b.spot = thread_spot(b.thread, b.spot)->caller;
    }
    return a.spot == NO_INDEX && b.spot == NO_INDEX;
}

/* An empty chain stands for those left out, since it has nothing in common with the others. */
static void add_chain(GHashTable *table, uint32_t id, struct chain chain)
{
    GArray *chains = g_hash_table_lookup(table, GUINT_TO_POINTER(id));
    if (!chains)
        g_hash_table_insert(table, GUINT_TO_POINTER(id),
                            chains = g_array_new(FALSE, FALSE, sizeof chain));
    for (guint i = 0; i < chains->len; i++)
        if (chains->len > CHAINS_MAX ||
            chains_are_equal(chain, g_array_index(chains, struct chain, i)))
            return;
    chain.spot = chains->len < CHAINS_MAX ? chain.spot : NO_INDEX;
    g_array_append_val(chains, chain);
}

static void add_thread(struct callers *callers, const struct thread *thread)
{
    for (guint i = 0; i < thread->spots->len; i++) {
        const struct spot *spot = thread_spot(thread, i);
        const struct path *path = thread_node(thread, spot->node)->path;
        if (spot->site == path->site && path->region->kind == WIRE_MPI)
            add_chain(callers->by_path, path->id, (struct chain){thread, i});
        else if (spot->samples && !path->parent && spot->caller != NO_INDEX)
            add_chain(callers->by_site, spot->site->id, (struct chain){thread, spot->caller});
    }
}

static GHashTable *chain_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

struct callers *callers_create(const struct job *job)
{
    struct callers *callers = g_new(struct callers, 1);
    *callers = (struct callers){chain_table(), chain_table()};
    g_autoptr(GPtrArray) measured = job_measured(job);
    for (guint i = 0; i < measured->len; i++) {
        const struct process *process = measured->pdata[i];
        for (guint t = 0; t < process->threads->len; t++)
            add_thread(callers, process->threads->pdata[t]);
    }
    return callers;
}

void callers_destroy(struct callers *callers)
{
    g_hash_table_unref(callers->by_path);
    g_hash_table_unref(callers->by_site);
    g_free(callers);
}

bool callers_know_site(const struct callers *callers, uint32_t site)
{
    return g_hash_table_contains(callers->by_site, GUINT_TO_POINTER(site));
}

json_t *callers_json(const struct callers *callers, struct backtrace_end end)
{
    const GArray *chains = end.path == 0
                               ? g_hash_table_lookup(callers->by_site, GUINT_TO_POINTER(end.site))
                               : g_hash_table_lookup(callers->by_path, GUINT_TO_POINTER(end.path));
    json_t *list = json_array();
    for (guint i = 0; chains && i < chains->len; i++) {
        const struct chain *chain = &g_array_index(chains, struct chain, i);
        g_autoptr(GPtrArray) sites = sites_from(chain->thread, chain->spot);
        json_t *frames = json_array();
        for (guint at = 0; at < sites->len; at++)
            put_site(add_object(frames), sites->pdata[at]);
        json_array_append_new(list, frames);
    }
    return list;
}
