#include "lib/analysis/compare/diff.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/compare/diff_text.h"
#include "cli/compare/digest.h"
#include "cli/compare/earlier.h"

#define TEXT_TOP 10

/* Apart from EXIT_FAILURE, so that a script can tell a slow run from a missing one. */
#define EXIT_GATE_FAILED 3

static const struct usage usage = {
    .operands = "A... B",
    .about = "Show what changed from run A to run B, and why. Each is a job id, an experiment\n"
             "directory or another tool's file. Of several A the latest is shown, and all count\n"
             "for --fail-above. With --against, name only B; left out, it is your latest job.\n",
    .examples =
        "  perfctl diff before after                     two experiment directories\n"
        "  perfctl diff --against previous               your latest job and the one before\n"
        "  perfctl diff base/* new --fail-above 10%      a gate for CI\n",
    .max_operands = G_MAXUINT,
    .has_formats = true,
    .has_time_unit = true,
};

struct options {
    char *against, *fail_above, *top;
};

struct request {
    char **earlier;   /* NULL for the previous runs */
    const char *b;    /* NULL for the latest job */
    double threshold; /* NAN for no gate */
    guint64 top;      /* 0 for all */
};

static bool read_threshold(const char *text, double *threshold)
{
    *threshold = NAN;
    if (!text)
        return true;
    char *end;
    const double percent = g_ascii_strtod(text, &end);
    g_autofree char *rest = g_strstrip(g_strdup(end));
    const bool has_sign = g_str_equal(rest, "%");
    if (end == text || !(percent >= 0 && isfinite(percent)) || (*rest && !has_sign))
        say("--fail-above takes a percentage such as 10%% or 2.5%%, not \"%s\"", text);
    else if (!has_sign && percent > 0 && percent < 1)
        say("--fail-above %s could mean %g%% or %g%%; write one of those", text, percent,
            100 * percent);
    else
        *threshold = percent / 100;
    return !isnan(*threshold);
}

static bool read_runs(struct request *request, char *against, char **operands)
{
    const guint count = g_strv_length(operands);
    if (against ? count > 1 : count < 2) {
        say(against ? "with --against, name one run at most"
                    : "diff needs two runs, as in perfctl diff A B, or --against previous");
        return false;
    }
    request->b = count ? operands[count - 1] : NULL;
    if (against && g_ascii_strcasecmp(against, "previous") == 0)
        return true;
    request->earlier = g_new0(char *, count + 2);
    for (guint i = 0; i < (against ? 1 : count - 1); i++)
        request->earlier[i] = against ? against : operands[i];
    return true;
}

static json_t *judge(const struct earlier *earlier, json_t *b, double threshold, struct error *err)
{
    if (!isnan(threshold) && digests_are_one_run(earlier->a, b))
        say("warning: A and B are one run, so --fail-above cannot find it slower");
    json_auto_t *gate =
        isnan(threshold) ? json_null() : diff_gate(earlier->runs, b, threshold, err);
    json_t *result = gate ? diff_of(earlier->a, b, err) : NULL;
    if (result)
        json_object_set(result, "gate", gate);
    return result;
}

static json_t *compare(const struct request *request, double time_unit_s, struct error *err)
{
    json_auto_t *b = digest_fetch(request->b, time_unit_s, err);
    if (!b)
        return NULL;
    struct earlier earlier;
    const bool has_any = request->earlier
                             ? earlier_named(&earlier, request->earlier, b, time_unit_s, err)
                             : earlier_previous(&earlier, b, err);
    json_t *result = has_any ? judge(&earlier, b, request->threshold, err) : NULL;
    earlier_clear(&earlier);
    return result;
}

static int show(const struct request *request, const struct arguments *arguments)
{
    struct error err;
    json_auto_t *result = compare(request, arguments->time_unit_s, &err);
    if (!result)
        return fail(&err);
    if (arguments->format == OUTPUT_TEXT) {
        diff_print_text(result, request->top);
    } else {
        rows_keep(json_object_get(result, "regions"), request->top);
        (arguments->format == OUTPUT_CSV ? diff_print_csv : output_json)(result);
    }
    const json_t *gate = json_object_get(result, "gate");
    if (arguments->format != OUTPUT_TEXT)
        diff_print_gate(stderr, "perfctl: ", result);
    return json_is_null(gate) || flag_at(gate, "passed") ? EXIT_SUCCESS : EXIT_GATE_FAILED;
}

static int run(const struct options *options, const struct arguments *arguments)
{
    struct request request = {.top = arguments->format == OUTPUT_TEXT ? TEXT_TOP : 0};
    const bool is_valid = arguments_limit("top", options->top, &request.top) &&
                          read_threshold(options->fail_above, &request.threshold) &&
                          read_runs(&request, options->against, arguments->operands);
    const int status = is_valid ? show(&request, arguments) : EXIT_USAGE;
    g_free(request.earlier);
    return status;
}

int command_diff(int argc G_GNUC_UNUSED, char **argv)
{
    struct options options = {0};
    const GOptionEntry entries[] = {
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &options.against,
         "a run, or previous: the last of B's command that finished", "A"},
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &options.fail_above,
         "exit with 3 if B is this much slower, and outside the spread", "PERCENT"},
        {"top", 0, 0, G_OPTION_ARG_FILENAME, &options.top,
         "only the N regions that changed most; 0 for all", "N"},
        {0},
    };
    struct arguments arguments;
    const int status =
        arguments_parse(&arguments, &usage, entries, argv) ? run(&options, &arguments) : EXIT_USAGE;
    arguments_clear(&arguments);
    g_free(options.against);
    g_free(options.fail_above);
    g_free(options.top);
    return status;
}
