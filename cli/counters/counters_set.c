/* perfctl counters set and off. */
#include <stdlib.h>

#include "cli/adapters/counter_catalog.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/counters/counters.h"
#include "cli/source/order.h"
#include "lib/base/text.h"
#include "lib/wire/counter_names.h"
#include "lib/wire/line_patterns.h"

#define ABOUT_ORDER                                                                                \
    "Returns when every rank has done so, or names those that have not and fails.\n"               \
    "What was counted stays.\n"                                                                    \
    "JOB is a job id or its experiment directory; left out, your latest job.\n"

static const struct usage set_usage = {
    .operands = "[JOB] COUNTER,...",
    .about = "Have a running job count these counters and groups, in place of those that it "
             "had.\n" ABOUT_ORDER,
    .examples = "  perfctl counters set 42 ipc,page_faults\n"
                "  perfctl counters set software --regions '*'\n",
    .min_operands = 1,
    .max_operands = 2,
    .has_formats = true,
};

static const struct usage off_usage = {
    .operands = "[JOB]",
    .about = "Have a running job stop counting.\n" ABOUT_ORDER,
    .examples = "  perfctl counters off 42\n",
    .max_operands = 1,
    .has_formats = true,
};

static void print_text(FILE *out, const json_t *result)
{
    const json_t *first = json_array_get(json_object_get(result, "outcomes"), 0);
    const char *counters = text_or(result, "counters", ""), *regions = text_at(result, "regions");
    if (first && !text_is(first, "outcome", "applied"))
        return;
    output_line(out, "job %s: counting %s%s%s for %s", text_or(result, "id", "-"),
                counters[0] ? counters : "nothing", regions ? " in the regions " : "",
                regions ? regions : "", text_or(first, "ranks_text", "processes as they start"));
}

static void say_unavailable(const json_t *result)
{
    struct counter_list list;
    const json_t *counted = json_object_get(result, "counted");
    counter_list_read(&list, text_or(result, "counters", ""));
    for (size_t i = 0; counted && i < list.count; i++) {
        const char *trouble = text_at(counted_named(result, list.entries[i].name), "unavailable");
        if (trouble)
            say("warning: %s is unavailable: %s", list.entries[i].name, trouble);
    }
}

static int conclude(const json_t *result)
{
    const json_t *outcomes = json_object_get(result, "outcomes");
    say_unavailable(result);
    for (size_t i = 0; i < json_array_size(outcomes); i++) {
        const json_t *outcome = json_array_get(outcomes, i);
        if (text_is(outcome, "outcome", "replaced"))
            say("a later choice is in force on %s", text_or(outcome, "ranks_text", ""));
        else if (!text_is(outcome, "outcome", "applied"))
            say("the choice is not yet in force on %s (%s); it stays pending",
                text_or(outcome, "ranks_text", ""), order_why_pending(outcome));
    }
    return flag_at(result, "complete") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int send_choice(const struct arguments *arguments, const char *job, const char *counters,
                       const char *regions, const char *timeout)
{
    struct order order = {.job = job, .request = "counters.set", .print_text = print_text};
    if (!order_read_timeout(timeout, &order.timeout_s))
        return EXIT_USAGE;
    order.body =
        json_pack("{so so}", "counters", text_json(counters), "regions", text_json(regions));
    json_auto_t *result = order_send(&order, stdout, arguments->format);
    return result ? conclude(result) : EXIT_FAILURE;
}

static bool check_choice(const char *counters, const char *regions, struct error *err)
{
    if (counters[0] && !counters[strspn(counters, "0123456789")])
        return error_set(err, ERROR_INVALID,
                         "counters set needs counters after the job, such as ipc");
    if (regions && !line_patterns_are_valid(regions))
        return error_set(err, ERROR_INVALID, "--regions must be " COUNTER_REGIONS_RULE);
    return counter_catalog_check("counters", counters, err);
}

int command_counters_set(char **argv)
{
    g_autofree char *timeout = NULL, *regions = NULL;
    const GOptionEntry entries[] = {
        {"regions", 0, 0, G_OPTION_ARG_FILENAME, &regions,
         "also read them at the entry and exit of these regions; '*' for all", "PATTERN,..."},
        ORDER_TIMEOUT_ENTRY(&timeout),
        {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &set_usage, entries, argv))
        return EXIT_USAGE;
    struct error err;
    const guint count = g_strv_length(arguments.operands);
    const char *job = count > 1 ? arguments.operands[0] : NULL;
    const char *counters = arguments.operands[count - 1];
    int status = EXIT_USAGE;
    if (check_choice(counters, regions, &err))
        status = send_choice(&arguments, job, counters, regions, timeout);
    else
        say("%s", err.message);
    arguments_clear(&arguments);
    return status;
}

int command_counters_off(char **argv)
{
    g_autofree char *timeout = NULL;
    const GOptionEntry entries[] = {ORDER_TIMEOUT_ENTRY(&timeout), {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &off_usage, entries, argv))
        return EXIT_USAGE;
    const int status = send_choice(&arguments, arguments.operands[0], "", NULL, timeout);
    arguments_clear(&arguments);
    return status;
}
