#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/view.h"
#include "cli/views/why_text.h"

static void print_text(const json_t *result, const json_t *request)
{
    why_print(stdout, "", result, flag_at(request, "wide"));
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"verdict",  "kind",   "ranks", "summary",
                                       "evidence", "advice", NULL};
    table_print_csv(json_object_get(result, "findings"), keys);
}

static const struct view_option options[] = {
    {"last", "last_s", VIEW_DURATION, "TIME", "judge imbalance and contention by the latest TIME",
     0},
    VIEW_OPTION_STEP,
    {"wide", "wide", VIEW_FLAG, NULL, "show every place that ranks are in", 0},
    {0},
};

static const struct view why = {
    .analysis = "why",
    .about =
        "Say why a job hangs, is slow or has died, with the evidence and a next step; or that\n"
        "it is healthy. The exit status is 0 whatever the verdict.\n",
    .examples =
        "  perfctl why                  is the latest job stuck, and on whom?\n"
        "  perfctl why 42 --last 1m     what has held job 42 back in the last minute\n"
        "  perfctl why results --json   the verdict on a job that has ended, for a script\n",
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
};

int command_why(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&why, argv);
}
