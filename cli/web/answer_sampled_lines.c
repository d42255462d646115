/* The samples of compiled functions by source line, with the text around those lines. */
#include "cli/base/fields.h"
#include "cli/source/functions.h"
#include "cli/symbols/sites.h"
#include "cli/symbols/source_text.h"
#include "cli/web/questions.h"
#include "lib/base/text.h"

#define LINES_AROUND 4

static json_t *member_of(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static json_t *line_of(json_t *file, long long number)
{
    char key[24];
    g_snprintf(key, sizeof key, "%lld", number);
    json_t *line = member_of(member_of(file, "lines"), key);
    json_object_set_new(line, "line", json_integer(number));
    return line;
}

static void add_spot(json_t *sums, const json_t *spot)
{
    const double seconds = json_number_value(json_object_get(sums, "estimated_s"));
    json_object_set_new(sums, "estimated_s", json_real(seconds + number_at(spot, "estimated_s")));
    json_object_set_new(sums, "samples",
                        json_integer(integer_at(sums, "samples") + integer_at(spot, "samples")));
}

/* By path. Inlined code brings in other files than the function's own. */
static json_t *files_of(const json_t *spots)
{
    json_t *files = json_object();
    for (size_t i = 0; i < json_array_size(spots); i++) {
        const json_t *spot = json_array_get(spots, i), *site = json_object_get(spot, "site");
        if (!text_at(site, "file") || !integer_at(site, "line"))
            continue;
        json_t *file = member_of(files, text_at(site, "file"));
        json_object_set(file, "module", json_object_get(site, "module"));
        add_spot(file, spot);
        add_spot(line_of(file, integer_at(site, "line")), spot);
    }
    return files;
}

static void add_text(json_t *file, const char *path, double start_time)
{
    const char *why_not;
    g_auto(GStrv) text = source_text_read(path, text_or(file, "module", ""), start_time, &why_not);
    json_object_set_new(file, "no_text", text_json(why_not));
    if (!text)
        return;
    const long long count = g_strv_length(text);
    json_auto_t *sampled = json_copy(json_object_get(file, "lines"));
    for (void *at = json_object_iter(sampled); at; at = json_object_iter_next(sampled, at)) {
        const long long middle = integer_at(json_object_iter_value(at), "line");
        for (long long number = MAX(middle - LINES_AROUND, 1);
             number <= MIN(middle + LINES_AROUND, count); number++)
            json_object_set_new(line_of(file, number), "text", text_json(text[number - 1]));
    }
}

json_t *web_answer_sampled_lines(struct web_subject *subject, json_t *request, struct error *err)
{
    struct source *source = web_subject_source(subject, err);
    if (!source)
        return NULL;
    json_t *result = functions_analyse(source, "spots", request, err);
    sites_name_from(result, naming_symbols(source_naming(source)));
    const json_t *functions = json_object_get(result, "functions");
    const double start_time = number_at(json_object_get(result, "job"), "start_time");
    for (size_t i = 0; i < json_array_size(functions); i++) {
        json_t *function = json_array_get(functions, i);
        json_t *files = files_of(json_object_get(function, "spots"));
        for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at))
            add_text(json_object_iter_value(at), json_object_iter_key(at), start_time);
        json_object_set_new(function, "files", files);
        json_object_del(function, "spots");
    }
    return result;
}
