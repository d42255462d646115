#include <stdlib.h>
#include <unistd.h>

#include "cli/admin/job_options.h"
#include "cli/admin/prune_text.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/keepers.h"
#include "lib/analysis/analysis.h"
#include "lib/store/age.h"
#include "lib/store/pruning.h"
#include "lib/wire/settings.h"

#define PRUNE_TIMEOUT_MS (3600 * 1000)

static const struct usage usage = {
    .operands = "[JOB...]",
    .about =
        "Remove past jobs from the list, with all that the daemon keeps of them. Running jobs\n"
        "and experiment directories are never touched.\n" JOB_OPTION_TIMES,
    .examples = "  perfctl prune --older-than 30d --dry-run   what would go\n"
                "  perfctl prune --max-size 2G                the oldest, until the rest fit\n"
                "  perfctl prune --state failed,killed        those that went wrong\n"
                "  perfctl prune 41 42                        these two\n",
    .max_operands = UINT_MAX,
    .has_formats = true,
};

struct flags {
    struct job_options jobs;
    char *older_than;
    char *max_size;
    gboolean all;
    gboolean is_dry_run;
};

/* A bare number would be seconds or bytes, where whoever typed it meant days or gigabytes. */
static bool put_amount(json_t *request, const char *key, const char *text,
                       bool (*parse)(const char *, uint64_t *), double unit)
{
    uint64_t amount;
    if (!text)
        return true;
    if (!parse(text, &amount) || (amount && !text[strspn(text, "0123456789. \t")]))
        return false;
    return json_object_set_new(request, key, json_real((double)amount * unit)) == 0;
}

static bool put_ids(json_t *request, char **ids, struct error *err)
{
    if (*ids)
        json_object_set_new(request, "jobs", json_array());
    for (; *ids; ids++) {
        if (!shelf_parse_id(*ids))
            return error_set(
                err, ERROR_INVALID,
                "\"%.100s\" is not a job id; an experiment directory is yours to remove", *ids);
        json_array_append_new(json_object_get(request, "jobs"), json_string(*ids));
    }
    return true;
}

static bool fill_request(json_t *request, const struct flags *flags, char **ids, struct error *err)
{
    struct job_choice choice;
    const bool is_narrowed =
        *ids || flags->older_than || flags->max_size || job_options_narrow(&flags->jobs);
    if (!is_narrowed && !flags->all)
        return error_set(err, ERROR_INVALID,
                         "say what is to go: job ids, --older-than, --max-size, --state or --all; "
                         "see perfctl prune --help");
    if (!job_options_read(&flags->jobs, &choice, err) || !put_ids(request, ids, err))
        return false;
    if (age_may_be_months(flags->jobs.until))
        return error_set(err, ERROR_INVALID,
                         "--until takes a date, or " AGE_RULE ", not \"%.100s\"",
                         flags->jobs.until);
    if (age_may_be_months(flags->older_than) ||
        !put_amount(request, "older_than_s", flags->older_than, parse_duration, 1e-9))
        return error_set(err, ERROR_INVALID, "--older-than takes " AGE_RULE ", not \"%.100s\"",
                         flags->older_than);
    if (!put_amount(request, "max_bytes", flags->max_size, parse_size, 1))
        return error_set(err, ERROR_INVALID, "--max-size takes a size such as 2G, not \"%.100s\"",
                         flags->max_size);
    json_object_update_new(request, job_choice_json(&choice));
    json_object_update_new(request,
                           json_pack("{sb sb}", "all", true, "dry_run", flags->is_dry_run));
    return true;
}

static json_t *prune_at(const struct keeper *keeper, json_t *request, struct error *err)
{
    struct prune_rules rules;
    if (keeper->connection) {
        connection_set_timeout(keeper->connection, PRUNE_TIMEOUT_MS);
        return connection_request(keeper->connection, "job.prune", request, NULL, err);
    }
    if (!prune_rules_read(&rules, request, err))
        return NULL;
    const struct shelf shelf = {keeper->state_dir, geteuid()};
    struct pruning *pruning = pruning_plan(shelf, &rules, analysis_summary);
    if (!flag_at(request, "dry_run")) {
        while (pruning_step(pruning))
            continue;
        pruning_end(pruning);
    }
    json_t *result = pruning_json(pruning);
    pruning_destroy(pruning);
    return result;
}

static void add_up(json_t *total, json_t *part)
{
    static const char *const sums[] = {"count", "bytes", "kept_bytes"};
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        json_object_set_new(total, sums[i],
                            json_integer(integer_at(total, sums[i]) + integer_at(part, sums[i])));
    json_array_extend(json_object_get(total, "jobs"), json_object_get(part, "jobs"));
    json_array_extend(json_object_get(total, "running"), json_object_get(part, "running"));
}

/* What one keeper has removed is told even if the next one fails. */
static bool prune_everywhere(json_t *request, json_t *total)
{
    bool is_done = true;
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    for (guint i = 0; i < keepers->len; i++) {
        struct error err;
        json_auto_t *part = prune_at(keepers->pdata[i], request, &err);
        const char *failure = part ? text_at(part, "failure") : err.message;
        if (failure)
            say("%s", failure);
        is_done &= !failure;
        add_up(total, part);
    }
    return is_done;
}

static int prune(const struct flags *flags, const struct arguments *arguments)
{
    static const char *const keys[] = {"id", "state", "end_time", "bytes", "command", NULL};
    struct error err;
    json_auto_t *request = json_object();
    if (!fill_request(request, flags, arguments->operands, &err)) {
        say("%s", err.message);
        return EXIT_USAGE;
    }
    json_auto_t *total = json_pack("{sb s[] s[]}", "dry_run", flags->is_dry_run, "jobs", "running");
    bool is_done = prune_everywhere(request, total);
    if (arguments->format == OUTPUT_JSON)
        output_json(total);
    else if (arguments->format == OUTPUT_CSV)
        table_print_csv(json_object_get(total, "jobs"), keys);
    else if (is_done || integer_at(total, "count"))
        prune_print_text(total);
    const bool has_conditions =
        flags->older_than || flags->max_size || job_options_narrow(&flags->jobs);
    if (is_done && !has_conditions)
        is_done = prune_has_found_all(total, arguments->operands);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_prune(int argc G_GNUC_UNUSED, char **argv)
{
    struct flags flags = {0};
    const GOptionEntry entries[] = {
        {"older-than", 0, 0, G_OPTION_ARG_FILENAME, &flags.older_than,
         "jobs that ended more than AGE ago, such as 30d", "AGE"},
        {"max-size", 0, 0, G_OPTION_ARG_FILENAME, &flags.max_size,
         "the oldest jobs, until all the rest fit in SIZE", "SIZE"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &flags.all, "every job that has ended", NULL},
        JOB_OPTION_ENTRIES(flags.jobs),
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &flags.is_dry_run,
         "show what would go, and remove nothing", NULL},
        {0},
    };
    struct arguments arguments;
    const bool is_parsed = arguments_parse(&arguments, &usage, entries, argv);
    const int status = is_parsed ? prune(&flags, &arguments) : EXIT_USAGE;
    arguments_clear(&arguments);
    job_options_clear(&flags.jobs);
    g_free(flags.older_than);
    g_free(flags.max_size);
    return status;
}
