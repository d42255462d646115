#include "lib/anomaly/episode.h"

#define MARGINAL_SHARE 0.2 /* of the worst rank's loss */
#define SURE_CELLS 3
#define SURE_SLICES 0.75 /* lost in one cell */
#define FAIR_SLICES 0.3  /* lost in two */
#define CLEAR_SCORE 12   /* from which one cell counts as two */
#define AFTERMATH_CELLS 10

struct episode *episode_create(int64_t start_ns, bool is_aftermath)
{
    struct episode *episode = g_new(struct episode, 1);
    *episode = (struct episode){
        .event = {start_ns, .is_open = true},
        .index = NO_INDEX,
        .losses = g_array_new(FALSE, FALSE, sizeof(struct loss)),
        .by_row = g_hash_table_new(NULL, NULL),
        .is_aftermath = is_aftermath,
    };
    for (size_t i = 0; i < EPISODE_PATHS; i++)
        episode->paths[i].path = NO_INDEX;
    return episode;
}

void episode_destroy(void *episode)
{
    g_array_unref(((struct episode *)episode)->losses);
    g_hash_table_unref(((struct episode *)episode)->by_row);
    g_free(episode);
}

guint episode_join(struct episode *episode, uint32_t row, int64_t start_ns)
{
    void *key = GUINT_TO_POINTER(row);
    if (!g_hash_table_contains(episode->by_row, key)) {
        episode->joined_ns = start_ns;
        g_array_append_val(episode->losses, ((struct loss){.row = row}));
        g_hash_table_insert(episode->by_row, key, GUINT_TO_POINTER(episode->losses->len));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(episode->by_row, key)) - 1;
}

void episode_add(struct episode *episode, guint loss, const struct score_cell *cell)
{
    struct loss *sum = episode_loss(episode, loss);
    sum->cells++;
    sum->lost_s += cell->lost_s;
    sum->usual_s += cell->usual_s;
    sum->scores += cell->score;
    if (sum->lost_s > episode_loss(episode, episode->worst)->lost_s)
        episode->worst = loss;
    episode->causes_s[cell->cause] += cell->lost_s + 1e-9;
    for (size_t i = 0; i < CELL_PATHS; i++)
        path_shares_add(episode->paths, EPISODE_PATHS, cell->paths[i]);
    episode->event.score = MAX(episode->event.score, cell->score);
    episode->event.waiting = MAX(episode->event.waiting, cell->waiting);
    episode->event.is_lasting |= cell->is_lasting;
}

enum anomaly_cause episode_cause(const struct episode *episode)
{
    enum anomaly_cause most = CAUSE_UNKNOWN;
    for (int cause = 1; cause < CAUSE_COUNT; cause++)
        if (episode->causes_s[cause] > episode->causes_s[most])
            most = (enum anomaly_cause)cause;
    return most;
}

/* A cell has the score of a window around it, whose later slices may yet turn out to be a new
 * phase. So one or two cells must have lost enough themselves. */
static bool is_sure(const struct episode *episode, int64_t slice_ns)
{
    const struct loss *worst = episode_loss(episode, episode->worst);
    if (episode->is_aftermath)
        return !episode->is_void && worst->cells >= AFTERMATH_CELLS;
    const bool is_lone = worst->cells == 1 && episode->event.score < CLEAR_SCORE;
    return worst->cells >= SURE_CELLS ||
           worst->lost_s * 1e9 >= (is_lone ? SURE_SLICES : FAIR_SLICES) * (double)slice_ns;
}

static GArray *list_rows(const struct episode *episode)
{
    const struct loss *worst = episode_loss(episode, episode->worst);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(rows, worst->row);
    for (guint i = 0; i < episode->losses->len; i++)
        if (i != episode->worst &&
            episode_loss(episode, i)->lost_s >= MARGINAL_SHARE * worst->lost_s)
            g_array_append_val(rows, episode_loss(episode, i)->row);
    return rows;
}

static void describe(struct episode *episode)
{
    struct anomaly *event = &episode->event;
    event->rows = list_rows(episode);
    event->lost_s = episode_loss(episode, episode->worst)->lost_s;
    event->usual_s = episode_loss(episode, episode->worst)->usual_s;
    event->path = episode->paths[0].path;
    event->cause = episode_cause(episode);
}

void episode_sum_up(struct episode *episode, struct anomaly_log *log, int64_t end_ns,
                    int64_t now_ns)
{
    episode->has_grown = false;
    episode->alive_ns = episode->event.end_ns = end_ns;
    if (episode->index != NO_INDEX) {
        g_array_unref(anomaly_at(log, episode->index)->rows);
    } else if (is_sure(episode, log->slice_ns)) {
        episode->event.detected_ns = now_ns;
        episode->index = log->events->len;
        g_array_append_val(log->events, episode->event);
    } else {
        return;
    }
    describe(episode);
    episode->event.revision = ++log->revision;
    *anomaly_at(log, episode->index) = episode->event;
}

void episode_find_again(struct episode *episode, const struct anomaly_log *log)
{
    for (guint i = 0; episode->index != NO_INDEX && i < log->events->len; i++)
        if (anomaly_at(log, i)->rows == episode->event.rows)
            episode->index = i;
}
