#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/view.h"
#include "lib/base/compare.h"
#include "lib/base/units.h"

/* As many columns as fit a terminal. */
#define MATRIX_RANKS_MAX 8

/* How many ranks the matrix needs; 0 when there can be none. */
static long long matrix_size(const json_t *result)
{
    const json_t *pairs = json_object_get(result, "pairs");
    long long size = integer_at(json_object_get(result, "job"), "ranks");
    if (integer_at(result, "omitted") || integer_at(result, "selected_ranks") < size)
        return 0;
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        double from = number_at(pair, "from");
        double to = number_at(pair, "to");
        /* A row of dashes for a rank that never reported would say that it sent nothing. */
        if (!(from >= 0 && to >= 0 && from < (double)size && to < (double)size))
            return 0;
    }
    return size > 1 && size <= MATRIX_RANKS_MAX ? size : 0;
}

static void print_matrix(const json_t *pairs, long long size)
{
    const json_t *cells[MATRIX_RANKS_MAX][MATRIX_RANKS_MAX] = {{NULL}};
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        cells[integer_at(pair, "from")][integer_at(pair, "to")] = pair;
    }
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "BYTES", TABLE_LEFT);
    for (long long to = 0; to < size; to++)
        table_column(table, format_word("to %lld", to).text, TABLE_RIGHT);
    for (long long from = 0; from < size; from++) {
        table_textf(table, "from %lld", from);
        for (long long to = 0; to < size; to++)
            table_text(table, format_bytes(number_at(cells[from][to], "bytes")).text);
    }
    table_finish(table);
    putchar('\n');
}

static int compare_bytes(const void *a, const void *b)
{
    double left = number_at(*(const json_t *const *)a, "bytes");
    double right = number_at(*(const json_t *const *)b, "bytes");
    return COMPARE(right, left);
}

static void print_list(const json_t *pairs, double all_bytes)
{
    static const char *const headings[] = {"SHARE", "BYTES", "MESSAGES", "MEAN SIZE", "FROM", "TO"};
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(pairs); i++)
        g_ptr_array_add(sorted, json_array_get(pairs, i));
    g_ptr_array_sort(sorted, compare_bytes);
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], TABLE_RIGHT);
    for (guint i = 0; i < sorted->len; i++) {
        double bytes = number_at(sorted->pdata[i], "bytes");
        double messages = number_at(sorted->pdata[i], "messages");
        table_text(table, format_share(bytes / all_bytes).text);
        table_text(table, format_bytes(bytes).text);
        table_text(table, format_count(messages).text);
        table_text(table, format_bytes(messages > 0 ? bytes / messages : NAN).text);
        table_values(table, sorted->pdata[i], (const char *const[]){"from", "to", NULL});
    }
    table_finish(table);
}

static void print_text(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    const json_t *pairs = json_object_get(result, "pairs");
    if (json_array_size(pairs) == 0) {
        puts(job_lacks(result, "history")
                 ? "A profile does not say who sent to whom; perfctl report --wide has any bytes "
                   "by region."
                 : "No point-to-point messages. For collectives, see perfctl report --wide.");
        return;
    }
    long long size = matrix_size(result);
    if (size)
        print_matrix(pairs, size);
    print_list(pairs, number_at(result, "bytes"));
    if (integer_at(result, "omitted"))
        printf("(%s not shown; --top 0 shows all)\n",
               format_plural(number_at(result, "omitted"), "more pair").text);
    printf("\n%s in %s. Collectives are not counted here.\n",
           format_bytes(number_at(result, "bytes")).text,
           format_plural(number_at(result, "messages"), "point-to-point message").text);
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    table_print_csv(json_object_get(result, "pairs"),
                    (const char *const[]){"from", "to", "messages", "bytes", NULL});
}

static const struct view_option options[] = {
    VIEW_OPTION_LAST,
    {"rank", "rank", VIEW_TEXT, "LIST", "only what these ranks send, such as 0-3,8", 0},
    VIEW_OPTION_STEP,
    {"top", "top", VIEW_LIMIT, "N", "only the N busiest pairs (64 in text; 0 for all)",
     (MATRIX_RANKS_MAX * MATRIX_RANKS_MAX)},
    {0},
};

static const struct view comm = {
    .analysis = "comm",
    .about = "Show the point-to-point messages and bytes between each pair of ranks.\n",
    .examples = "  perfctl comm               the matrix and the busiest pairs of the latest job\n"
                "  perfctl comm 42 --csv      every pair of job 42\n",
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
};

int command_comm(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&comm, argv);
}
