/* perfctl lines on and off. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/order.h"
#include "cli/views/lines.h"
#include "lib/base/text.h"

static const struct usage usage = {
    .operands = "[JOB] PATTERN",
    .about = "Switch the measurement of lines on or off for Python functions of a running job,\n"
             "also those that are running. Returns when every rank has done so, or names those\n"
             "that have not and fails. What was measured stays.\n"
             "JOB is a job id or its experiment directory; left out, your latest job.\n",
    .examples = "  perfctl lines on 42 solve\n"
                "  perfctl lines off '*'\n",
    .min_operands = 1,
    .max_operands = 2,
    .has_formats = true,
};

static void print_text(FILE *out, const json_t *result)
{
    const json_t *first = json_array_get(json_object_get(result, "outcomes"), 0);
    g_autofree char *head =
        g_strdup_printf("job %s: lines of %s are %s", text_or(result, "id", "-"),
                        text_or(result, "pattern", ""), flag_at(result, "on") ? "on" : "off");
    if (text_is(first, "outcome", "applied"))
        output_line(out, "%s for %s", head, text_or(first, "ranks_text", ""));
    else if (!first)
        output_line(out, "%s for processes as they start", head);
}

static int conclude(const json_t *result)
{
    const json_t *first = json_array_get(json_object_get(result, "outcomes"), 0);
    order_say_pending(result, "the switch");
    if (!flag_at(result, "complete"))
        return EXIT_FAILURE;
    if (!text_is(first, "outcome", "unconcerned"))
        return EXIT_SUCCESS;
    say("no process of job %s runs under python -m perfd; the switch holds for any that does later",
        text_or(result, "id", "-"));
    return EXIT_FAILURE;
}

static int send_switch(const struct arguments *arguments, bool is_on, double timeout_s)
{
    char **operands = arguments->operands;
    const struct order order = {
        .job = operands[1] ? operands[0] : NULL,
        .request = is_on ? "lines.on" : "lines.off",
        .body = json_pack("{so}", "pattern", text_json(operands[1] ? operands[1] : operands[0])),
        .timeout_s = timeout_s,
        .print_text = print_text,
    };
    json_auto_t *result = order_send(&order, stdout, arguments->format);
    return result ? conclude(result) : EXIT_FAILURE;
}

static int run_switch(char **argv, bool is_on)
{
    g_autofree char *timeout = NULL;
    const GOptionEntry entries[] = {ORDER_TIMEOUT_ENTRY(&timeout), {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    double timeout_s;
    int status = EXIT_USAGE;
    if (!arguments.operands[1] && g_ascii_isdigit(arguments.operands[0][0]))
        say("%s needs a PATTERN after the job, such as solve, or '*' for all", argv[0]);
    else if (order_read_timeout(timeout, &timeout_s))
        status = send_switch(&arguments, is_on, timeout_s);
    arguments_clear(&arguments);
    return status;
}

int command_lines_on(char **argv)
{
    return run_switch(argv, true);
}

int command_lines_off(char **argv)
{
    return run_switch(argv, false);
}
