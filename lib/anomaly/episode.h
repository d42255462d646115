/* An event while it grows. It enters the log only once enough speaks for it. */
#ifndef PERFD_ANOMALY_EPISODE_H
#define PERFD_ANOMALY_EPISODE_H

#include "lib/model/scores.h"

#define EPISODE_PATHS 8

/* Sums over one row's cells. */
struct loss {
    uint32_t row;
    uint32_t cells;
    double lost_s, usual_s, scores;
};

struct episode {
    struct anomaly event; /* as of episode_sum_up */
    guint index;          /* in the log, or NO_INDEX */
    GArray *losses;
    GHashTable *by_row; /* the index of each of those, plus 1 */
    guint worst;
    struct path_share paths[EPISODE_PATHS];
    double causes_s[CAUSE_COUNT];
    int64_t joined_ns; /* when the latest row did */
    int64_t alive_ns;  /* its end, or that of a graver one inside it */
    bool is_aftermath; /* the mild rest of a grave one */
    bool is_void;      /* it was none, since the grave one went on */
    bool has_grown;    /* to the end of the slice at hand */
};

struct episode *episode_create(int64_t start_ns, bool is_aftermath);
void episode_destroy(void *episode);

static inline struct loss *episode_loss(const struct episode *episode, guint index)
{
    return &g_array_index(episode->losses, struct loss, index);
}

/* Returns the index of the row's loss. */
guint episode_join(struct episode *episode, uint32_t row, int64_t start_ns);
void episode_add(struct episode *episode, guint loss, const struct score_cell *cell);

/* The one that has lost most so far. */
enum anomaly_cause episode_cause(const struct episode *episode);

/* After the cells of a slice. */
void episode_sum_up(struct episode *episode, struct anomaly_log *log, int64_t end_ns,
                    int64_t now_ns);

/* After events have been dropped from the log. */
void episode_find_again(struct episode *episode, const struct anomaly_log *log);

#endif
