#include "cli/wrap/wrap.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/subcommands.h"
#include "cli/base/table.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

static const struct usage list_usage = {
    .operands = "",
    .about = "List the wrappers that perfctl run --wrap can use.\n",
    .examples = "  perfctl wrap list --json   with the file of each\n",
    .has_formats = true,
};

static const struct usage remove_usage = {
    .operands = "NAME",
    .about = "Delete a wrapper that you made. Jobs that have loaded it go on.\n",
    .examples = "  perfctl wrap remove zlib\n",
    .min_operands = 1,
    .max_operands = 1,
};

static char *summary_of(const char *name)
{
    g_autofree char *directory = wrap_store_directory();
    g_autofree char *path = wrap_store_description(directory, name);
    json_auto_t *description = json_load_file(path, 0, NULL);
    const json_t *libraries = json_object_get(description, "libraries");
    if (!libraries)
        return NULL;
    const double count = (double)wrap_store_function_count(description);
    GString *text = g_string_new(format_plural(count, "function").text);
    for (size_t i = 0; i < json_array_size(libraries); i++)
        g_string_append_printf(text, "%s %s", i ? "," : " of",
                               text_or(json_array_get(libraries, i), "path", "-"));
    return g_string_free(text, FALSE);
}

static json_t *list_rows(void)
{
    g_auto(GStrv) names = wrap_store_names();
    json_t *rows = json_array();
    for (GStrv name = names; *name; name++) {
        const char *shipped = wrap_store_shipped(*name);
        g_autofree char *covers = shipped ? g_strdup(shipped) : summary_of(*name);
        g_autofree char *file = wrap_store_find(*name, NULL);
        json_array_append_new(rows, json_pack("{so sb so so}", "name", text_json(*name), "shipped",
                                              shipped != NULL, "covers", text_json(covers), "file",
                                              text_json(file)));
    }
    return rows;
}

static void print_list(const json_t *rows)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "NAME", TABLE_LEFT);
    table_column(table, "COVERS", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_values(table, json_array_get(rows, i), (const char *const[]){"name", "covers", NULL});
    table_finish(table);
}

static int wrap_list(char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &list_usage, NULL, argv))
        return EXIT_USAGE;
    arguments_clear(&arguments);
    json_t *rows = list_rows();
    json_auto_t *result = json_pack("{so}", "wrappers", rows);
    if (arguments.format == OUTPUT_JSON)
        output_json(result);
    else if (arguments.format == OUTPUT_CSV)
        table_print_csv(rows, (const char *const[]){"name", "shipped", "covers", "file", NULL});
    else
        print_list(rows);
    return EXIT_SUCCESS;
}

static bool remove_named(const char *name, struct error *err)
{
    if (wrap_store_shipped(name))
        return error_set(err, ERROR_INVALID, "%s ships with perfd, and cannot be removed", name);
    g_autofree char *library = wrap_store_find(name, err);
    if (!library)
        return false;
    if (g_unlink(library) != 0)
        return error_set(err, ERROR_FAILED, "cannot remove %s: %s", library, g_strerror(errno));
    g_autofree char *directory = wrap_store_directory();
    g_autofree char *description = wrap_store_description(directory, name);
    g_unlink(description);
    return true;
}

static int wrap_remove(char **argv)
{
    struct arguments arguments;
    struct error err;
    if (!arguments_parse(&arguments, &remove_usage, NULL, argv))
        return EXIT_USAGE;
    const bool is_removed = remove_named(arguments.operands[0], &err);
    arguments_clear(&arguments);
    return is_removed ? EXIT_SUCCESS : fail(&err);
}

static const struct subcommand subcommands[] = {
    {"create", wrap_create, "make a wrapper from a library's headers"},
    {"list", wrap_list, "list the wrappers that run --wrap can use"},
    {"remove", wrap_remove, "delete a wrapper that you made"},
    {0},
};

static const struct usage usage = {
    .about =
        "A wrapper records the calls of a shared library, with no relinking. Those for BLAS and\n"
        "for file I/O ship with perfd.\n",
    .examples = "  perfctl wrap create zlib --header zlib.h --library z\n"
                "  perfctl run --wrap zlib,blas,io -- ./app\n",
    .subcommands = subcommands,
};

int command_wrap(int argc G_GNUC_UNUSED, char **argv)
{
    wrap_check_if_asked();
    return subcommands_require(&usage, argv);
}
