/* Whether a region's time changed with its work, or at the same work. */
#include "lib/analysis/compare/diff_parts.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/model/polls.h"

/* Work that differs by less is the same. */
#define WORK_TOLERANCE 0.02

/* Of a change in time: work is its cause from here on, and has no part in it below the rest. */
#define CAUSE_MIN 0.75

/* In standard deviations of the counts of samples. */
#define CHANCE_MAX 2

static const struct measure {
    const char *name;
    bool is_always_recorded; /* by perfd, so that a region without it has done none */
} measures[] = {
    {"calls", false},
    {WIRE_BYTES_SENT, true},
    {WIRE_BYTES_RECEIVED, true},
    {WIRE_COLLECTIVE_BYTES, true},
    {WIRE_ONE_SIDED_BYTES, true},
    {WIRE_BYTES_READ, true},
    {WIRE_BYTES_WRITTEN, true},
    {WIRE_FLOPS, false},
    {WIRE_WORK_BYTES, false},
    {"PAPI_TOT_INS", false},
    {"perf::INSTRUCTIONS", false},
    {"PAPI_FP_OPS", false},
    {"PAPI_DP_OPS", false},
    {"PAPI_SP_OPS", false},
};

struct side {
    const struct cell *cell;
    bool is_imported;
    double threads; /* that share the work */
};

/* The measure that best accounts for the change in time. */
struct finding {
    const char *measure; /* NULL if the work is unknown */
    double ratio;
    double by_work_s;
};

/* The longer a rank waits, the more of these calls it makes, or of instructions in any MPI call. */
static bool counts_waiting(const struct line *line, const struct measure *measure)
{
    if (!g_str_has_prefix(line->name, "MPI_"))
        return false;
    if (!g_str_equal(measure->name, "calls"))
        return !measure->is_always_recorded;
    return poll_kind_of(line->name) != POLL_NONE;
}

static const json_t *stated(const struct side *side, const struct measure *measure)
{
    return json_object_get(json_object_get(side->cell->row, "work"), measure->name);
}

static double amount_of(const struct side *side, const struct measure *measure)
{
    const json_t *amount = stated(side, measure);
    if (side->cell->rows != 1 || !json_object_get(side->cell->row, "work"))
        return NAN;
    if (!amount)
        return measure->is_always_recorded && !side->is_imported ? 0 : NAN;
    return json_is_number(amount) ? json_number_value(amount) : NAN;
}

static bool is_same(double ratio)
{
    return fabs(ratio - 1) < WORK_TOLERANCE;
}

/* What the other amount of work would have added at A's cost, within what was added. */
static double accounted_s(double ratio, double a_s, double b_s)
{
    const double expected_s = is_same(ratio) ? 0 : isinf(ratio) ? INFINITY : a_s * (ratio - 1);
    return CLAMP(expected_s, fmin(b_s - a_s, 0), fmax(b_s - a_s, 0));
}

static bool is_better(const struct finding *next, const struct finding *best, double time_ratio)
{
    if (!best->measure)
        return true;
    if (next->by_work_s != 0 && best->by_work_s != 0)
        return fabs(log(next->ratio / time_ratio)) < fabs(log(best->ratio / time_ratio));
    return next->by_work_s != 0 || (is_same(best->ratio) && !is_same(next->ratio));
}

static struct finding put_work(const struct line *line, const struct side *a, const struct side *b,
                               json_t *work)
{
    const double a_s = a->cell->time_s, b_s = b->cell->time_s;
    struct finding best = {NULL, NAN, NAN};
    for (const struct measure *at = measures; at < measures + G_N_ELEMENTS(measures); at++) {
        const double before = amount_of(a, at), after = amount_of(b, at);
        if ((!stated(a, at) && !stated(b, at)) || (isnan(before) && isnan(after)))
            continue;
        json_t *amounts = json_object();
        put_amount(amounts, "a", before);
        put_amount(amounts, "b", after);
        put(work, at->name, amounts);
        const double ratio = (after / b->threads) / (before / a->threads);
        const struct finding next = {at->name, ratio, accounted_s(ratio, a_s, b_s)};
        if (ratio >= 0 && !counts_waiting(line, at) && is_better(&next, &best, b_s / a_s))
            best = next;
    }
    return best;
}

static bool is_within_chance(const struct cell *a, const struct cell *b)
{
    const double samples = (double)(integer_at(a->row, "samples") + integer_at(b->row, "samples"));
    const double variance = (a->row ? a->time_s * a->time_s / number_at(a->row, "samples") : 0) +
                            (b->row ? b->time_s * b->time_s / number_at(b->row, "samples") : 0);
    return samples > 0 && fabs(b->time_s - a->time_s) <= CHANCE_MAX * sqrt(variance);
}

static const char *cause_of(const struct line *line, const struct finding *finding)
{
    const struct cell *a = &line->cells[0], *b = &line->cells[1];
    const double change_s = b->time_s - a->time_s, part = finding->by_work_s / change_s;
    if (g_str_equal(line->kind, "sample"))
        return is_within_chance(a, b) ? "chance" : NULL;
    if (g_str_equal(line->kind, "launch"))
        return NULL;
    if (g_str_equal(line->kind, "root") && b->row && !json_object_get(b->row, "work"))
        return "off_cpu"; /* what the samples leave of it */
    if (a->is_present != b->is_present)
        return b->is_present ? "new" : "gone";
    if (!finding->measure)
        return counts_waiting(line, &measures[0]) ? "polling" : NULL;
    if (change_s == 0)
        return NULL;
    if (part >= CAUSE_MIN)
        return change_s > 0 ? "more_work" : "less_work";
    return part > 1 - CAUSE_MIN ? "both" : change_s > 0 ? "slower" : "faster";
}

/* Between runs of different sizes, it is each thread's part of the work that takes its time. */
static struct side side_of(const struct cell *cell, const json_t *digest, const json_t *other)
{
    const bool is_alike = number_at(digest, "workers") == number_at(other, "workers") &&
                          number_at(digest, "ranks") == number_at(other, "ranks");
    return (struct side){cell, text_is(json_object_get(digest, "job"), "state", "imported"),
                         is_alike ? 1 : number_at(cell->row, "threads")};
}

void diff_put_cause(const struct line *line, const json_t *a, const json_t *b, json_t *region)
{
    const struct side before = side_of(&line->cells[0], a, b);
    const struct side after = side_of(&line->cells[1], b, a);
    json_t *work = json_object();
    const struct finding finding = put_work(line, &before, &after, work);
    put_text(region, "cause", cause_of(line, &finding));
    put_text(region, "work_change",
             !finding.measure         ? NULL
             : is_same(finding.ratio) ? "same"
             : finding.ratio > 1      ? "more"
                                      : "less");
    put_text(region, "measure", finding.measure);
    put_real(region, "work_ratio", finding.ratio);
    put_real(region, "by_work_s", finding.by_work_s);
    put(region, "work", work);
}
