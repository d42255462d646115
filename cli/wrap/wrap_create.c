#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/wrap/wrap.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

static const struct usage usage = {
    .operands = "NAME",
    .about = "Make a wrapper for the functions that the headers declare and the libraries define,\n"
             "and list those that cannot be wrapped. It replaces any older wrapper of that name.\n"
             "All options but --language can be repeated.\n",
    .examples = "  perfctl wrap create zlib --header zlib.h --library z\n"
                "  perfctl wrap create mesh --header mesh.hpp -I include --library ./libmesh.so\n"
                "  perfctl run --wrap zlib -- ./app\n",
    .min_operands = 1,
    .max_operands = 1,
    .has_formats = true,
};

struct request {
    char **headers, **libraries, **includes, **defines, **library_dirs, **flags;
    char *language;
};

/* Compilers' users write -Iinclude, which GLib takes for a row of letters. */
static GStrv split_joined_options(char **argv)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = argv; *word; word++) {
        const bool is_joined = (*word)[0] == '-' && (*word)[1] && strchr("IDLl", (*word)[1]) &&
                               (*word)[2] && strcmp(word[-1], "--flag") != 0;
        if (is_joined)
            g_strv_builder_add(words, (char[]){'-', (*word)[1], '\0'});
        g_strv_builder_add(words, *word + (is_joined ? 2 : 0));
    }
    return g_strv_builder_end(words);
}

static bool parse(struct request *request, struct arguments *arguments, char **argv)
{
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        {"header", 0, 0, list, &request->headers, "a path, or a name as in #include", "H"},
        {"library", 'l', 0, list, &request->libraries, "a path, libz.so.1 or z", "L"},
        {"include", 'I', 0, list, &request->includes, "look for headers here too", "DIR"},
        {"define", 'D', 0, list, &request->defines, "define a macro", "N[=V]"},
        {"libdir", 'L', 0, list, &request->library_dirs, "look for libraries here first", "DIR"},
        {"flag", 0, 0, list, &request->flags, "any other option for clang, as -std=c++20", "FLAG"},
        {"language", 0, 0, G_OPTION_ARG_FILENAME, &request->language,
         "c or c++ (whichever fits the headers)", "LANG"},
        {0},
    };
    g_auto(GStrv) words = split_joined_options(argv);
    return arguments_parse(arguments, &usage, entries, words);
}

static bool check(const struct request *request, const char *name, struct error *err)
{
    if (!request->headers || !request->libraries)
        return error_set(err, ERROR_INVALID,
                         "wrap create needs --header and --library, as in: perfctl wrap create "
                         "zlib --header zlib.h --library z");
    if (request->language && strcmp(request->language, "c") != 0 &&
        strcmp(request->language, "c++") != 0)
        return error_set(err, ERROR_INVALID, "--language must be c or c++, not \"%s\"",
                         request->language);
    for (char **header = request->headers; *header; header++)
        if (!**header || strpbrk(*header, "\"\n\r") || strcmp(*header, "--") == 0 ||
            (g_file_test(*header, G_FILE_TEST_EXISTS) &&
             !g_file_test(*header, G_FILE_TEST_IS_REGULAR)))
            return error_set(err, ERROR_INVALID,
                             "header \"%s\" must be a plain file, with no quote or line break in "
                             "its name",
                             *header);
    return wrap_store_check_name(name, err);
}

static void add_each(GStrvBuilder *options, const char *option, char **values)
{
    for (; values && *values; values++) {
        if (option)
            g_strv_builder_add(options, option);
        g_strv_builder_add(options, *values);
    }
}

static GStrv compiler_options(const struct request *request)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    add_each(options, "-I", request->includes);
    add_each(options, "-D", request->defines);
    add_each(options, NULL, request->flags);
    return g_strv_builder_end(options);
}

/* NULL after an error. Its "wrapped" may be empty. */
static json_t *describe(const struct request *request, const char *name, struct error *err)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func(library_close);
    json_t *headers = json_array(), *found = json_array();
    json_auto_t *description =
        json_pack("{ss so so}", "name", name, "headers", headers, "libraries", found);
    for (char **header = request->headers; *header; header++)
        json_array_append_new(headers, text_json(*header));
    for (char **wanted = request->libraries; *wanted; wanted++) {
        struct library *library = library_open(*wanted, request->library_dirs, err);
        if (!library)
            return NULL;
        g_ptr_array_add(libraries, library);
        json_array_append_new(found, json_pack("{so so}", "path", text_json(library->path), "stem",
                                               text_json(library->stem)));
    }
    g_auto(GStrv) options = compiler_options(request);
    return wrap_plan(description, request->headers, options, request->language, libraries, err)
               ? json_incref(description)
               : NULL;
}

static void add_rows(struct table *table, const json_t *functions)
{
    for (size_t i = 0; i < json_array_size(functions); i++) {
        table_text(table, text_at(json_array_get(functions, i), "reason"));
        table_text(table, text_at(json_array_get(functions, i), "name"));
    }
}

static void print_functions(const json_t *description, enum output_format format)
{
    const json_t *skipped = json_object_get(description, "skipped");
    if (format == OUTPUT_JSON) {
        output_json(description);
    } else if (format == OUTPUT_CSV || json_array_size(skipped)) {
        struct table *table = table_create(stdout, format);
        table_column(table, format == OUTPUT_CSV ? "reason" : "NOT WRAPPED", TABLE_LEFT);
        table_column(table, format == OUTPUT_CSV ? "name" : "NAME", TABLE_LEFT);
        add_rows(table, skipped);
        if (format == OUTPUT_CSV)
            add_rows(table, json_object_get(description, "wrapped"));
        table_finish(table);
    }
}

static int create(const struct request *request, const char *name, enum output_format format)
{
    struct error err;
    json_auto_t *description = describe(request, name, &err);
    if (!description)
        return fail(&err);
    const size_t count = wrap_store_function_count(description);
    if (count && !wrap_build(description, &err))
        return fail(&err);
    print_functions(description, format);
    g_autofree char *headers = g_strjoinv(", ", request->headers);
    g_autofree char *libraries = g_strjoinv(", ", request->libraries);
    fflush(stdout);
    if (!count)
        say("no function of %s can be wrapped in %s, so no wrapper was made; check that they "
            "belong together",
            headers, libraries);
    else if (format == OUTPUT_TEXT)
        output_line(stdout, "Wrapped %s of %s. Use it with: perfctl run --wrap %s -- COMMAND",
                    format_plural((double)count, "function").text, libraries, name);
    return count ? EXIT_SUCCESS : EXIT_FAILURE;
}

int wrap_create(char **argv)
{
    struct request request = {0};
    struct arguments arguments;
    struct error err;
    int status = EXIT_USAGE;
    if (parse(&request, &arguments, argv)) {
        if (check(&request, arguments.operands[0], &err))
            status = create(&request, arguments.operands[0], arguments.format);
        else
            say("%s", err.message);
        arguments_clear(&arguments);
    }
    char **lists[] = {request.headers, request.libraries,    request.includes,
                      request.defines, request.library_dirs, request.flags};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_free(request.language);
    return status;
}
