#include <math.h>
#include <stdlib.h>

#include "cli/admin/status_tree.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/keepers.h"
#include "lib/base/units.h"
#include "lib/wire/runtime_dir.h"

static const struct usage usage = {
    .operands = "",
    .about = "Show the daemon that serves you. Exits with 1 when there is none.\n",
    .examples = "  perfctl status || perfd --detach   start a daemon unless one runs\n",
    .has_formats = true,
};

static struct word quota_text(const json_t *quota, struct word (*format)(double))
{
    return isnan(number_at(quota, "limit")) ? (struct word){"unlimited"}
                                            : format(number_at(quota, "limit"));
}

static void print_quotas(const json_t *quotas)
{
    const json_t *memory = json_object_get(quotas, "memory"),
                 *disk = json_object_get(quotas, "disk");
    if (!memory)
        return;
    output_line(stdout, "  your use     %s of memory, %s of disk",
                format_bytes(number_at(memory, "used")).text,
                format_bytes(number_at(disk, "used")).text);
    output_line(stdout, "  your quotas  memory %s, disk %s, jobs %s, connections %s",
                quota_text(memory, format_bytes).text, quota_text(disk, format_bytes).text,
                quota_text(json_object_get(quotas, "jobs"), format_count).text,
                quota_text(json_object_get(quotas, "connections"), format_count).text);
}

static void print_daemon(const json_t *status)
{
    const char *manner = flag_at(status, "system")    ? ", for all users"
                         : flag_at(status, "private") ? ", private: it stops when idle"
                                                      : "";
    output_line(stdout, "perfd %s is running on %s as pid %lld%s", text_or(status, "version", "-"),
                text_or(status, "host", "-"), integer_at(status, "pid"), manner);
    output_line(stdout, "  up for       %s", format_seconds(number_at(status, "uptime_s")).text);
    output_line(stdout, "  runtime dir  %s", text_or(status, "runtime_dir", "-"));
    output_line(stdout, "  state dir    %s", text_or(status, "state_dir", "-"));
    output_line(stdout, "  running      %s of yours, %s",
                format_plural(number_at(status, "jobs_running"), "job").text,
                format_plural(number_at(status, "processes"), "process").text);
    output_line(stdout, "  reports      %s taken (%s), %s refused",
                format_count(number_at(status, "reports")).text,
                format_bytes(number_at(status, "report_bytes")).text,
                format_count(number_at(status, "rejected")).text);
    output_line(stdout, "  traces       %s of yours written (%s on disk), %s given up",
                format_plural(number_at(status, "trace_events"), "event").text,
                format_bytes(number_at(status, "trace_bytes")).text,
                format_count(number_at(status, "trace_given_up")).text);
    print_quotas(json_object_get(status, "quotas"));
    if (flag_at(status, "system") && flag_at(status, "operator"))
        output_line(stdout, "  operator     you may look at every user's jobs, as ID@USER");
    if (text_at(status, "last_rejection"))
        output_line(stdout, "  last refusal %s", text_at(status, "last_rejection"));
    status_print_tree(status);
}

/* Scripts want one daemon: the first, which is the one that new jobs go to. */
static void print_json(const json_t *daemons)
{
    json_auto_t *result = json_copy(json_array_get(daemons, 0));
    json_t *others = json_copy((json_t *)daemons);
    json_array_remove(others, 0);
    json_object_set_new(result, "other_daemons", others);
    output_json(result);
}

static void print(const json_t *daemons, enum output_format format)
{
    static const char *const keys[] = {"version",
                                       "protocol",
                                       "pid",
                                       "uid",
                                       "host",
                                       "uptime_s",
                                       "runtime_dir",
                                       "state_dir",
                                       "private",
                                       "system",
                                       "jobs_running",
                                       "processes",
                                       "reports",
                                       "report_bytes",
                                       "rejected",
                                       "last_rejection",
                                       "trace_events",
                                       "trace_bytes",
                                       "trace_given_up",
                                       NULL};
    if (format == OUTPUT_JSON)
        print_json(daemons);
    else if (format == OUTPUT_CSV)
        table_print_csv(daemons, keys);
    else
        for (size_t i = 0; i < json_array_size(daemons); i++)
            print_daemon(json_array_get(daemons, i));
}

static void say_none(void)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    g_autoptr(GString) places = g_string_new(NULL);
    for (size_t i = 0; i < dirs.count; i++)
        g_string_append_printf(places, "%s%s", i ? " or " : "", dirs.paths[i]);
    say("no daemon is running in %s; start one with perfd --detach, or let perfctl run start its "
        "own",
        places->str);
}

int command_status(int argc G_GNUC_UNUSED, char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, NULL, argv))
        return EXIT_USAGE;
    arguments_clear(&arguments);
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    json_auto_t *daemons = json_array();
    for (guint i = 0; i < keepers->len; i++) {
        const struct keeper *keeper = keepers->pdata[i];
        if (keeper->status)
            json_array_append(daemons, keeper->status);
    }
    if (json_array_size(daemons) == 0) {
        say_none();
        return EXIT_FAILURE;
    }
    print(daemons, arguments.format);
    return EXIT_SUCCESS;
}
