#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/compare/diff_text.h"

static const char *const region_keys[] = {
    "name",        "kind",     "estimated",       "a_s",
    "b_s",         "change_s", "share",           "cause",
    "work_change", "measure",  "work_ratio",      "by_work_s",
    "uneven_rank", "uneven_s", "a_all_threads_s", "b_all_threads_s",
    NULL};
static const char *const work_headings[] = {"a_measure",    "b_measure",    "a_calls", "b_calls",
                                            "a_bytes_sent", "b_bytes_sent", NULL};

static void add_row(struct table *table, const json_t *region)
{
    static const char *const sides[] = {"a", "b", NULL};
    const json_t *work = json_object_get(region, "work");
    table_values(table, region, region_keys);
    table_values(table, json_object_get(work, text_or(region, "measure", "")), sides);
    table_values(table, json_object_get(work, "calls"), sides);
    table_values(table, json_object_get(work, "bytes_sent"), sides);
}

void diff_print_csv(const json_t *result)
{
    const json_t *regions = json_object_get(result, "regions");
    json_auto_t *whole = json_pack(
        "{ss ss sb sO sO sO sO}", "name", "(whole run)", "kind", "run", "estimated", false, "a_s",
        json_object_get(json_object_get(result, "a"), "wall_s"), "b_s",
        json_object_get(json_object_get(result, "b"), "wall_s"), "change_s",
        json_object_get(result, "change_s"), "by_work_s", json_object_get(result, "by_work_s"));
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, region_keys);
    table_columns(table, work_headings);
    add_row(table, whole);
    for (size_t i = 0; i < json_array_size(regions); i++)
        add_row(table, json_array_get(regions, i));
    table_finish(table);
    print_notes(stderr, "perfctl: ", result);
}
