#include <errno.h>
#include <glib/gstdio.h>

#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/wrap/wrap.h"
#include "client-lib/library/perfd-wrap.h"
#include "lib/base/folders.h"

static void append_literal(GString *source, const char *text)
{
    g_autofree char *escaped = text ? g_strescape(text, NULL) : NULL;
    if (escaped)
        g_string_append_printf(source, "\"%s\", ", escaped);
    else
        g_string_append(source, "0, ");
}

static char *source_of(const json_t *description)
{
    const json_t *libraries = json_object_get(description, "libraries");
    const json_t *wrapped = json_object_get(description, "wrapped");
    GString *source = g_string_new("static const char *const libraries[] = {");
    for (size_t i = 0; i < json_array_size(libraries); i++)
        append_literal(source, text_at(json_array_get(libraries, i), "stem"));
    g_string_append(source, "0};\nstatic const struct perfd_wrap_function functions[] = {\n");
    for (size_t i = 0; i < json_array_size(wrapped); i++) {
        const json_t *function = json_array_get(wrapped, i);
        g_string_append(source, "    {");
        append_literal(source, text_at(function, "symbol"));
        append_literal(source, text_at(function, "version"));
        append_literal(source, text_at(function, "name"));
        g_string_append_printf(source, "%lld, 0},\n", integer_at(function, "stack_bytes"));
    }
    g_string_append(source, "};\nPERFD_WRAPPER(functions, libraries, 0);\n");
    for (size_t i = 0; i < json_array_size(wrapped); i++) {
        const json_t *function = json_array_get(wrapped, i);
        g_string_append_printf(source, "PERFD_WRAP_ENTRY(%zu, \"%s@%s\");\n", i,
                               text_at(function, "symbol"),
                               text_or(function, "version", PERFD_WRAP_VERSION));
    }
    return g_string_free(source, FALSE);
}

static char *version_script_of(const json_t *description)
{
    const json_t *wrapped = json_object_get(description, "wrapped");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *script = g_string_new(PERFD_WRAP_VERSION " { local: perfd_entry_*; };\n");
    for (size_t i = 0; i < json_array_size(wrapped); i++) {
        const char *version = text_at(json_array_get(wrapped, i), "version");
        if (version && g_hash_table_add(seen, (void *)version))
            g_string_append_printf(script, "%s { };\n", version);
    }
    return g_string_free(script, FALSE);
}

/* Takes `text`. */
static bool write_file(const char *path, char *text, struct error *err)
{
    g_autoptr(GError) error = NULL;
    const bool is_written = g_file_set_contents(path, text, -1, &error);
    g_free(text);
    return is_written || error_set(err, ERROR_FAILED, "%s", error->message);
}

static bool compile(const char *source, const char *script, const char *library, struct error *err)
{
    g_autofree char *header = installation_header("perfd-wrap.h", err);
    g_autofree char *runtime = header ? installation_library(WRAP_RUNTIME, err) : NULL;
    if (!runtime)
        return false;
    /* Not $CC, which is often a compiler that instruments. */
    const char *compiler = g_getenv("PERFD_WRAP_CC");
    /* clang-format off */
    const char *argv[] = {
        compiler && compiler[0] ? compiler : "cc", "-shared", "-fPIC", "-O1",
        "-include", header, source, runtime, "-o", library,
        "-Xlinker", "--version-script", "-Xlinker", script, "-Wl,-z,now,-z,nodelete", NULL};
    /* clang-format on */
    g_autofree char *output = wrap_run_tool((char **)argv, NULL, err);
    return output || error_set(err, ERROR_FAILED,
                               "cannot build the wrapper: %s; PERFD_WRAP_CC names the C compiler",
                               err->message);
}

static bool build_in(const char *scratch, const json_t *description, struct error *err)
{
    const char *name = text_at(description, "name");
    g_autofree char *source = g_build_filename(scratch, "wrapper.c", NULL);
    g_autofree char *script = g_build_filename(scratch, "wrapper.map", NULL);
    g_autofree char *library = wrap_store_library(scratch, name);
    g_autofree char *about = wrap_store_description(scratch, name);
    return write_file(source, source_of(description), err) &&
           write_file(script, version_script_of(description), err) &&
           write_file(about, json_dumps(description, JSON_INDENT(1)), err) &&
           compile(source, script, library, err) && wrap_check(scratch, name, err);
}

/* Renaming leaves an older wrapper whole for the jobs that are using it. */
static bool move(char *(*path_in)(const char *, const char *), const char *from, const char *to,
                 const char *name, struct error *err)
{
    g_autofree char *old = path_in(from, name), *new = path_in(to, name);
    return g_rename(old, new) == 0 ||
           error_set(err, ERROR_FAILED, "cannot write %s: %s", new, g_strerror(errno));
}

bool wrap_build(const json_t *description, struct error *err)
{
    const char *name = text_at(description, "name");
    g_autofree char *store = wrap_store_directory();
    g_autofree char *scratch = g_build_filename(store, ".new-XXXXXX", NULL);
    if (strchr(store, ':'))
        return error_set(err, ERROR_INVALID,
                         "nothing can be preloaded from %s, which has a colon; set PERFD_WRAP_DIR",
                         store);
    if (g_mkdir_with_parents(store, 0755) != 0 || !g_mkdtemp(scratch))
        return error_set(err, ERROR_FAILED, "cannot write in %s: %s; set PERFD_WRAP_DIR", store,
                         g_strerror(errno));
    const bool is_built = build_in(scratch, description, err) &&
                          move(wrap_store_description, scratch, store, name, err) &&
                          move(wrap_store_library, scratch, store, name, err);
    folder_remove(scratch);
    return is_built;
}
