#include "cli/compare/diff_text.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"

/* Of the difference: from here on, the run queue is named as a cause. */
#define CAUSE_SHARE_MIN 0.25

/* Of A's time: a smaller difference is not worth explaining. */
#define CHANGE_MIN 0.01

/* Unless all are asked for. */
#define CHANGES_IN_TOPIC 6
#define VALUE_LENGTH 60
#define DIGEST_LENGTH 12

static void print_run(const char *label, const json_t *run)
{
    const json_t *job = json_object_get(run, "job");
    g_autofree char *command = text_at(job, "command") ? phrase_command(job) : NULL;
    output_line(stdout, "%s  %s: %s, %s, %s%s%s", label, text_at(run, "source"),
                format_seconds(number_at(run, "wall_s")).text,
                format_plural(number_at(run, "ranks"), "rank").text, phrase_job_state(job).text,
                command ? ", " : "", command ? command : "");
}

static struct word percent_change(double fraction)
{
    return format_word("%s%s", fraction > 0 ? "+" : "", format_share(fraction).text);
}

static void print_headline(const json_t *result)
{
    const double change_s = number_at(result, "change_s");
    if (fabs(change_s) < 0.5e-9)
        puts("\nB took as long as A.\n");
    else
        printf("\nB is %s %s than A (%s).\n\n", format_seconds(fabs(change_s)).text,
               change_s > 0 ? "slower" : "faster",
               percent_change(number_at(result, "change")).text);
}

static void print_usage(const char *label, const json_t *usage)
{
    if (isnan(number_at(usage, "a_s")) && isnan(number_at(usage, "b_s")))
        printf("%s: unknown\n", label);
    else
        printf("%s: %s -> %s for the average thread\n", label,
               format_seconds(number_at(usage, "a_s")).text,
               format_seconds(number_at(usage, "b_s")).text);
}

static void print_causes(const json_t *result)
{
    const double by_work_s = number_at(result, "by_work_s");
    const double contention_s = number_at(result, "by_contention_s");
    const double share = contention_s / number_at(result, "change_s");
    printf("\nFrom more or less work, where that is counted: %s\n",
           isnan(by_work_s) ? "unknown" : format_change(by_work_s).text);
    print_usage("On a CPU", json_object_get(result, "cpu"));
    print_usage("Waiting for a CPU (run queue)", json_object_get(result, "run_queue"));
    if (share >= CAUSE_SHARE_MIN && fabs(number_at(result, "change")) >= CHANGE_MIN)
        printf("%s had to share its CPUs more, which cost it %s: %s of the difference.\n",
               contention_s > 0 ? "B" : "A", format_seconds(fabs(contention_s)).text,
               format_share(share).text);
}

static char *excerpt(const char *value, size_t departure)
{
    const glong first = MAX(g_utf8_strlen(value, (gssize)departure) - VALUE_LENGTH / 3, 0);
    const glong last = MIN(g_utf8_strlen(value, -1), first + VALUE_LENGTH);
    const char *start = g_utf8_offset_to_pointer(value, first);
    const char *end = g_utf8_offset_to_pointer(value, last);
    start = first ? phrase_cut(start, value + departure) : start;
    end = *end ? phrase_cut(end, value + departure) : end;
    return g_strdup_printf("%s%.*s%s%s", first ? "..." : "", (int)(end - start), start,
                           *end == ' ' ? " " : "", *end ? "..." : "");
}

/* A long value is shown from just before the place where it departs from the `other`. */
static char *value_phrase(const json_t *change, const char *side, const char *other_side,
                          bool is_whole)
{
    const char *value = text_at(change, side), *other = text_or(change, other_side, "");
    if (!value || !*value)
        return g_strdup(value ? "\"\"" : "(none)");
    if (!is_whole && strlen(value) >= 32 && !value[strspn(value, "0123456789abcdef")] &&
        strncmp(value, other, DIGEST_LENGTH) != 0)
        return g_strndup(value, DIGEST_LENGTH);
    if (is_whole || MAX(g_utf8_strlen(value, -1), g_utf8_strlen(other, -1)) <= VALUE_LENGTH)
        return g_strdup(value);
    size_t common = 0;
    while (value[common] && value[common] == other[common])
        common++;
    return excerpt(value, common);
}

static void print_changes(const json_t *changes, bool is_whole)
{
    size_t in_topic = 0, hidden = 0;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *topic = text_or(change, "topic", "");
        in_topic = i && text_is(json_array_get(changes, i - 1), "topic", topic) ? in_topic + 1 : 1;
        g_autofree char *a = value_phrase(change, "a", "b", is_whole);
        g_autofree char *b = value_phrase(change, "b", "a", is_whole);
        if (is_whole || in_topic <= CHANGES_IN_TOPIC)
            output_line(stdout, "  %-12s %s: %s -> %s", topic, text_at(change, "name"), a, b);
        else
            hidden++;
    }
    if (hidden)
        printf("  and %zu more; --top 0 shows all\n", hidden);
}

static void print_topics(const char *label, const json_t *topics)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(topics); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(topics, i)));
    if (text->len)
        output_line(stdout, "%s: %s", label, text->str);
}

void diff_print_gate(FILE *out, const char *prefix, const json_t *result)
{
    const json_t *gate = json_object_get(result, "gate"), *b = json_object_get(result, "b");
    if (!json_is_object(gate))
        return;
    if (text_is(gate, "verdict", "incomplete")) {
        output_line(out, "%sFAIL: B is no complete run: its state is %s", prefix,
                    phrase_job_state(json_object_get(b, "job")).text);
        return;
    }
    const double median_s = number_at(gate, "median_s"), threshold = number_at(gate, "threshold");
    const double spread_s = number_at(gate, "spread_s");
    output_line(
        out, "%s%s: B is %s against %s, %s. The limit is %s: +%g %%%s", prefix,
        flag_at(gate, "passed") ? "PASS" : "FAIL", percent_change(number_at(gate, "change")).text,
        isnan(spread_s)
            ? "the one earlier run"
            : format_word("the median of %lld earlier runs", integer_at(gate, "counted")).text,
        format_seconds(median_s).text, format_seconds(number_at(gate, "limit_s")).text,
        100 * threshold,
        isnan(spread_s)                   ? ", with no spread to allow for."
        : spread_s > threshold * median_s ? format_word(", widened to %s by their spread.",
                                                        percent_change(spread_s / median_s).text)
                                                .text
                                          : format_word(", which covers their spread of %s.",
                                                        format_share(spread_s / median_s).text)
                                                .text);
}

void diff_print_text(const json_t *result, size_t top)
{
    const json_t *changes = json_object_get(result, "changes");
    print_run("A", json_object_get(result, "a"));
    print_run("B", json_object_get(result, "b"));
    print_headline(result);
    diff_print_regions(result, top);
    print_causes(result);
    puts(json_array_size(changes) ? "\nChanged:" : "");
    print_changes(changes, top == 0);
    print_topics("Same", json_object_get(result, "same"));
    print_topics("Unknown", json_object_get(result, "unknown"));
    print_notes(stdout, "note: ", result);
    if (json_is_object(json_object_get(result, "gate")))
        putchar('\n');
    diff_print_gate(stdout, "", result);
}
