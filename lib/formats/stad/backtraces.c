/* The backtrace of each MPI call path of a job: the machine's, or else its regions. */
#include "lib/analysis/anomalies/anomaly_cells.h"
#include "lib/formats/stad/parts.h"

static const json_t *site_at(const json_t *chain, size_t level)
{
    return json_object_get(json_array_get(chain, level), "site");
}

static bool all_share(const json_t *chains, size_t level)
{
    const json_t *first = site_at(json_array_get(chains, 0), level);
    for (size_t i = 1; i < json_array_size(chains); i++)
        if (!json_equal(first, site_at(json_array_get(chains, i), level)))
            return false;
    return first != NULL;
}

static void add_site(GString *text, const json_t *site)
{
    const char *function = json_string_value(json_object_get(site, "function"));
    const char *module = json_string_value(json_object_get(site, "module"));
    g_autofree char *address = g_strdup_printf("%s+0x%llx", module ? module : "",
                                               json_integer_value(json_object_get(site, "offset")));
    stad_add_frame(text, function ? function : address,
                   json_string_value(json_object_get(site, "file")),
                   (uint32_t)json_integer_value(json_object_get(site, "line")));
}

/* As far as all of its chains agree. */
static char *backtrace_of(const struct callers *callers, const struct path *path)
{
    GString *text = g_string_new(NULL);
    json_auto_t *chains = callers_json(callers, (struct backtrace_end){path->id, false, NO_INDEX});
    size_t level = 0;
    stad_add_frame(text, path->region->name, NULL, 0);
    for (; all_share(chains, level); level++)
        add_site(text, site_at(json_array_get(chains, 0), level));
    if (json_array_size(chains) > 1)
        stad_add_frame(text, "(several callers)", NULL, 0);
    if (!level && path->site && path->site->line)
        stad_add_frame(text, "", path->site->file, path->site->line);
    for (path = path->parent; path->parent; path = path->parent)
        stad_add_frame(text, path->region->name, NULL, 0);
    return g_string_free(text, FALSE);
}

GPtrArray *stad_backtraces(const struct job *job)
{
    GPtrArray *backtraces = g_ptr_array_new_with_free_func(g_free);
    struct callers *callers = callers_create(job);
    for (guint i = 0; i < job->lists.paths->len; i++) {
        const struct path *path = job->lists.paths->pdata[i];
        const bool is_call = path->parent && path->region->kind == WIRE_MPI;
        g_ptr_array_add(backtraces, is_call ? backtrace_of(callers, path) : NULL);
    }
    callers_destroy(callers);
    return backtraces;
}
