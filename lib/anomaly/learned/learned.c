/* The model speaks only of what lasts: a slice is abnormal if the window before it is, the one
 * after it, and a third next to those. What is shorter is the comparer's to find. */
#include "lib/anomaly/learned/learned.h"

#include <math.h>

#include "lib/anomaly/learned/verdict.h"

#define BLOCKS_KEPT (3 * WINDOW_BLOCKS + 2)

/* A graph that the comparer has yet to judge, or has. */
struct held {
    const struct graph *graph; /* or NULL; the detector keeps it for longer */
    struct finding *findings;
    int64_t block;
};

struct learned {
    struct scorer scorer;
    struct scorer *comparer;
    const struct model *model;
    struct model_fit *fit;
    struct window *window;
    GQueue held;
    GArray *verdicts[BLOCKS_KEPT]; /* a ring, of the windows that end with each block */
    struct job_verdict jobs[BLOCKS_KEPT];
    int64_t blocks;       /* that have ended */
    bool fits;            /* so far */
    unsigned calm_blocks; /* in a row, in which the network was as usual */
};

static void end_block(struct learned *self)
{
    struct frame *frame = window_frame(self->window);
    GArray *verdicts = self->verdicts[self->blocks % BLOCKS_KEPT];
    g_array_set_size(verdicts, frame->count);
    struct job_verdict job = verdict_of_frame(self->model, frame, (struct verdict *)verdicts->data);
    self->fit->ranks = frame->ranks;
    self->fit->windows += !isnan(job.slowness);
    self->fit->familiar_windows += job.is_familiar;
    self->fit->scaled_windows += job.is_familiar && job.is_scaled;
    self->fit->overlap = window_overlap(self->window);
    self->fits = model_fits(self->model, self->fit, &(struct error){0});
    /* A network that has been fast is left to the comparer, which can tell the link. */
    if (self->calm_blocks >= WINDOW_BLOCKS)
        job.wait_score = 0;
    else if (!isnan(job.wait_score))
        self->calm_blocks = job.wait_score < SCORE_NOTABLE ? self->calm_blocks + 1 : 0;
    self->jobs[self->blocks++ % BLOCKS_KEPT] = job;
    frame_destroy(frame);
}

static const struct verdict *verdict_at(const struct learned *self, int64_t block, uint32_t node)
{
    static const struct verdict none = {.rank_score = NAN, .job_score = NAN, .score = NAN};
    if (block < 0 || block >= self->blocks || block < self->blocks - BLOCKS_KEPT)
        return &none;
    const GArray *verdicts = self->verdicts[block % BLOCKS_KEPT];
    return node < verdicts->len ? &g_array_index(verdicts, struct verdict, node) : &none;
}

/* Of four windows in a row. One that is unknown, as at either end of the run, is passed over. */
static float lasting(const float *scores)
{
    int known = 0;
    for (int i = 0; i < 4; i++)
        known += !isnan(scores[i]);
    const float near = fminf(scores[1], scores[2]);
    return known < 2 || isnan(near) ? NAN : fminf(near, fmaxf(scores[0], scores[3]));
}

static float lasting_score(const struct learned *self, int64_t block, uint32_t node)
{
    float of_rank[4], of_job[4];
    for (int64_t i = 0; i < 4; i++) {
        const struct verdict *verdict = verdict_at(self, block + (i - 1) * WINDOW_BLOCKS, node);
        of_rank[i] = verdict->rank_score;
        of_job[i] = verdict->job_score;
    }
    return fmaxf(lasting(of_rank), lasting(of_job));
}

static float lasting_wait_score(const struct learned *self, int64_t block)
{
    float scores[4];
    for (int64_t i = 0; i < 4; i++) {
        const int64_t at = block + (i - 1) * WINDOW_BLOCKS;
        const bool is_kept = at >= 0 && at < self->blocks && at >= self->blocks - BLOCKS_KEPT;
        scores[i] = is_kept ? self->jobs[at % BLOCKS_KEPT].wait_score : NAN;
    }
    return lasting(scores);
}

static const struct verdict *nearest_verdict(const struct learned *self, int64_t block,
                                             uint32_t node)
{
    const struct verdict *around = verdict_at(self, block + WINDOW_BLOCKS / 2, node);
    const struct verdict *before = verdict_at(self, block, node);
    if (around->score >= SCORE_NOTABLE)
        return around;
    return before->score >= SCORE_NOTABLE ? before : verdict_at(self, block + WINDOW_BLOCKS, node);
}

static enum anomaly_cause cause_of(const struct graph_node *node, const struct excess *excess)
{
    for (uint32_t i = 0; i < node->call_count; i++)
        if (node->calls[i].path->id == excess->paths[0].path &&
            call_role_of(node->calls[i].path->region) == ROLE_IO)
            return CAUSE_IO;
    return node->usage.run_queue_s > excess->lost_s / 2 ? CAUSE_CPU : CAUSE_WORK;
}

