/* perfctl trace start and stop. */
#include <poll.h>
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/order.h"
#include "cli/trace/trace.h"
#include "cli/trace/trace_archive.h"
#include "lib/base/text.h"
#include "lib/base/units.h"
#include "lib/trace/anchor.h"

#define JOB_POLL_S 0.5

#define ABOUT_JOB                                                                                  \
    "Returns when every rank has done so, or names those that have not and fails.\n"               \
    "JOB is a job id or its experiment directory; left out, your latest job.\n"

static const struct usage start_usage = {
    .operands = "[JOB]",
    .about = "Begin to keep every event of a running job. traces.otf2 is written after --for, at\n"
             "perfctl trace stop, and at the job's end.\n" ABOUT_JOB,
    .examples = "  perfctl trace start 42 --for 2s --ranks 0-3\n"
                "  perfctl trace start --for 2s -o window    wait, and write window/traces.otf2\n"
                "  perfctl trace start --last 10s            a flight recorder\n",
    .max_operands = 1,
    .has_formats = true,
};

static const struct usage stop_usage = {
    .operands = "[JOB]",
    .about = "Stop tracing, and write all that was traced so far to traces.otf2 in the experiment\n"
             "directory.\n" ABOUT_JOB,
    .examples = "  perfctl trace stop 42\n",
    .max_operands = 1,
    .has_formats = true,
};

/* The options as they were typed. */
struct words {
    char *ranks, *duration, *last, *output, *timeout;
    gboolean job_waits;
};

static void print_text(FILE *out, const json_t *result)
{
    const json_t *first = json_array_get(json_object_get(result, "outcomes"), 0);
    g_autoptr(GString) line = g_string_new(flag_at(result, "on") ? "on" : "off");
    if (first && !text_is(first, "outcome", "applied"))
        return;
    g_string_append_printf(line, " for %s",
                           text_or(first, "ranks_text", "processes as they start"));
    if (number_at(result, "last_s") > 0)
        g_string_append_printf(line, ", keeping the last %s",
                               format_seconds(number_at(result, "last_s")).text);
    if (number_at(result, "for_s") > 0)
        g_string_append_printf(line, ", and ends after %s",
                               format_seconds(number_at(result, "for_s")).text);
    output_line(out, "job %s: tracing is %s", text_or(result, "id", "-"), line->str);
}

static json_t *ask_job(struct source *source)
{
    json_auto_t *summary = source_analyse(source, "summary", NULL, &(struct error){0});
    return json_incref(json_object_get(summary, "job"));
}

static void await_window(struct source *source, double stop_time)
{
    for (double left_s; (left_s = stop_time - (double)g_get_real_time() / 1e6) > 0;) {
        poll(NULL, 0, (int)(MIN(left_s, JOB_POLL_S) * 1000) + 1);
        json_auto_t *job = ask_job(source);
        if (job && !text_is(job, "state", "running"))
            return;
    }
}

/* The anchor that the daemon will write after a window; NULL where it cannot. */
static char *promised_anchor(struct source *source)
{
    json_auto_t *job = ask_job(source);
    const char *directory = text_at(job, "directory");
    return directory ? g_build_filename(directory, OTF2_ANCHOR_FILE, NULL) : NULL;
}

/* Adds "archive" and "written" to the result. */
static bool see_to_archive(struct source *source, json_t *result, struct archive_place place)
{
    struct error err;
    const bool has_end = number_at(result, "stop_time") > 0;
    g_autofree char *anchor = has_end && !place.output ? promised_anchor(source) : NULL;
    const bool is_ours = !anchor && (has_end || !flag_at(result, "on"));
    if (is_ours) {
        await_window(source, number_at(result, "stop_time"));
        anchor = trace_archive_write(source, text_or(result, "id", "-"), place, &err);
    }
    json_object_set_new(result, "archive", text_json(anchor));
    json_object_set_new(result, "written", json_boolean(is_ours && anchor));
    if (!is_ours || anchor)
        return true;
    say("%s",
        err.code == ERROR_NOT_FOUND ? "no event was traced, so there is no archive" : err.message);
    return err.code == ERROR_NOT_FOUND;
}

static int send_switch(const struct order *order, struct archive_place place,
                       enum output_format format)
{
    struct error err;
    struct source *source = trace_archive_check(place, &err) ? source_open(order->job, &err) : NULL;
    json_auto_t *result = source ? order_ask(order, source, &err) : NULL;
    if (result && format == OUTPUT_TEXT)
        order_print(order, result, stdout, format);
    order_say_pending(result, "the switch");
    const bool is_archived = result && see_to_archive(source, result, place);
    source_close(source);
    if (!result)
        return fail(&err);
    if (format != OUTPUT_TEXT)
        order_print(order, result, stdout, format);
    else if (text_at(result, "archive"))
        output_line(stdout, "job %s: %s %s", text_or(result, "id", "-"),
                    flag_at(result, "written") ? "wrote" : "the archive will then be written to",
                    text_at(result, "archive"));
    return is_archived && flag_at(result, "complete") ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool put_time(json_t *body, const char *key, const char *option, const char *text)
{
    double seconds;
    if (!arguments_time(option, text, &seconds))
        return false;
    if (text)
        json_object_set_new(body, key, json_real(seconds));
    return true;
}

static int act(const struct words *words, const struct arguments *arguments, bool is_on)
{
    json_auto_t *body = json_pack("{so}", "ranks", text_json(words->ranks));
    struct order order = {
        .job = arguments->operands[0],
        .request = is_on ? "trace.start" : "trace.stop",
        .body = body,
        .print_text = print_text,
    };
    if (words->job_waits)
        json_object_set_new(body, "wait", json_true());
    if (is_on && words->output && !words->duration) {
        say("-o needs --for; without it, give -o to perfctl trace stop or dump");
        return EXIT_USAGE;
    }
    if (!put_time(body, "for_s", "for", words->duration) ||
        !put_time(body, "last_s", "last", words->last) ||
        !order_read_timeout(words->timeout, &order.timeout_s))
        return EXIT_USAGE;
    return send_switch(&order, (struct archive_place){.output = words->output}, arguments->format);
}

static int command_trace_switch(char **argv, bool is_on)
{
    enum {
        START_ONLY = 3
    };
    struct words words = {0};
    const GOptionEntry entries[] = {
        {"for", 0, 0, G_OPTION_ARG_FILENAME, &words.duration, "stop after this time, such as 2s",
         "TIME"},
        {"last", 0, 0, G_OPTION_ARG_FILENAME, &words.last, "keep only the latest TIME", "TIME"},
        {"trace-wait", 0, 0, G_OPTION_ARG_NONE, &words.job_waits,
         "let the job wait for a slow disk, rather than drop events", NULL},
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME, &words.ranks, "only these ranks, such as 0-3,8",
         "LIST"},
        TRACE_OUTPUT_ENTRY(&words.output),
        ORDER_TIMEOUT_ENTRY(&words.timeout),
        {0},
    };
    struct arguments arguments;
    const bool is_parsed = arguments_parse(&arguments, is_on ? &start_usage : &stop_usage,
                                           entries + (is_on ? 0 : START_ONLY), argv);
    const int status = is_parsed ? act(&words, &arguments, is_on) : EXIT_USAGE;
    arguments_clear(&arguments);
    char *texts[] = {words.ranks, words.duration, words.last, words.output, words.timeout};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    return status;
}

int command_trace_start(char **argv)
{
    return command_trace_switch(argv, true);
}

int command_trace_stop(char **argv)
{
    return command_trace_switch(argv, false);
}
