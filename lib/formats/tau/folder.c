#include "lib/formats/tau/folder.h"

#include "lib/base/compare.h"
#include "lib/formats/tau.h"
#include "lib/formats/tau/file.h"

/* Contexts are further processes of a rank. A process that never learnt its rank is node -1. */
static bool parse_name(const char *name, struct tau_thread *thread)
{
    if (!g_str_has_prefix(name, TAU_FILE_PREFIX))
        return false;
    g_auto(GStrv) parts = g_strsplit(name + strlen(TAU_FILE_PREFIX), ".", 4);
    gint64 node, context, number;
    if (g_strv_length(parts) != 3 ||
        !g_ascii_string_to_signed(parts[0], 10, -1, INT64_MAX, &node, NULL) ||
        !g_ascii_string_to_signed(parts[1], 10, 0, INT32_MAX, &context, NULL) ||
        !g_ascii_string_to_signed(parts[2], 10, 0, UINT32_MAX, &number, NULL))
        return false;
    thread->rank = MAX(node, 0);
    thread->number = (uint64_t)(node < 0) << 63 | (uint64_t)context << 32 | (uint64_t)number;
    return true;
}

static bool has_profiles(const char *path)
{
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    struct tau_thread thread;
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (parse_name(name, &thread))
            return true;
    return false;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *metric_folders(const char *path)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        if (g_str_has_prefix(name, TAU_FOLDER_PREFIX) && has_profiles(inner))
            g_ptr_array_add(folders, g_steal_pointer(&inner));
    }
    g_ptr_array_sort(folders, compare_paths);
    return folders;
}

bool tau_probe(const struct import_candidate *candidate)
{
    g_autofree char *metric = candidate->is_folder ? NULL : tau_heading_metric(candidate->start);
    g_autoptr(GPtrArray) folders = candidate->is_folder ? metric_folders(candidate->path) : NULL;
    return metric || (folders && (folders->len || has_profiles(candidate->path)));
}

static void clear_thread(void *thread)
{
    g_free(((struct tau_thread *)thread)->name);
}

static int compare_threads(const void *left, const void *right)
{
    const struct tau_thread *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return COMPARE(a->number, b->number);
}

/* Those of any folder, so that one that a folder lacks is missed. */
static void list_threads(struct tau_folder *folder)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < folder->folders->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(folder->folders->pdata[i], 0, NULL);
        struct tau_thread thread;
        for (const char *name; dir && (name = g_dir_read_name(dir));) {
            if (g_hash_table_contains(known, name) || !parse_name(name, &thread))
                continue;
            thread.name = g_strdup(name);
            g_hash_table_add(known, thread.name);
            g_array_append_val(folder->threads, thread);
        }
    }
    g_array_sort(folder->threads, compare_threads);
}

bool tau_folder_list(struct tau_folder *folder, const char *path, struct error *err)
{
    *folder = (struct tau_folder){metric_folders(path),
                                  g_array_new(FALSE, FALSE, sizeof(struct tau_thread))};
    g_array_set_clear_func(folder->threads, clear_thread);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        struct tau_thread thread = {.name = g_path_get_basename(path)};
        parse_name(thread.name, &thread);
        g_array_append_val(folder->threads, thread);
        g_ptr_array_add(folder->folders, g_strndup(path, strlen(path) - strlen(thread.name)));
        return true;
    }
    if (folder->folders->len && has_profiles(path))
        return error_set(err, ERROR_INVALID,
                         "%s holds two runs, one in profile.* and one in " TAU_FOLDER_PREFIX
                         "*; move one of them to a folder of its own",
                         path);
    if (folder->folders->len == 0)
        g_ptr_array_add(folder->folders, g_strdup(path));
    list_threads(folder);
    return folder->threads->len ||
           error_set(err, ERROR_NOT_FOUND, "%s holds no profile.N.N.N", path);
}

void tau_folder_clear(struct tau_folder *folder)
{
    g_ptr_array_unref(folder->folders);
    g_array_unref(folder->threads);
}
