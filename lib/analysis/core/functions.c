#include "lib/analysis/core/functions.h"

#include <inttypes.h>

#include "lib/analysis/core/result.h"

/* A copy of each site that a spot has, by id; the others have no module. */
static struct site *sampled_sites(const struct job *job)
{
    struct site *sites = g_new0(struct site, job->lists.sites->len);
    for (guint p = 0; p < job->processes->len; p++) {
        const struct process *process = job->processes->pdata[p];
        for (guint t = 0; t < process->threads->len; t++) {
            const struct thread *thread = process->threads->pdata[t];
            for (guint i = 0; i < thread->spots->len; i++)
                sites[thread_spot(thread, i)->site->id] = *thread_spot(thread, i)->site;
        }
    }
    return sites;
}

static void apply_given(const json_t *given, struct site *sites, bool *is_settled, guint count)
{
    const json_t *ids = json_object_get(given, "sites");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        json_int_t id = json_integer_value(json_array_get(ids, i));
        if (id < 0 || id >= count)
            continue;
        sites[id].function = json_string_value(json_object_get(given, "function"));
        sites[id].signature = json_string_value(json_object_get(given, "signature"));
        is_settled[id] = true;
    }
}

static const char *full_name(const struct site *site)
{
    return site->signature ? site->signature : site->function;
}

/* The names that several functions have, as overloads do. */
static GHashTable *confusable_names(const struct site *sites, guint count)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *confusable = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct site *site = sites; site < sites + count; site++) {
        if (!site->module || !site->function)
            continue;
        const char *other = g_hash_table_lookup(first, site->function);
        if (!other)
            g_hash_table_insert(first, (void *)site->function, (void *)full_name(site));
        else if (strcmp(other, full_name(site)) != 0)
            g_hash_table_add(confusable, (void *)site->function);
    }
    return confusable;
}

static char *name_of(const struct site *site, GHashTable *confusable)
{
    if (site->function && !g_hash_table_contains(confusable, site->function))
        return g_strdup(site->function);
    if (full_name(site))
        return g_strdup(full_name(site));
    if (!site->module[0])
        return g_strdup("(unknown code)");
    const char *slash = strrchr(site->module, '/');
    return g_strdup_printf("%s+0x%" PRIx64, slash ? slash + 1 : site->module, site->offset - 1);
}

static void number_functions(struct functions *functions, const struct site *sites, guint count)
{
    g_autoptr(GHashTable) confusable = confusable_names(sites, count);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < count; id++) {
        if (!sites[id].module)
            continue;
        g_autofree char *name = name_of(&sites[id], confusable);
        void *number = GUINT_TO_POINTER(functions->names->len);
        if (!g_hash_table_lookup_extended(numbers, name, NULL, &number)) {
            number = GUINT_TO_POINTER(functions->names->len);
            g_hash_table_insert(numbers, name, number);
            g_ptr_array_add(functions->names, g_steal_pointer(&name));
        }
        functions->of_site[id] = GPOINTER_TO_UINT(number);
    }
}

void functions_init(struct functions *functions, const struct job *job, const json_t *options)
{
    const guint count = job->lists.sites->len;
    *functions = (struct functions){g_new0(uint32_t, count), g_ptr_array_new_with_free_func(g_free),
                                    g_ptr_array_new()};
    if (count == 0)
        return;
    g_autofree struct site *sites = sampled_sites(job);
    g_autofree bool *is_settled = g_new0(bool, count);
    const json_t *given = json_object_get(options, "functions");
    for (size_t i = 0; i < json_array_size(given); i++)
        apply_given(json_array_get(given, i), sites, is_settled, count);
    for (guint id = 0; id < count; id++)
        if (sites[id].module && sites[id].module[0] && !full_name(&sites[id]) && !is_settled[id])
            g_ptr_array_add(functions->unnamed, job->lists.sites->pdata[id]);
    number_functions(functions, sites, count);
}

void functions_clear(struct functions *functions)
{
    g_free(functions->of_site);
    g_ptr_array_unref(functions->names);
    g_ptr_array_unref(functions->unnamed);
}

static json_t *unnamed_json(const struct functions *functions)
{
    json_t *modules = json_array();
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < functions->unnamed->len; i++) {
        const struct site *site = functions->unnamed->pdata[i];
        g_autofree char *key = g_strconcat(site->build_id, " ", site->module, NULL);
        json_t *module = g_hash_table_lookup(known, key);
        if (!module) {
            module = add_object(modules);
            g_hash_table_insert(known, g_steal_pointer(&key), module);
            put_text(module, "module", site->module);
            put_text(module, "build_id", site->build_id);
            put_array(module, "sites");
            put_array(module, "offsets");
        }
        json_array_append_new(json_object_get(module, "sites"), json_integer(site->id));
        json_array_append_new(json_object_get(module, "offsets"),
                              json_integer((json_int_t)site->offset));
    }
    return modules;
}

bool functions_ask_names(const struct functions *functions, const json_t *options, json_t *result)
{
    if (!json_is_true(json_object_get(options, "ask_names")) || functions->unnamed->len == 0)
        return false;
    json_object_del(result, "job"); /* a large job takes long to sum up */
    put(result, "unnamed", unnamed_json(functions));
    return true;
}
