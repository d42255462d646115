/* A report for people. */
#include "cli/base/fields.h"
#include "cli/base/filter_phrases.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/counters/counters.h"
#include "cli/report/metrics.h"
#include "cli/report/report.h"
#include "cli/report/report_kokkos.h"
#include "cli/report/report_samples.h"
#include "schema/wire.h"

/* Deeper rows keep this indentation, and say their depth. */
#define INDENTED_DEPTH_MAX 20

struct page {
    struct table *table;
    bool is_tree;
    bool has_spread;
    bool has_call_times;
    bool has_sent;
    bool has_kind;
    bool is_imported;      /* its counters state their zeros */
    const char *breakdown; /* or NULL */
    GPtrArray *counters;
    struct metric_columns metrics;
    double total_s;
    bool has_estimates;
    bool has_samples;
    bool has_split_root;
    bool hides_work;
};

static bool is_byte_count(const char *counter)
{
    return strstr(counter, "bytes") != NULL;
}

/* Every MPI job has these, and they would push the names off the screen. */
static bool is_routine(const char *counter)
{
    static const char *const routine[] = {WIRE_BYTES_RECEIVED, WIRE_COLLECTIVE_BYTES,
                                          WIRE_ONE_SIDED_BYTES, NULL};
    return g_strv_contains(routine, counter);
}

/* One that was only sampled has its total below the table. */
static bool is_read_in_regions(const json_t *rows, const char *name)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const json_t *counter = json_object_get(json_object_get(row, "counters"), name);
        if (!text_is(row, "kind", "root") && !isnan(number_at(counter, "inclusive")))
            return true;
    }
    return false;
}

