#include "cli/views/why_text.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/output.h"
#include "cli/base/phrases.h"

#define PLACES_SHOWN 8
#define COLUMNS 4
/* A longer cell pushes its own row aside, and no other. */
#define ALIGNED_WIDTH_MAX 56

static char *phrase_doing(const json_t *place)
{
    const char *call = text_at(place, "call"), *state = text_or(place, "state", "");
    if (!call)
        return g_strdup(state);
    if (text_is(place, "state", "in MPI"))
        return g_strdup(call);
    return g_strconcat(state, text_is(place, "state", "polling") ? " " : " after ", call, NULL);
}

static void append_file(GString *text, const char *file, long long line)
{
    g_autofree char *name = g_path_get_basename(file);
    g_string_append_printf(text, "%s:%lld", name, line);
}

/* An MPI call from Python has its site in mpi4py, which tells the user nothing. */
static bool is_binding(const json_t *site)
{
    return strstr(text_or(site, "module", ""), "/mpi4py/");
}

static void append_site(GString *text, const json_t *site)
{
    if (text_at(site, "file") && integer_at(site, "line")) {
        append_file(text, text_at(site, "file"), integer_at(site, "line"));
        g_string_append_printf(text, " %s", text_or(site, "function", ""));
    } else {
        g_autofree char *place = phrase_site(site);
        g_string_append(text, place ? place : "");
    }
}

/* A Python function's region has its module in front. */
static bool is_function_of(const json_t *site, const char *region)
{
    const char *colon = strchr(region, ':');
    return text_is(site, "function", region) || (colon && text_is(site, "function", colon + 1));
}

static char *phrase_where(const json_t *place)
{
    GString *text = g_string_new(NULL);
    const json_t *site = json_object_get(place, "site");
    const char *region = text_at(place, "region");
    if (!is_binding(site))
        append_site(text, site);
    const bool has_site = text->len;
    if (region && !(has_site && is_function_of(site, region)))
        g_string_append_printf(text, "%sin %s", has_site ? ", " : "", region);
    if (region && !has_site && integer_at(place, "region_line")) {
        g_string_append(text, ", defined at ");
        append_file(text, text_or(place, "region_file", ""), integer_at(place, "region_line"));
    }
    return g_string_free(text, FALSE);
}

static void add_cells(GPtrArray *cells, const json_t *place, bool has_steps)
{
    const char *ranks = text_or(place, "ranks_text", "");
    g_ptr_array_add(cells,
                    has_steps ? g_strdup_printf("%s of step %lld", ranks, integer_at(place, "step"))
                              : g_strdup(ranks));
    g_ptr_array_add(cells, phrase_doing(place));
    g_ptr_array_add(cells, phrase_where(place));
    g_ptr_array_add(cells, g_strdup(text_or(place, "note", "")));
}

static void print_cells(FILE *out, const char *prefix, const GPtrArray *cells)
{
    glong widths[COLUMNS] = {0};
    for (guint i = 0; i < cells->len; i++)
        if (g_utf8_strlen(cells->pdata[i], -1) <= ALIGNED_WIDTH_MAX)
            widths[i % COLUMNS] = MAX(widths[i % COLUMNS], g_utf8_strlen(cells->pdata[i], -1));
    for (guint row = 0; row < cells->len; row += COLUMNS) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint i = 0; i < COLUMNS; i++) {
            const char *cell = cells->pdata[row + i];
            if (widths[i] || *cell)
                g_string_append_printf(line, "  %s%*s", cell,
                                       (int)MAX(widths[i] - g_utf8_strlen(cell, -1), 0), "");
        }
        output_line(out, "%s%s", prefix, g_strchomp(line->str));
    }
}

static void print_places(FILE *out, const char *prefix, const json_t *places, bool has_steps,
                         bool is_wide)
{
    const size_t count = json_array_size(places);
    const size_t shown = is_wide || count <= PLACES_SHOWN ? count : PLACES_SHOWN - 1;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < shown; i++)
        add_cells(cells, json_array_get(places, i), has_steps);
    print_cells(out, prefix, cells);
    if (shown < count)
        output_line(out, "%s  and %s; perfctl why --wide shows all", prefix,
                    format_plural((double)(count - shown), "more place").text);
}

const char *why_label(const json_t *result, size_t index)
{
    const json_t *finding = json_array_get(json_object_get(result, "findings"), index);
    if (!text_is(finding, "verdict", "healthy"))
        return text_or(finding, "verdict", "");
    if (index > 0)
        return "note";
    if (text_is(finding, "kind", "lost_host"))
        return "cannot tell";
    return flag_at(result, "settled") ? "healthy" : "too early to tell";
}

void why_print(FILE *out, const char *prefix, const json_t *result, bool is_wide)
{
    const json_t *findings = json_object_get(result, "findings");
    const bool has_steps = integer_at(json_object_get(result, "job"), "steps") > 1;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const json_t *evidence = json_object_get(finding, "evidence");
        if (i > 0 && !*prefix)
            fputc('\n', out);
        output_line(out, "%s%s: %s", prefix, why_label(result, i), text_or(finding, "summary", ""));
        print_places(out, prefix, json_object_get(finding, "places"), has_steps, is_wide);
        for (size_t k = 0; k < json_array_size(evidence); k++)
            output_line(out, "%s  %s", prefix, json_string_value(json_array_get(evidence, k)));
        if (text_at(finding, "advice"))
            output_line(out, "%s  next: %s", prefix, text_at(finding, "advice"));
    }
}
