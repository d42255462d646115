#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/admin/job_options.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/base/users.h"
#include "cli/source/job_list.h"
#include "lib/base/text.h"

#define TEXT_ROWS 50

static const struct usage usage = {
    .operands = "",
    .about = "List your jobs, newest first. No daemon needs to be running.\n" JOB_OPTION_TIMES,
    .examples = "  perfctl jobs                                    the ids to give to the other "
                "commands\n"
                "  perfctl jobs --json                             the same with directories and "
                "warnings\n"
                "  perfctl jobs --state failed,killed --since 7d   what went wrong this week\n"
                "  perfctl jobs --all-users --command lmp          for an operator: who runs "
                "LAMMPS\n",
    .has_formats = true,
};

struct flags {
    struct job_options jobs;
    char *user;
    gboolean all_users;
    char *limit;
};

static void add_user_names(json_t *jobs)
{
    json_auto_t *names = json_object();
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        const struct word uid = format_word("%lld", integer_at(job, "uid"));
        if (!json_object_get(names, uid.text)) {
            const struct passwd *entry = getpwuid((uid_t)integer_at(job, "uid"));
            json_object_set_new(names, uid.text, text_json(entry ? entry->pw_name : uid.text));
        }
        json_object_set(job, "user", json_object_get(names, uid.text));
    }
}

static void add_row(struct table *table, const json_t *job, bool has_users, bool has_batch_ids)
{
    g_autofree char *command = phrase_command(job);
    size_t warnings = json_array_size(json_object_get(job, "warnings"));
    table_text(table, text_at(job, "id"));
    if (has_batch_ids)
        table_text(table, text_at(job, "scheduler_id"));
    if (has_users)
        table_text(table, text_at(job, "user"));
    table_text(table, phrase_job_state(job).text);
    table_text(table, job_time_text(number_at(job, "start_time")).text);
    table_text(table, format_seconds(number_at(job, "wall_s")).text);
    table_text(table, format_count(number_at(job, "ranks")).text);
    table_text(table, warnings ? format_count((double)warnings).text : NULL);
    table_text(table, command);
}

static void print_table(const json_t *jobs, bool has_users)
{
    bool has_batch_ids = false;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        has_batch_ids |= text_at(json_array_get(jobs, i), "scheduler_id") != NULL;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "JOB", TABLE_RIGHT);
    if (has_batch_ids)
        table_column(table, "BATCH", TABLE_RIGHT);
    if (has_users)
        table_column(table, "USER", TABLE_LEFT);
    table_column(table, "STATE", TABLE_LEFT);
    table_column(table, "STARTED", TABLE_LEFT);
    table_column(table, "WALL", TABLE_RIGHT);
    table_column(table, "RANKS", TABLE_RIGHT);
    table_column(table, "WARNINGS", TABLE_RIGHT);
    table_column(table, "COMMAND", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_row(table, json_array_get(jobs, i), has_users, has_batch_ids);
    table_finish(table);
}

static void print(json_t *jobs, uint64_t omitted, enum output_format format, bool has_users,
                  bool is_narrowed)
{
    static const char *const keys[] = {
        "user",     "id",          "state",        "ranks", "wall_s",    "dropped_events",
        "started",  "exit_status", "signal",       "host",  "directory", "command",
        "warnings", "scheduler",   "scheduler_id", NULL};
    json_auto_t *result = json_pack("{sO so*}", "jobs", jobs, "omitted",
                                    omitted ? json_integer((json_int_t)omitted) : NULL);
    if (format == OUTPUT_JSON)
        output_json(result);
    else if (format == OUTPUT_CSV)
        table_print_csv(jobs, keys + !has_users);
    else if (json_array_size(jobs))
        print_table(jobs, has_users);
    else
        puts(is_narrowed || has_users
                 ? "No job matches."
                 : "You have no jobs yet. Start one with: perfctl run -- COMMAND");
    if (format == OUTPUT_TEXT && omitted)
        say("%s not shown; --limit 0 lists all", format_plural((double)omitted, "older job").text);
}

static bool read_user(const char *name, uid_t *uid, struct error *err)
{
    *uid = geteuid();
    return !name || user_find(name, uid, err);
}

static bool read_flags(const struct flags *flags, enum output_format format,
                       struct job_choice *choice, uid_t *uid, struct error *err)
{
    uint64_t limit = format == OUTPUT_TEXT ? TEXT_ROWS : 0;
    if (flags->all_users && flags->user)
        return error_set(err, ERROR_INVALID, "choose one of --user and --all-users");
    if (flags->limit && !g_ascii_string_to_unsigned(flags->limit, 10, 0, UINT32_MAX, &limit, NULL))
        return error_set(err, ERROR_INVALID,
                         "--limit takes a number of jobs, or 0 for all, not \"%.100s\"",
                         flags->limit);
    if (!job_options_read(&flags->jobs, choice, err) || !read_user(flags->user, uid, err))
        return false;
    choice->limit = (uint32_t)limit;
    *uid = flags->all_users ? EVERY_USER : *uid;
    return true;
}

static int list(const struct flags *flags, enum output_format format)
{
    struct error err;
    struct job_choice choice;
    uid_t uid = 0;
    uint64_t omitted;
    if (!read_flags(flags, format, &choice, &uid, &err)) {
        say("%s", err.message);
        return EXIT_USAGE;
    }
    json_auto_t *jobs = keepers_jobs(uid, &choice, &omitted, &err);
    if (!jobs)
        return fail(&err);
    if (uid != geteuid())
        add_user_names(jobs);
    print(jobs, omitted, format, uid != geteuid(), job_options_narrow(&flags->jobs));
    return EXIT_SUCCESS;
}

int command_jobs(int argc G_GNUC_UNUSED, char **argv)
{
    struct flags flags = {0};
    const GOptionEntry entries[] = {
        JOB_OPTION_ENTRIES(flags.jobs),
        {"user", 'u', 0, G_OPTION_ARG_FILENAME, &flags.user,
         "another user's jobs, if you are an operator", "NAME"},
        {"all-users", 0, 0, G_OPTION_ARG_NONE, &flags.all_users, "everyone's", NULL},
        {"limit", 'n', 0, G_OPTION_ARG_FILENAME, &flags.limit,
         "the newest N, or 0 for all (50 in text, all in JSON and CSV)", "N"},
        {0},
    };
    struct arguments arguments;
    const bool is_parsed = arguments_parse(&arguments, &usage, entries, argv);
    const int status = is_parsed ? list(&flags, arguments.format) : EXIT_USAGE;
    arguments_clear(&arguments);
    job_options_clear(&flags.jobs);
    g_free(flags.user);
    g_free(flags.limit);
    return status;
}