static GPtrArray *counters_to_show(const json_t *result, const json_t *rows, const json_t *request)
{
    GPtrArray *names = report_counter_names(rows);
    for (guint i = names->len; i-- > 0 && !flag_at(request, "wide");)
        if (is_routine(names->pdata[i]) && !text_is(request, "sort", names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    for (guint i = names->len; i-- > 0;)
        if (counted_named(result, names->pdata[i]) && !is_read_in_regions(rows, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    return names;
}

/* Any program that calls BLAS has these, and with their rates they leave a tree no room. */
static bool hide_work(GPtrArray *counters, const json_t *request)
{
    const guint before = counters->len;
    if (!flag_at(request, "tree") || flag_at(request, "wide") || text_at(request, "sort"))
        return false;
    for (guint i = before; i-- > 0;)
        if (g_strv_contains((const char *const[]){WIRE_FLOPS, WIRE_WORK_BYTES, NULL},
                            counters->pdata[i]))
            g_ptr_array_remove_index(counters, i);
    return counters->len < before;
}

static bool has_namesakes(const json_t *rows)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = text_or(row, "name", "");
        const char *kind = g_hash_table_lookup(kinds, name);
        if (kind && !text_is(row, "kind", kind))
            return true;
        g_hash_table_insert(kinds, (void *)name, (void *)text_at(row, "kind"));
    }
    return false;
}

static void add_headings(struct table *table, const char *const *headings)
{
    for (; *headings; headings++)
        table_column(table, *headings, TABLE_RIGHT);
}

static void add_columns(const struct page *page)
{
    add_headings(page->table, (const char *const[]){"SHARE", page->is_tree ? "TOTAL" : "SELF",
                                                    page->is_tree ? "SELF" : "TOTAL", NULL});
    if (page->has_spread)
        add_headings(page->table, (const char *const[]){"MIN", "MEAN", "MAX", "(RANK)", NULL});
    table_column(page->table, "CALLS", TABLE_RIGHT);
    if (page->has_call_times)
        add_headings(page->table, (const char *const[]){"SHORTEST", "LONGEST", NULL});
    if (page->has_sent)
        table_column(page->table, "SENT", TABLE_RIGHT);
    for (guint i = 0; i < page->counters->len; i++) {
        g_autofree char *heading = g_ascii_strup(page->counters->pdata[i], -1);
        const bool keeps_case = strchr(heading, ':'); /* as PAPI's components do */
        table_column(page->table, keeps_case ? page->counters->pdata[i] : heading, TABLE_RIGHT);
    }
    metric_columns_head(&page->metrics, page->table);
    if (page->has_kind)
        table_column(page->table, "KIND", TABLE_LEFT);
    table_column(page->table, "NAME", TABLE_LEFT);
}

static void add_time(const struct page *page, const json_t *figures, const char *key)
{
    table_text(page->table, phrase_time(figures, key).text);
}

static void add_spread(const struct page *page, const json_t *figures)
{
    const char *time = page->is_tree ? "inclusive" : "exclusive";
    double rank = number_at(figures, format_word("%s_max_rank", time).text);
    add_time(page, figures, format_word("%s_min_s", time).text);
    add_time(page, figures, format_word("%s_mean_s", time).text);
    add_time(page, figures, format_word("%s_max_s", time).text);
    table_text(page->table, isnan(rank) ? NULL : format_word("(%.0f)", rank).text);
}

static void add_amount(const struct page *page, double amount, bool is_bytes)
{
    if (amount > 0 || (amount == 0 && page->is_imported && !is_bytes))
        table_text(page->table, (is_bytes ? format_bytes : format_number)(amount).text);
    else
        table_text(page->table, NULL);
}

static void add_figures(struct page *page, const json_t *figures)
{
    const char *first = page->is_tree ? "inclusive_s" : "exclusive_s";
    bool is_root = text_is(figures, "kind", "root");
    page->has_estimates |= has_untimed_calls(figures);
    page->has_split_root |= is_root && json_object_get(figures, "estimated_s");
    table_text(page->table, format_share(number_at(figures, first) / page->total_s).text);
    add_time(page, figures, first);
    add_time(page, figures, page->is_tree ? "exclusive_s" : "inclusive_s");
    if (page->has_spread)
        add_spread(page, figures);
    table_text(page->table, phrase_calls(figures).text);
    if (page->has_call_times) {
        add_time(page, figures, "shortest_s");
        add_time(page, figures, "longest_s");
    }
    if (page->has_sent)
        add_amount(page, number_at(figures, "bytes_sent"), true);
    for (guint i = 0; i < page->counters->len; i++) {
        const char *name = page->counters->pdata[i];
        const json_t *counter = json_object_get(json_object_get(figures, "counters"), name);
        if (json_object_get(counter, "partial"))
            table_text(page->table, phrase_reading(name, counter).text);
        else
            add_amount(page, number_at(counter, "exclusive"), is_byte_count(name));
    }
    metric_columns_fill(&page->metrics, page->table, figures);
    if (page->has_kind)
        table_text(page->table, text_at(figures, "kind"));
}

static void add_part(struct page *page, const char *key, const json_t *figures, int indent)
{
    add_figures(page, figures);
    if (!json_object_get(figures, "thread")) {
        table_textf(page->table, "%*s- rank %s", indent, "", key);
        return;
    }
    const long long tid = integer_at(figures, "tid");
    table_textf(page->table, "%*s- rank %.*s thread %lld (%s%s)", indent, "",
                (int)strcspn(key, "."), key, integer_at(figures, "thread"),
                text_or(figures, "thread_name", "unnamed"),
                tid ? format_word(", tid %lld", tid).text : "");
}

static void add_row(struct page *page, const json_t *row)
{
    long long depth = integer_at(row, "depth");
    int indent = 2 * (int)CLAMP(depth, 0, INDENTED_DEPTH_MAX);
    g_autofree char *site = phrase_site(json_object_get(row, "site"));
    add_figures(page, row);
    table_textf(page->table, "%*s%s%s%s%s", indent, "",
                depth > INDENTED_DEPTH_MAX ? format_word("[%lld] ", depth).text : "",
                text_or(row, "name", ""), site ? " from " : "", site ? site : "");
    if (!page->breakdown)
        return;
    const char *key;
    json_t *figures;
    json_object_foreach(json_object_get(row, page->breakdown), key, figures)
        add_part(page, key, figures, indent + 2);
}

static const char *root_legend(const struct page *page, const json_t *result)
{
    bool was_off = had_recording_off(result);
    if (page->has_split_root)
        return was_off ? "what they leave outside recorded calls: recording off, asleep or waiting "
                         "for a CPU"
                       : "what they leave outside all regions: time asleep or waiting for a CPU";
    if (was_off)
        return "the time outside recorded calls, that with recording off included";
    return json_array_size(json_object_get(result, "filtered"))
               ? "the time outside recorded regions and MPI calls"
               : "the time outside all regions and MPI calls";
}

bool report_is_plain(const json_t *result)
{
    const json_t *job = json_object_get(result, "job"), *rows = report_rows(result);
    const bool is_whole = !integer_at(result, "omitted") &&
                          !json_is_object(json_object_get(result, "window")) &&
                          !json_array_size(json_object_get(result, "filters"));
    return is_whole && json_array_size(rows) == 1 && text_is(job, "state", "finished") &&
           !json_array_size(json_object_get(job, "warnings"));
}

/* Regions give way to samples too. */
static double count_omitted(const json_t *result, const json_t *rows)
{
    double omitted = number_at(result, "omitted") + (double)json_array_size(report_rows(result));
    for (size_t i = 0; i < json_array_size(rows); i++)
        omitted -= !text_is(json_array_get(rows, i), "kind", "sample");
    return omitted;
}

static void print_legend(const struct page *page, const json_t *result, const json_t *rows)
{
    double ranks = number_at(result, "selected_ranks");
    double threads = number_at(result, "selected_threads");
    double omitted = count_omitted(result, rows);
    if (omitted > 0)
        printf("(%s not shown)\n", format_plural(omitted, "more row").text);
    putchar('\n');
    struct word parts = format_plural(threads, threads == ranks ? "rank" : "thread");
    if (page->has_spread)
        printf("Times are sums over %s; MIN, MEAN and MAX are %s per rank.\n", parts.text,
               page->is_tree ? "TOTAL" : "SELF");
    else if (threads > 1)
        printf("Times are sums over %s.\n", parts.text);
    if (page->has_samples)
        puts("Sampled functions are estimates of CPU time; an indented one is part of the row "
             "above.");
    if (page->is_tree && job_lacks(result, "paths"))
        puts("The profile does not name the callers of some rows, which are therefore at the top.");
    printf("SELF of (root) is %s.\n", root_legend(page, result));
    if (page->has_estimates)
        puts(ESTIMATE_LEGEND);
    if (page->hides_work)
        puts("--wide adds the columns of FLOPs, bytes and their rates.");
    if (report_is_plain(result))
        puts("There were no MPI calls or regions. perfctl ranks has CPU time, memory and I/O.");
}

static void print_overhead(const json_t *overhead)
{
    if (isnan(number_at(overhead, "share")))
        return;
    printf("Measuring cost about %s: calls ~%s, samples ~%s, perfd's thread %s.\n",
           format_share(number_at(overhead, "share")).text,
           format_seconds(number_at(overhead, "calls_s")).text,
           format_seconds(number_at(overhead, "samples_s")).text,
           format_seconds(number_at(overhead, "reporter_s")).text);
}

void report_print_text(const json_t *result, const json_t *request)
{
    json_auto_t *rows = report_rows_to_read(result, request);
    g_autoptr(GPtrArray) counters = counters_to_show(result, rows, request);
    bool is_wide = flag_at(request, "wide");
    struct page page = {
        .table = table_create(stdout, OUTPUT_TEXT),
        .is_tree = flag_at(request, "tree"),
        .has_sent = any_positive(rows, "bytes_sent"),
        .has_samples = report_has_samples(rows),
        .is_imported = text_is(json_object_get(result, "job"), "state", "imported"),
        .counters = counters,
        .total_s = number_at(result, "total_s"),
    };
    if (flag_at(request, "by_thread") || flag_at(request, "by_rank"))
        page.breakdown = flag_at(request, "by_thread") ? "by_thread" : "by_rank";
    page.has_spread = integer_at(result, "selected_ranks") > 1 && !page.breakdown;
    page.has_call_times = any_known(rows, "longest_s") &&
                          (is_wide || !page.has_spread || text_is(request, "sort", "longest"));
    page.has_kind = is_wide || has_namesakes(report_rows(result));
    page.hides_work = hide_work(counters, request);
    page.metrics = metric_columns_create(result, page.hides_work && !counters->len ? NULL : rows,
                                         page.is_tree ? "inclusive" : "exclusive", OUTPUT_TEXT);
    add_columns(&page);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(&page, json_array_get(rows, i));
    table_finish(page.table);
    print_legend(&page, result, rows);
    metrics_print_legend(&page.metrics, result, rows);
    metric_columns_clear(&page.metrics);
    print_overhead(json_object_get(result, "overhead"));
    counted_print_report(result, rows, counters);
    report_print_filtered(result, request);
    json_auto_t *rest = report_print_kokkos(result);
    report_print_annotations(rest, is_wide);
}
