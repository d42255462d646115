/* Sets what the headers declare against what the libraries define. */
#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/wrap/wrap.h"
#include "lib/base/text.h"

struct plan {
    const GPtrArray *libraries;
    json_t *wrapped;  /* by symbol */
    json_t *skipped;  /* by signature */
    json_t *meanings; /* by name: a set of the signatures that share it */
};

static json_t *read_headers(char **headers, char **options, const char *language, struct error *err)
{
    g_autofree char *reader = installation_library(PACKAGE "/read-headers", NULL);
    if (!reader) {
        error_set(err, ERROR_NOT_FOUND,
                  "this perfd was built without libclang, which wrap create needs; install "
                  "libclang-dev and build perfd again");
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, reader);
    for (char **header = headers; *header; header++)
        g_strv_builder_add(builder, *header);
    g_strv_builder_add(builder, "--");
    g_strv_builder_add(builder, strcmp(language, "c") == 0 ? "-xc" : "-xc++");
    g_strv_builder_add(builder, strcmp(language, "c") == 0 ? "-std=gnu17" : "-std=gnu++17");
    for (; *options; options++)
        g_strv_builder_add(builder, *options);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output = wrap_run_tool(argv, NULL, err);
    json_t *result = output ? json_loads(output, 0, NULL) : NULL;
    if (!result)
        error_set(err, ERROR_FAILED, "cannot read %s: %s", headers[0],
                  output ? "libclang's answer is damaged" : err->message);
    return result;
}

static const struct library *library_with(const GPtrArray *libraries, const char *symbol)
{
    for (guint i = 0; i < libraries->len; i++) {
        const struct library *library = libraries->pdata[i];
        if (g_hash_table_contains(library->versions, symbol))
            return library;
    }
    return NULL;
}

static bool suits_assembler(const char *text)
{
    return !text || !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.")];
}

static void wrap(struct plan *plan, const json_t *function, const char *symbol,
                 const struct library *library)
{
    const char *name = text_at(function, "name"), *signature = text_at(function, "signature");
    if (json_object_get(plan->wrapped, symbol))
        return;
    json_object_set_new(plan->wrapped, symbol,
                        json_pack("{ss ss ss ss? so sI}", "name", name, "signature", signature,
                                  "symbol", symbol, "version",
                                  g_hash_table_lookup(library->versions, symbol), "library",
                                  text_json(library->path), "stack_bytes",
                                  (json_int_t)integer_at(function, "stack_bytes")));
    if (!json_object_get(plan->meanings, name))
        json_object_set_new(plan->meanings, name, json_object());
    json_object_set_new(json_object_get(plan->meanings, name), signature, json_true());
}

/* A header's own includes matter only as far as the libraries define their functions. */
static void consider(struct plan *plan, const json_t *function)
{
    const json_t *symbols = json_object_get(function, "symbols");
    const char *obstacle = text_at(function, "obstacle");
    bool is_defined = false;
    for (size_t i = 0; i < json_array_size(symbols); i++) {
        const char *symbol = json_string_value(json_array_get(symbols, i));
        const struct library *library = library_with(plan->libraries, symbol);
        if (!library)
            continue;
        is_defined = true;
        if (!suits_assembler(symbol) ||
            !suits_assembler(g_hash_table_lookup(library->versions, symbol)))
            obstacle = "has unusual characters in its symbol or version";
        if (!obstacle)
            wrap(plan, function, symbol, library);
    }
    const bool is_own = !flag_at(function, "is_included");
    /* A library has copies of other libraries' inline functions, too. */
    const bool is_of_interest = is_own || (is_defined && g_strcmp0(obstacle, "inline") != 0);
    if (is_of_interest && (obstacle || !is_defined))
        json_object_set_new(plan->skipped, text_at(function, "signature"),
                            json_pack("{ss ss}", "name", text_at(function, "name"), "reason",
                                      obstacle ? obstacle : "absent from the library"));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* By symbol, as the wrapper's table must be. Overloads keep their parameters. */
static json_t *list_wrapped(const struct plan *plan)
{
    g_autoptr(GList) symbols = NULL;
    for (void *at = json_object_iter(plan->wrapped); at;
         at = json_object_iter_next(plan->wrapped, at))
        symbols = g_list_prepend(symbols, (void *)json_object_iter_key(at));
    symbols = g_list_sort(symbols, compare_texts);
    json_t *list = json_array();
    for (const GList *symbol = symbols; symbol; symbol = symbol->next) {
        json_t *function = json_object_get(plan->wrapped, symbol->data);
        if (json_object_size(json_object_get(plan->meanings, text_at(function, "name"))) > 1)
            json_object_set(function, "name", json_object_get(function, "signature"));
        json_object_del(function, "signature");
        json_array_append(list, function);
    }
    return list;
}

static json_t *list_skipped(const struct plan *plan)
{
    json_t *list = json_array();
    for (void *at = json_object_iter(plan->skipped); at;
         at = json_object_iter_next(plan->skipped, at)) {
        json_t *function = json_object_iter_value(at);
        if (json_object_get(plan->meanings, text_at(function, "name")))
            json_object_set_new(function, "name", json_string(json_object_iter_key(at)));
        json_array_append(list, function);
    }
    return list;
}

/* Returns whether anything can be wrapped. */
static bool fill(json_t *description, const json_t *reading, const GPtrArray *libraries)
{
    json_auto_t *wrapped = json_object(), *skipped = json_object(), *meanings = json_object();
    struct plan plan = {libraries, wrapped, skipped, meanings};
    const json_t *functions = json_object_get(reading, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        consider(&plan, json_array_get(functions, i));
    json_object_set_new(description, "wrapped", list_wrapped(&plan));
    json_object_set_new(description, "skipped", list_skipped(&plan));
    return json_object_size(wrapped) > 0;
}

static bool has_c_names(char **headers)
{
    for (; *headers; headers++)
        if (!g_str_has_suffix(*headers, ".h"))
            return false;
    return true;
}

static bool conclude(json_t *description, const json_t *reading, char **headers,
                     const GPtrArray *libraries, struct error *err)
{
    const char *error = text_at(reading, "error");
    if (!error) {
        fill(description, reading, libraries);
        return true;
    }
    g_autofree char *names = g_strjoinv(", ", headers);
    return error_set(err, ERROR_INVALID, "cannot parse %.300s: %.500s; %s", names, error,
                     strstr(error, "file not found")
                         ? "name its directory with -I, or install the package that has it"
                         : "if it needs options or another header first, add -D, --flag or "
                           "--header");
}

/* A header called *.h is taken for C, unless it makes more sense as C++. */
bool wrap_plan(json_t *description, char **headers, char **options, const char *language,
               const GPtrArray *libraries, struct error *err)
{
    const bool may_be_either = !language && has_c_names(headers);
    json_auto_t *first = read_headers(headers, options,
                                      may_be_either ? "c"
                                      : language    ? language
                                                    : "c++",
                                      err);
    if (!first)
        return false;
    if (!may_be_either || fill(description, first, libraries))
        return conclude(description, first, headers, libraries, err);
    json_auto_t *second = read_headers(headers, options, "c++", err);
    const bool is_better =
        second && (fill(description, second, libraries) ||
                   integer_at(second, "error_count") < integer_at(first, "error_count"));
    return conclude(description, is_better ? second : first, headers, libraries, err);
}
