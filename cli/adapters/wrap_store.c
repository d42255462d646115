#include "cli/adapters/wrap_store.h"

#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/base/suggest.h"

#define PREFIX "libperfd-wrap-"
#define SUFFIX ".so"
#define NAME_LENGTH_MAX 64

static const struct {
    const char *name;
    const char *about;
} shipped[] = {
    {"blas", "BLAS, CBLAS and LAPACK, with FLOPs and bytes"},
    {"io", "POSIX and stdio file I/O, with bytes"},
};

char *wrap_store_directory(void)
{
    const char *chosen = g_getenv("PERFD_WRAP_DIR");
    g_autofree char *usual = g_build_filename(g_get_user_data_dir(), "perfd", "wrappers", NULL);
    return g_canonicalize_filename(chosen && chosen[0] ? chosen : usual, NULL);
}

char *wrap_store_library(const char *directory, const char *name)
{
    return g_strconcat(directory, "/" PREFIX, name, SUFFIX, NULL);
}

char *wrap_store_description(const char *directory, const char *name)
{
    return g_strconcat(directory, "/", name, ".json", NULL);
}

size_t wrap_store_function_count(const json_t *description)
{
    const json_t *wrapped = json_object_get(description, "wrapped");
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(wrapped); i++)
        g_hash_table_add(names, (void *)text_or(json_array_get(wrapped, i), "name", ""));
    return g_hash_table_size(names);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv wrap_store_names(void)
{
    g_autofree char *directory = wrap_store_directory();
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (const char *file; listing && (file = g_dir_read_name(listing));)
        if (g_str_has_prefix(file, PREFIX) && g_str_has_suffix(file, SUFFIX))
            g_ptr_array_add(names,
                            g_strndup(file + strlen(PREFIX), strlen(file) - strlen(PREFIX SUFFIX)));
    g_ptr_array_sort(names, compare_names);
    for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++)
        g_ptr_array_insert(names, (int)i, g_strdup(shipped[i].name));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

const char *wrap_store_shipped(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++)
        if (strcmp(name, shipped[i].name) == 0)
            return shipped[i].about;
    return NULL;
}

bool wrap_store_check_name(const char *name, struct error *err)
{
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+-";
    if (wrap_store_shipped(name))
        return error_set(err, ERROR_INVALID, "%s ships with perfd; choose another name", name);
    if (!g_ascii_isalnum(name[0]) || name[strspn(name, allowed)] || strlen(name) > NAME_LENGTH_MAX)
        return error_set(err, ERROR_INVALID,
                         "\"%.100s\" cannot name a wrapper: use at most %d letters, digits and "
                         "_.+-, and begin with a letter or a digit",
                         name, NAME_LENGTH_MAX);
    return true;
}

static void explain_unknown(const char *name, GStrv known, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    for (GStrv at = known; *at; at++)
        suggestion_offer(&suggestion, *at);
    g_autofree char *all = g_strjoinv(", ", known);
    if (suggestion.best)
        error_set(err, ERROR_NOT_FOUND, "unknown wrapper \"%s\" (did you mean %s?)", name,
                  suggestion.best);
    else
        error_set(err, ERROR_NOT_FOUND,
                  "unknown wrapper \"%.100s\"; perfctl wrap create makes one, and these exist: %s",
                  name, all);
}

char *wrap_store_find(const char *name, struct error *err)
{
    if (wrap_store_shipped(name)) {
        g_autofree char *file = g_strconcat("libperfd-", name, ".so.0", NULL);
        return installation_library(file, err);
    }
    g_autofree char *directory = wrap_store_directory();
    g_auto(GStrv) known = wrap_store_names();
    if (g_strv_contains((const char *const *)known, name))
        return wrap_store_library(directory, name);
    explain_unknown(name, known, err);
    return NULL;
}

GStrv wrap_store_preloads(const char *names, struct error *err)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (!list[0]) {
        error_set(err, ERROR_INVALID, "--wrap needs a name; perfctl wrap list shows them");
        return NULL;
    }
    for (GStrv name = list; *name; name++) {
        g_autofree char *path = wrap_store_find(g_strstrip(*name), err);
        if (!path)
            return NULL;
        g_strv_builder_add(paths, path);
    }
    g_autofree char *runtime = installation_library(WRAP_RUNTIME, err);
    if (!runtime)
        return NULL;
    g_strv_builder_add(paths, runtime);
    return g_strv_builder_end(paths);
}
