/* The part of the comparison that looks across ranks; subject.c judges each. */
#include <math.h>

#include "lib/anomaly/company.h"
#include "lib/anomaly/groups.h"
#include "lib/anomaly/pollers.h"

struct comparer {
    struct scorer scorer;
    GArray *subjects;
    int64_t end_ns; /* of the latest graph */
};

static struct subject *subject_at(const struct comparer *self, uint32_t index)
{
    return &g_array_index(self->subjects, struct subject, index);
}

static void clear_subject(void *subject)
{
    subject_clear(subject);
}

static void take_nodes(struct comparer *self, const struct graph *graph)
{
    static const struct graph_node absent = {.state = NODE_ABSENT};
    while (graph && self->subjects->len < graph->node_count) {
        g_array_set_size(self->subjects, self->subjects->len + 1);
        subject_init(subject_at(self, self->subjects->len - 1), 0);
    }
    for (uint32_t i = 0; i < self->subjects->len; i++) {
        struct subject *subject = subject_at(self, i);
        if (graph && graph->nodes[i].generation != subject->generation) {
            subject_clear(subject);
            subject_init(subject, graph->nodes[i].generation);
        }
        subject_take(subject, graph ? &graph->nodes[i] : &absent,
                     graph && graph->start_ns == self->end_ns);
    }
    self->end_ns = graph ? graph->end_ns : 0;
}

static bool stays_changed(const struct subject *subject)
{
    for (int i = SERIES_JUDGED; i <= MOMENT_NOW; i++)
        if (subject->moments[i].mix != MIX_CHANGED)
            return false;
    return true;
}

/* When most ranks change their mix, so does the job. One alone may only have been held up. */
static void follow_phases(struct comparer *self, const struct graph *graph)
{
    uint32_t present = 0, changed = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        present += node_has_figures(&graph->nodes[i]);
        changed += subject_at(self, i)->moments[MOMENT_NOW].mix == MIX_CHANGED;
    }
    for (uint32_t i = 0; changed && i < graph->node_count; i++)
        if (2 * changed >= present || stays_changed(subject_at(self, i)))
            subject_restart(subject_at(self, i));
}

/* What peers gain is held against a rank only as far as it loses time itself. */
static void compare_with_peers(struct comparer *self, struct grouped *items)
{
    for (uint32_t i = 0; i < self->subjects->len; i++) {
        const struct subject *subject = subject_at(self, i);
        const struct pace_slice *pace = &subject->moments[MOMENT_NOW].pace;
        const float lost_s = subject->series[BY_PAST].lost_s[MOMENT_NOW];
        items[i] =
            (struct grouped){pace->kind, .value = pace->usual_s > 0 ? lost_s / pace->usual_s : NAN};
    }
    groups_measure(items, self->subjects->len);
    for (uint32_t i = 0; i < self->subjects->len; i++) {
        struct subject *subject = subject_at(self, i);
        const float lost_s = subject->series[BY_PAST].lost_s[MOMENT_NOW];
        const float shared_s = items[i].median * subject->moments[MOMENT_NOW].pace.usual_s;
        const float most_s = subject->series[BY_PEERS].is_spiky ? lost_s : MAX(2 * lost_s, 0);
        if (items[i].count > 1 && !isnan(lost_s))
            subject->series[BY_PEERS].lost_s[MOMENT_NOW] = MIN(lost_s - shared_s, most_s);
    }
}

/* Ranks that spin in MPI queue behind each other. CPU has been taken from the job only as far as
 * its ranks on that host get less of it together. */
static void measure_run_queues(struct comparer *self, const struct graph *graph,
                               struct grouped *cpu)
{
    g_autofree struct grouped *queued = g_new(struct grouped, graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        const struct graph_node *node = &graph->nodes[i];
        const struct subject *subject = subject_at(self, i);
        cpu[i] = queued[i] = (struct grouped){.group = (uintptr_t)node->host};
        cpu[i].value = beyond_usual(&subject->cpu.running, node->usage.cpu_s, node);
        queued[i].value = beyond_usual(&subject->cpu.queued, node->usage.run_queue_s, node);
    }
    groups_measure(cpu, graph->node_count);
    groups_measure(queued, graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct subject *subject = subject_at(self, i);
        const float share = queued[i].sum > 0 ? CLAMP(-cpu[i].sum / queued[i].sum, 0, 1) : 0;
        float taken_s = queued[i].value > 0 ? share * queued[i].value : queued[i].value;
        if (graph->nodes[i].state == NODE_SPREAD &&
            -cpu[i].value > 0.7f * subject->cpu.running.level * graph->nodes[i].covered_s)
            taken_s = -cpu[i].value; /* its reporter did not run either */
        subject->series[BY_RUN_QUEUE].lost_s[MOMENT_NOW] =
            taken_s / MAX(subject->cpu.running.level, 1);
    }
}

/* Unlike the series, it has the slices that were excused. */
static float lost_around_s(const struct subject *subject)
{
    float sum_s = 0;
    for (int i = SERIES_JUDGED - 2; i <= SERIES_JUDGED + 2; i++)
        sum_s += subject->moments[i].pace.lost_s;
    return sum_s;
}

static void judge(struct comparer *self, const struct graph *judged, struct grouped *items,
                  struct finding *findings)
{
    struct company company = company_of(subject_at(self, 0), self->subjects->len, judged);
    for (uint32_t i = 0; i < judged->node_count; i++) {
        const struct subject *subject = subject_at(self, i);
        const struct pace_slice *pace = &subject->moments[SERIES_JUDGED].pace;
        items[i] =
            (struct grouped){pace->kind, .value = pace->is_judged ? lost_around_s(subject) : NAN};
    }
    groups_measure(items, judged->node_count);
    const float slice_s = (float)(judged->end_ns - judged->start_ns) / 1e9f;
    for (uint32_t i = 0; i < judged->node_count; i++) {
        company.shared_s = items[i].count ? items[i].median : 0;
        if (judged->nodes[i].generation == subject_at(self, i)->generation)
            subject_judge(subject_at(self, i), &judged->nodes[i], slice_s, &company, &findings[i]);
    }
}

static void take(struct scorer *scorer, const struct graph *graph, const struct graph *judged,
                 struct finding *findings)
{
    struct comparer *self = (struct comparer *)scorer;
    take_nodes(self, graph);
    g_autofree struct grouped *items = g_new(struct grouped, self->subjects->len);
    if (graph) {
        follow_phases(self, graph);
        measure_run_queues(self, graph, items);
        pollers_acquit(subject_at(self, 0), graph);
        compare_with_peers(self, items);
    }
    if (judged)
        judge(self, judged, items, findings);
}

static void destroy(struct scorer *scorer)
{
    g_array_unref(((struct comparer *)scorer)->subjects);
    g_free(scorer);
}

struct scorer *comparer_create(void)
{
    struct comparer *self = g_new(struct comparer, 1);
    *self = (struct comparer){{HINDSIGHT, take, destroy},
                              .subjects = g_array_new(FALSE, FALSE, sizeof(struct subject))};
    g_array_set_clear_func(self->subjects, clear_subject);
    return &self->scorer;
}