static void describe(struct learned *self, const struct graph_node *node,
                     const struct verdict *verdict, struct finding *finding)
{
    const float taken_s = window_judged_s(self->window, node);
    finding->own.lost_s = taken_s * verdict->lost_share;
    finding->own.usual_s = taken_s - finding->own.lost_s;
    for (size_t i = 0; i < CELL_PATHS; i++) {
        const struct path_share share = verdict->paths[i];
        finding->own.paths[i] = (struct path_share){
            share.path == NO_INDEX ? NO_INDEX : window_path_id(self->window, share.path),
            share.seconds * finding->own.lost_s};
    }
    finding->is_lasting = false;
    finding->cause = cause_of(node, &finding->own);
}

static bool is_wait(const struct graph_call *call)
{
    const struct region *region = call->path->region;
    return role_waits(call_role_of(region)) && !g_str_has_prefix(region->name, "MPI_Init") &&
           !g_str_has_prefix(region->name, "MPI_Finalize");
}

/* A rank that has no CPU cannot finish its calls either. */
static void describe_waiting(const struct learned *self, const struct graph_node *node, float score,
                             struct finding *finding)
{
    struct excess own = finding_blank().own;
    float waited_s = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        if (!is_wait(call))
            continue;
        path_shares_add(own.paths, CELL_PATHS, (struct path_share){call->path->id, call->seconds});
        waited_s += call->seconds;
    }
    if (waited_s <= 0)
        return;
    const float excess = score / SCORE_ABNORMAL * self->model->wait_margin;
    own.score = score;
    own.lost_s = fminf(node->covered_s * (1 - expf(-excess)), waited_s);
    own.usual_s = node->covered_s - own.lost_s;
    finding->own = own;
    finding->is_lasting = false;
    finding->cause = node->usage.run_queue_s > own.lost_s / 2 ? CAUSE_CPU : CAUSE_NETWORK;
}

/* The comparer knows a sudden slowdown better, so what it finds stands. */
static void raise_finding(struct learned *self, const struct held *held, uint32_t index,
                          struct finding *finding)
{
    const struct graph_node *node = &held->graph->nodes[index];
    const bool is_judged = self->fits && node_has_figures(node);
    const float score = is_judged ? lasting_score(self, held->block, index) : NAN;
    self->fit->cells += node->state != NODE_ABSENT;
    self->fit->judged_cells += !isnan(score);
    if (score >= SCORE_NOTABLE && !(finding->own.score >= MIN(score, SCORE_ABNORMAL)))
        describe(self, node, nearest_verdict(self, held->block, index), finding);
    finding->own.score = fmaxf(finding->own.score, score);
    const float waiting = is_judged ? lasting_wait_score(self, held->block) : NAN;
    if (waiting >= SCORE_NOTABLE && !(finding->own.score >= MIN(waiting, SCORE_ABNORMAL)))
        describe_waiting(self, node, waiting, finding);
}

static void compare(struct learned *self, const struct graph *graph)
{
    const guint length = self->held.length, delay = self->comparer->delay;
    struct held *due = length > delay ? g_queue_peek_nth(&self->held, length - 1 - delay) : NULL;
    const struct graph *judged = due ? due->graph : NULL;
    if (judged) {
        due->findings = g_new(struct finding, judged->node_count);
        for (uint32_t i = 0; i < judged->node_count; i++)
            due->findings[i] = finding_blank();
    }
    self->comparer->take(self->comparer, graph, judged, judged ? due->findings : NULL);
}

static void destroy_held(void *held)
{
    g_free(((struct held *)held)->findings);
    g_free(held);
}

static void take(struct scorer *scorer, const struct graph *graph, const struct graph *judged,
                 struct finding *findings)
{
    struct learned *self = (struct learned *)scorer;
    const struct held latest = {graph, NULL, self->blocks};
    g_queue_push_tail(&self->held, g_memdup2(&latest, sizeof latest));
    compare(self, graph);
    if (graph && window_take(self->window, graph))
        end_block(self);
    if (self->held.length <= scorer->delay)
        return;
    struct held *held = g_queue_pop_head(&self->held);
    for (uint32_t i = 0; judged && i < judged->node_count; i++) {
        findings[i] = held->findings[i];
        raise_finding(self, held, i, &findings[i]);
    }
    destroy_held(held);
}

static void destroy(struct scorer *scorer)
{
    struct learned *self = (struct learned *)scorer;
    self->fit->overlap = window_overlap(self->window);
    g_queue_clear_full(&self->held, destroy_held);
    for (size_t i = 0; i < BLOCKS_KEPT; i++)
        g_array_unref(self->verdicts[i]);
    window_destroy(self->window);
    self->comparer->destroy(self->comparer);
    g_free(self);
}

unsigned learned_delay(const struct model *model)
{
    return (2 * WINDOW_BLOCKS + 1) * model->block_slices;
}

struct scorer *learned_create(const struct model *model, struct model_fit *fit)
{
    struct scorer *comparer = comparer_create();
    const unsigned delay = MAX(learned_delay(model), comparer->delay);
    struct learned *self = g_new(struct learned, 1);
    *self = (struct learned){
        {delay, take, destroy}, comparer, model, fit, .window = window_create(model)};
    *fit = (struct model_fit){0};
    for (size_t i = 0; i < BLOCKS_KEPT; i++)
        self->verdicts[i] = g_array_new(FALSE, FALSE, sizeof(struct verdict));
    return &self->scorer;
}
