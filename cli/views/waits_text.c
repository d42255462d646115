#include "cli/views/waits_text.h"

#include <glib.h>
#include <stdint.h>

#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "lib/base/compare.h"
#include "lib/base/units.h"

#define PATH_DEPTH 4

struct page {
    const json_t *result;
    size_t depth;
    size_t top;
    bool has_steps;
};

char *waits_path_phrase(const json_t *row, size_t depth)
{
    const json_t *path = json_object_get(row, "path");
    size_t first = json_array_size(path) - MIN(json_array_size(path), depth);
    GString *text = g_string_new(first ? "..." : "");
    for (size_t i = first; i < json_array_size(path); i++)
        g_string_append_printf(text, "%s%s", i ? " > " : "",
                               json_string_value(json_array_get(path, i)));
    return g_string_free(text, FALSE);
}

char *waits_unmatched_phrase(const json_t *result)
{
    static const char *const nouns[][2] = {{"sends", "send"},
                                           {"receives", "receive"},
                                           {"collective_calls", "collective call"},
                                           {"completions", "completed request"}};
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++) {
        double count = number_at(json_object_get(result, "unmatched"), nouns[i][0]);
        if (count > 0)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                                   format_plural(count, nouns[i][1]).text);
    }
    return list->len ? g_strdup_printf("the trace lacks a partner for %s, so their waits may be "
                                       "missing (a window's edge, a gap or an untraced rank)",
                                       list->str)
                     : NULL;
}

static struct table *create_table(const struct page *page, const char *const *numbers,
                                  const char *const *words)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    if (page->has_steps)
        table_column(table, "STEP", TABLE_RIGHT);
    for (; *numbers; numbers++)
        table_column(table, *numbers, TABLE_RIGHT);
    for (; words && *words; words++)
        table_column(table, *words, TABLE_LEFT);
    return table;
}

static void begin_row(const struct page *page, struct table *table, const json_t *row)
{
    if (page->has_steps)
        table_value(table, json_object_get(row, "step"));
}

static void begin_group(const struct page *page, struct table *table, const json_t *group)
{
    begin_row(page, table, group);
    table_text(table, format_share(number_at(group, "share")).text);
    table_text(table, format_seconds(number_at(group, "seconds")).text);
}

static void end_group(const struct page *page, struct table *table, const json_t *group)
{
    g_autofree char *path = waits_path_phrase(group, page->depth);
    table_text(table, path);
}

static void finish_table(struct table *table, double omitted)
{
    table_finish(table);
    if (omitted > 0)
        printf("(%s not shown; --top 0 shows all)\n", format_plural(omitted, "more row").text);
}

static void print_waits(const struct page *page)
{
    const json_t *groups = json_object_get(page->result, "groups");
    struct table *table =
        create_table(page, (const char *const[]){"SHARE", "WAITED", "CALLS", "LONGEST", NULL},
                     (const char *const[]){"WHO WAITED", "FOR", "KIND", "WHERE", NULL});
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        g_autofree char *pattern = g_strdup(text_at(group, "pattern"));
        begin_group(page, table, group);
        table_text(table, format_count(number_at(group, "calls")).text);
        table_text(table, format_seconds(number_at(group, "longest_s")).text);
        table_text(table, text_at(group, "ranks_text"));
        table_textf(table, "rank %lld", integer_at(group, "caused_by"));
        table_text(table, g_strdelimit(pattern, "_", ' '));
        end_group(page, table, group);
    }
    finish_table(table, number_at(page->result, "omitted_groups"));
}

static int compare_caused(const void *a, const void *b)
{
    double left = number_at(*(const json_t *const *)a, "caused_s");
    double right = number_at(*(const json_t *const *)b, "caused_s");
    return COMPARE(right, left);
}

static void print_ranks(const struct page *page, const GPtrArray *ranks)
{
    static const char *const keys[] = {"caused_s", "waited_s", "critical_s", "traced_s"};
    struct table *table = create_table(
        page, (const char *const[]){"RANK", "CAUSED", "WAITED", "CRITICAL", "TRACED", NULL}, NULL);
    size_t shown = MIN(ranks->len, page->top);
    for (size_t i = 0; i < shown; i++) {
        begin_row(page, table, ranks->pdata[i]);
        table_value(table, json_object_get(ranks->pdata[i], "rank"));
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            table_text(table, format_seconds(number_at(ranks->pdata[i], keys[k])).text);
    }
    finish_table(table, (double)(ranks->len - shown));
}

static void print_critical_path(const struct page *page)
{
    const json_t *critical = json_object_get(page->result, "critical_path");
    const json_t *groups = json_object_get(critical, "groups");
    printf("\nThe critical path is %s long. Only what is on it can shorten the run.\n\n",
           format_seconds(number_at(critical, "seconds")).text);
    struct table *table =
        create_table(page, (const char *const[]){"SHARE", "TIME", "MOST", "(RANK)", NULL},
                     (const char *const[]){"ON", "WHERE", NULL});
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        begin_group(page, table, group);
        table_text(table, format_seconds(number_at(group, "max_s")).text);
        table_textf(table, "(%s)", phrase_rank_at(group, "max_rank").text);
        table_text(table, text_at(group, "ranks_text"));
        end_group(page, table, group);
    }
    finish_table(table, number_at(critical, "omitted_groups"));
}

static void print_verdict(const json_t *result, const json_t *worst)
{
    const json_t *kinds = json_object_get(result, "by_kind");
    double waited_s = number_at(result, "waited_s");
    double traced_s = number_at(result, "traced_s");
    printf("Waiting took %s of the ranks' traced time (%s of %s). Rank %lld caused %s of it.\n",
           format_share(waited_s / traced_s).text, format_seconds(waited_s).text,
           format_seconds(traced_s).text, integer_at(worst, "rank"),
           format_share(number_at(worst, "caused_s") / waited_s).text);
    printf("Late senders cost %s, late receivers %s and collectives %s.\n\n",
           format_seconds(number_at(kinds, "late_sender")).text,
           format_seconds(number_at(kinds, "late_receiver")).text,
           format_seconds(number_at(kinds, "collective")).text);
}

void waits_print_text(const json_t *result, const json_t *request)
{
    const struct page page = {
        .result = result,
        .depth = flag_at(request, "wide") ? SIZE_MAX : PATH_DEPTH,
        .top = integer_at(request, "top") ? (size_t)integer_at(request, "top") : SIZE_MAX,
        .has_steps = integer_at(json_object_get(result, "job"), "steps") > 1,
    };
    g_autoptr(GPtrArray) ranks = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(json_object_get(result, "ranks")); i++)
        g_ptr_array_add(ranks, json_array_get(json_object_get(result, "ranks"), i));
    g_ptr_array_sort(ranks, compare_caused);
    if (number_at(result, "waited_s") > 0 && ranks->len) {
        print_verdict(result, ranks->pdata[0]);
        print_waits(&page);
        putchar('\n');
        print_ranks(&page, ranks);
    } else {
        printf("No waits were found in %s and %s.\n",
               format_plural(number_at(result, "messages"), "message").text,
               format_plural(number_at(result, "collectives"), "collective").text);
    }
    if (json_array_size(json_object_get(json_object_get(result, "critical_path"), "groups")))
        print_critical_path(&page);
}
