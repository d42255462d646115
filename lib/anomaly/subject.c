#include "lib/anomaly/subject.h"

#include <math.h>

#include "lib/anomaly/cause.h"
#include "lib/anomaly/excuses.h"
#include "lib/anomaly/measures.h"

#define STOPPED_SCORE 50
/* With few calls in a slice a new mix may never be sure, while the costs have changed with it. */
#define DOUBTED_SLICES_MAX 12
/* Waits build up between reductions. If only the lower ones taught, the rest would stay abnormal.
 */
#define UNLEARNT_WAIT_SCORE 7.5f
#define USAGE_MEMORY 64
#define IO_BURST_BYTES 65536
/* A slowdown counts as usual after five times as long as the calm before it, within these. */
#define LASTING_SLICES_MIN 100
#define LASTING_SLICES_MAX 600

void subject_init(struct subject *subject, uint32_t generation)
{
    *subject = (struct subject){generation, mix_create(), .pace = pace_create()};
    for (int i = 0; i < MEASURE_COUNT; i++)
        series_init(&subject->series[i]);
}

void subject_clear(struct subject *subject)
{
    mix_destroy(subject->mix);
    pace_destroy(subject->pace);
}

void subject_take(struct subject *subject, const struct graph_node *node, bool follows)
{
    struct moment *now = &subject->moments[MOMENT_NOW];
    memmove(subject->moments, subject->moments + 1, MOMENT_NOW * sizeof *now);
    pace_take(subject->pace, node, follows, &now->pace);
    now->mix = node_has_figures(node) ? mix_take(subject->mix, node) : MIX_SAME;
    now->is_held_up = false;
    now->has_io_burst =
        node_has_figures(node) && usual_is_known(&subject->io_bytes) &&
        node->usage.io_bytes > 4 * subject->io_bytes.level * node->covered_s + IO_BURST_BYTES;
    series_push(&subject->series[BY_PAST], now->pace.is_judged ? now->pace.lost_s : NAN);
    series_push(&subject->series[BY_WAITS], now->pace.is_judged ? now->pace.wait_lost_s : NAN);
    series_push(&subject->series[BY_PEERS], NAN);
    if (now->pace.is_judged)
        subject->series[BY_PAST].is_spiky = subject->series[BY_PEERS].is_spiky =
            now->pace.works_between;
    subject->series[BY_PAST].is_exact = !subject->series[BY_PAST].is_spiky;
    series_push(&subject->series[BY_RUN_QUEUE], NAN);
}

static void forget(struct subject *subject, int first, int last)
{
    for (int i = first; i <= last; i++)
        subject->series[BY_PAST].lost_s[i] = subject->series[BY_PEERS].lost_s[i] =
            subject->series[BY_WAITS].lost_s[i] = NAN;
}

void subject_restart(struct subject *subject)
{
    mix_restart(subject->mix);
    pace_restart(subject->pace);
    forget(subject, 0, MOMENT_NOW);
    series_restart(&subject->series[BY_WAITS]);
    if (subject->series[BY_PAST].is_spiky) { /* its noise is mostly that of the mix of code */
        series_restart(&subject->series[BY_PAST]);
        series_restart(&subject->series[BY_PEERS]);
    }
    subject->calm_slices = subject->odd_slices = subject->waiting_slices = subject->doubted_slices =
        0;
}

float beyond_usual(const struct usual *usual, float amount, const struct graph_node *node)
{
    return usual_is_known(usual) && node_has_figures(node) ? amount - usual->level * node->covered_s
                                                           : NAN;
}

static void learn_usage(struct usual *usual, float amount, float seconds, float least_step)
{
    if (!isnan(amount) && seconds > 0)
        usual_learn(usual, amount / seconds, least_step, USAGE_MEMORY);
}

static void learn(struct subject *subject, const struct graph_node *node, float slice_s,
                  const struct finding *finding, bool is_excused)
{
    const bool is_calm = node->state == NODE_EXACT && !(finding->own.score >= SCORE_ABNORMAL);
    const bool waits_calmly = is_calm && !(finding->waiting.score >= UNLEARNT_WAIT_SCORE);
    pace_learn(subject->pace, is_calm && !is_excused, waits_calmly);
    for (int i = 0; i < MEASURE_COUNT; i++)
        series_learn(&subject->series[i], i == BY_WAITS ? waits_calmly : is_calm,
                     2 * measures_least_share(i) * slice_s);
    subject->calm_slices += is_calm;
    if (!waits_calmly)
        return;
    cpu_use_learn(&subject->cpu, node);
    learn_usage(&subject->sleeps, node->usage.sleeps, node->covered_s, 10);
    learn_usage(&subject->io_bytes, node->usage.io_bytes, node->covered_s, IO_BURST_BYTES);
}

static bool lasts(const struct subject *subject, uint32_t *slices, float score)
{
    *slices = score >= SCORE_ABNORMAL ? *slices + 1 : *slices - (*slices > 0);
    return *slices >
           CLAMP(5 * (uint64_t)subject->calm_slices, LASTING_SLICES_MIN, LASTING_SLICES_MAX);
}

/* A rank that is stuck in one call has no new costs to learn, and so stays abnormal. */
static void accept_what_lasts(struct subject *subject, struct finding *finding)
{
    const bool moves =
        subject->moments[SERIES_JUDGED].pace.usual_s > 0 || finding->cause == CAUSE_CPU;
    const bool is_slow = lasts(subject, &subject->odd_slices, finding->own.score);
    const bool waits = lasts(subject, &subject->waiting_slices, finding->waiting.score);
    if (!moves || (!is_slow && !waits))
        return;
    finding->is_lasting = true;
    subject_restart(subject);
    subject->cpu = (struct cpu_use){0};
    subject->sleeps = (struct usual){0};
    series_init(&subject->series[BY_RUN_QUEUE]);
}

void subject_judge(struct subject *subject, const struct graph_node *node, float slice_s,
                   const struct company *company, struct finding *finding)
{
    if (node->state == NODE_STOPPED) {
        finding->own.score = STOPPED_SCORE;
        finding->own.lost_s = slice_s;
        finding->cause = CAUSE_STOPPED;
    }
    if (!node_has_figures(node))
        return;
    const bool is_excused = excuses_apply(subject, slice_s, company);
    if (is_excused)
        forget(subject, SERIES_JUDGED, SERIES_JUDGED);
    measures_score(subject, slice_s, company, finding);
    if (finding->own.score >= SCORE_NOTABLE / 2 || finding->waiting.score >= SCORE_NOTABLE / 2) {
        pace_explain(subject->pace, finding);
        finding->cause = likely_cause(subject, node, finding);
    }
    learn(subject, node, slice_s, finding, is_excused);
    accept_what_lasts(subject, finding);
    if (subject->doubted_slices > DOUBTED_SLICES_MAX)
        subject_restart(subject);
}
