#include "lib/anomaly/blame.h"

#include <math.h>

#include "lib/anomaly/links.h"

#define MUTE_SLICES 5 /* as in a finding's sums; one that has gone yields to one that is silent */
/* Of unusual code, such as a checkpoint, by which ranks leave it apart. */
#define UNEVEN_SHARE 0.1f
#define SUSPECT_SCORE 4.0f
#define SUSPECT_SIZE 0.18f

struct blame *blame_create(void)
{
    struct blame *blame = g_new0(struct blame, 1);
    blame->members = g_array_new(FALSE, TRUE, sizeof(struct member));
    return blame;
}

void blame_destroy(struct blame *blame)
{
    g_array_unref(blame->members);
    g_free(blame);
}

static float slice_s(const struct blame *blame)
{
    return (float)(blame->graph->end_ns - blame->graph->start_ns) / 1e9f;
}

static void offer(struct circle *circle, uint32_t index, float late_s, float behind_s)
{
    if (late_s > circle->latest_s) {
        circle->latest_s = late_s;
        circle->latest = index;
    }
    if (behind_s > circle->delay_s) {
        circle->delay_s = behind_s;
        circle->culprit = index;
    }
    if (behind_s > 0)
        circle->quiet_slices = 0;
}

/* A rank that says nothing may have lost all of that time, and so may one that has gone. */
static void find_late_ranks(struct blame *blame)
{
    for (uint32_t i = 0; i < blame->graph->node_count; i++) {
        const enum node_state state = blame->graph->nodes[i].state;
        struct member *member = member_at(blame, i);
        float late_s = blame->findings[i].around.late_s;
        member->has_waited |= blame->findings[i].waiting.lost_s != 0;
        const bool is_mute = !node_has_figures(&blame->graph->nodes[i]) &&
                             (state != NODE_ABSENT || member->has_waited);
        if (is_mute)
            late_s = MUTE_SLICES * slice_s(blame) * (state == NODE_ABSENT ? 0.99f : 1);
        if (blame->cells[i].score >= SCORE_ABNORMAL)
            member->behind_s = MAX(member->behind_s + blame->cells[i].lost_s, late_s);
        else
            member->behind_s = 0;
        if (state != NODE_ABSENT || is_mute) {
            offer(circle_of(blame, i), i, late_s, member->behind_s);
            offer(&blame->all, i, late_s, member->behind_s);
        }
    }
}

/* Others wait for any loss, so that shows only that it is no error of measurement. */
static bool is_suspect(const struct score_cell *cell)
{
    return cell->score >= SCORE_ABNORMAL ||
           (cell->score >= SUSPECT_SCORE && cell->lost_s >= SUSPECT_SIZE * cell->usual_s);
}

/* The waits of others confirm a rank that is suspect, and tell on one that is silent. */
static void blame_late_rank(const struct blame *blame, uint32_t index, const struct excess *waiting)
{
    struct score_cell *cell = &blame->cells[index];
    if (waiting->score < SCORE_ABNORMAL)
        return;
    cell->waiting++;
    if (blame->graph->nodes[index].state == NODE_GAP) {
        cell->lost_s = slice_s(blame);
        cell->cause = CAUSE_STOPPED;
    } else if (!is_suspect(cell) || cell->lost_s < 0.75f * waiting->lost_s) {
        return;
    }
    cell->score = fmaxf(cell->score, waiting->score);
}

static void trace_wait(struct blame *blame, uint32_t index)
{
    const struct finding *finding = &blame->findings[index];
    struct circle *own = circle_of(blame, index);
    struct circle *circle =
        finding->around.peer_s > 0.9f * finding->around.waited_s ? own : &blame->all;
    const float lead_s = circle->latest_s - finding->around.late_s;
    const float explained_s =
        MAX(MAX(lead_s, circle->delay_s), UNEVEN_SHARE * MAX(finding->around.late_s, 0));
    const float share =
        finding->around.waited_s > explained_s ? explained_s / finding->around.waited_s : 1;
    own->quiet_slices = blame->all.quiet_slices = 0;
    if (share > 0.5f) {
        const float sure_s = lead_s - blame->findings[circle->latest].around.unsure_s;
        if (sure_s > circle->delay_s && !own->has_link) {
            circle->delay_s = sure_s;
            circle->culprit = circle->latest;
        }
        blame_late_rank(blame, lead_s >= circle->delay_s / 2 ? circle->latest : circle->culprit,
                        &finding->waiting);
    } else {
        links_note_wait(blame, index, 1 - share);
    }
}

void blame_move(struct blame *blame, const struct graph *graph, const struct finding *findings,
                struct score_cell *cells)
{
    *blame = (struct blame){blame->members, blame->all, blame->spans_hosts, graph, findings, cells};
    circles_begin_slice(blame);
    find_late_ranks(blame);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        member_at(blame, i)->network_score = 0;
        member_at(blame, i)->is_link_end &= circle_of(blame, i)->has_link;
        if (findings[i].waiting.score >= SCORE_NOTABLE)
            trace_wait(blame, i);
    }
    links_blame(blame);
}
