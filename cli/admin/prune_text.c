#include "cli/admin/prune_text.h"

#include "cli/admin/job_options.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"

#define TEXT_ROWS 50

static void print_table(const json_t *jobs)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "JOB", TABLE_RIGHT);
    table_column(table, "STATE", TABLE_LEFT);
    table_column(table, "ENDED", TABLE_LEFT);
    table_column(table, "SIZE", TABLE_RIGHT);
    table_column(table, "COMMAND", TABLE_LEFT);
    for (size_t i = 0; i < MIN(json_array_size(jobs), TEXT_ROWS); i++) {
        const json_t *job = json_array_get(jobs, i);
        g_autofree char *command = phrase_command(job);
        table_text(table, text_at(job, "id"));
        table_text(table, text_at(job, "state"));
        table_text(table, job_time_text(number_at(job, "end_time")).text);
        table_text(table, format_bytes(number_at(job, "bytes")).text);
        table_text(table, command);
    }
    table_finish(table);
}

void prune_print_text(const json_t *result)
{
    const double count = number_at(result, "count");
    const bool is_dry_run = flag_at(result, "dry_run");
    const struct word kept = format_bytes(number_at(result, "kept_bytes"));
    const size_t running = json_array_size(json_object_get(result, "running"));
    if (count > 0)
        print_table(json_object_get(result, "jobs"));
    if (count > TEXT_ROWS)
        printf("... and %s\n", format_plural(count - TEXT_ROWS, "more job").text);
    if (count > 0)
        printf("\n%s %s with %s, leaving %s. Experiment directories stay.\n",
               is_dry_run ? "This would remove" : "Removed", format_plural(count, "job").text,
               format_bytes(number_at(result, "bytes")).text, kept.text);
    else
        printf("Nothing to remove. The jobs take %s.\n", kept.text);
    if (running)
        printf("%s left alone.\n", format_plural((double)running, "running job").text);
}

/* Of ids, or of objects that have one. */
static bool has_id(const json_t *list, const char *id)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (text_is(item, "id", id) || g_strcmp0(json_string_value(item), id) == 0)
            return true;
    }
    return false;
}

bool prune_has_found_all(const json_t *result, char **ids)
{
    const json_t *jobs = json_object_get(result, "jobs");
    const bool lists_all = (long long)json_array_size(jobs) == integer_at(result, "count");
    bool has_all = true;
    for (; *ids; ids++) {
        if (has_id(json_object_get(result, "running"), *ids))
            say("job %s is running, and stays", *ids);
        else if (lists_all && !has_id(jobs, *ids))
            say("no job %s; perfctl jobs lists your jobs", *ids);
        else
            continue;
        has_all = false;
    }
    return has_all;
}
