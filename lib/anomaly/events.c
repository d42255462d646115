#include "lib/anomaly/events.h"

#include "lib/anomaly/episode.h"
#include "lib/anomaly/pruning.h"

#define PAUSE_SLICES 4    /* that an event outlasts */
#define ONSET_SLICES 3    /* within which other ranks can join it */
#define SETTLED_SLICES 10 /* after which it has a size of its own */
/* By these a cell differs from an event's mean one, if it has another reason. */
#define LOSS_FACTOR 3
#define SCORE_FACTOR 2
#define OTHER_CAUSE_FACTOR 1.5 /* of the loss, in place of both */
#define GRAVE_SLICES 0.4       /* that such a cell loses at least */

struct place {
    struct episode *episode; /* or NULL */
    guint loss;
};

/* A grave event does not hide in a mild one that is under way, nor take the length of one that
 * outlasts it. So a row can be in two. */
struct places {
    struct place inner, outer;
};

struct events {
    struct anomaly_log *log;
    GPtrArray *open; /* episodes */
    GArray *places;  /* by row */
};

struct events *events_create(struct anomaly_log *log)
{
    for (guint i = 0; i < log->events->len; i++) {
        if (anomaly_at(log, i)->is_open) {
            anomaly_at(log, i)->is_open = false;
            anomaly_at(log, i)->revision = ++log->revision;
        }
    }
    struct events *events = g_new(struct events, 1);
    *events = (struct events){log, g_ptr_array_new_with_free_func(episode_destroy),
                              g_array_new(FALSE, TRUE, sizeof(struct places))};
    return events;
}

void events_destroy(struct events *events)
{
    g_ptr_array_unref(events->open);
    g_array_unref(events->places);
    g_free(events);
}

static struct places *places_of(const struct events *events, uint32_t row)
{
    return &g_array_index(events->places, struct places, row);
}

static void leave(struct places *places, const struct episode *episode)
{
    if (places->inner.episode == episode)
        *places = (struct places){.inner = places->outer};
    else if (places->outer.episode == episode)
        places->outer.episode = NULL;
}

static void close_before(struct events *events, int64_t time_ns)
{
    for (guint i = events->open->len; i-- > 0;) {
        const struct episode *episode = events->open->pdata[i];
        if (episode->alive_ns >= time_ns && !episode->is_void)
            continue;
        if (episode->index != NO_INDEX) {
            anomaly_at(events->log, episode->index)->is_open = false;
            anomaly_at(events->log, episode->index)->revision = ++events->log->revision;
        }
        for (guint at = 0; at < episode->losses->len; at++)
            leave(places_of(events, episode_loss(episode, at)->row), episode);
        g_ptr_array_remove_index(events->open, i);
    }
}

void events_close(struct events *events)
{
    close_before(events, INT64_MAX);
}

/* A row's cell in the slice at hand. */
struct arrival {
    uint32_t row;
    const struct score_cell *cell;
    int64_t start_ns, end_ns;
};

/* The kernel says these; the others are what is left, and one fault can flicker between those. */
static bool is_kept_off_cpu(enum anomaly_cause cause)
{
    return cause == CAUSE_CPU || cause == CAUSE_STOPPED;
}

static bool has_other_cause(const struct score_cell *cell, const struct episode *episode)
{
    return is_kept_off_cpu(cell->cause) != is_kept_off_cpu(episode_cause(episode));
}

/* Whether the cells of one sum lose so much more than those of the other that they have another
 * reason. */
static bool outweighs(const struct loss *grave, const struct loss *mild, bool has_other_cause)
{
    const double lost_s = grave->lost_s * mild->cells, mild_s = mild->lost_s * grave->cells;
    if (has_other_cause && lost_s > OTHER_CAUSE_FACTOR * mild_s)
        return true;
    return lost_s > LOSS_FACTOR * mild_s &&
           grave->scores * mild->cells > SCORE_FACTOR * mild->scores * grave->cells;
}

static struct loss loss_of(const struct score_cell *cell)
{
    return (struct loss){.cells = 1, .lost_s = cell->lost_s, .scores = cell->score};
}

static bool is_graver(const struct arrival *arrival, const struct episode *episode)
{
    const struct score_cell *cell = arrival->cell;
    const struct loss loss = loss_of(cell);
    const int64_t slice_ns = arrival->end_ns - arrival->start_ns;
    const bool is_settled = episode->is_aftermath || arrival->start_ns - episode->event.start_ns >=
                                                         SETTLED_SLICES * slice_ns;
    return is_settled && cell->lost_s * 1e9 >= GRAVE_SLICES * (double)slice_ns &&
           outweighs(&loss, episode_loss(episode, episode->worst), has_other_cause(cell, episode));
}

static bool is_milder(const struct score_cell *cell, const struct place *place)
{
    const struct episode *episode = place->episode;
    const struct loss loss = loss_of(cell);
    return !episode->is_aftermath &&
           outweighs(episode_loss(episode, place->loss), &loss, has_other_cause(cell, episode));
}

/* Ranks that turn slow together have one event, and so do those of a host, or a third of the job.
 */
static bool can_join(const struct events *events, const struct episode *episode,
                     const struct arrival *arrival)
{
    const struct anomaly_log *log = events->log;
    const guint count = episode->losses->len;
    const bool shares_host = anomaly_row_at(log, episode_loss(episode, 0)->row)->host ==
                             anomaly_row_at(log, arrival->row)->host;
    const bool is_wide = count > 1 && (shares_host || 3 * count >= log->rows->len);
    return episode != places_of(events, arrival->row)->inner.episode &&
           !is_graver(arrival, episode) &&
           (is_wide || arrival->start_ns - episode->joined_ns <= ONSET_SLICES * log->slice_ns);
}

static struct place join(struct events *events, const struct arrival *arrival, bool is_aftermath)
{
    struct episode *episode = NULL;
    for (guint i = 0; !episode && i < events->open->len; i++) {
        struct episode *open = events->open->pdata[i];
        episode =
            open->is_aftermath == is_aftermath && can_join(events, open, arrival) ? open : NULL;
    }
    if (!episode) {
        episode = episode_create(arrival->start_ns, is_aftermath);
        g_ptr_array_add(events->open, episode);
    }
    return (struct place){episode, episode_join(episode, arrival->row, arrival->start_ns)};
}

static void extend(const struct place *place, const struct score_cell *cell)
{
    episode_add(place->episode, place->loss, cell);
    place->episode->has_grown = true;
}

/* It may only lie between two grave cells, and then counts with the next of those. */
static void take_milder(struct events *events, struct places *places, const struct arrival *arrival)
{
    if (!places->outer.episode)
        places->outer = join(events, arrival, true);
    extend(&places->outer, arrival->cell);
    if (places->outer.episode->is_aftermath)
        episode_add(places->inner.episode, places->inner.loss, arrival->cell);
}

static void take_cell(struct events *events, const struct arrival *arrival)
{
    struct places *places = places_of(events, arrival->row);
    if (!places->inner.episode || is_graver(arrival, places->inner.episode)) {
        *places = (struct places){join(events, arrival, false), places->inner};
    } else if (is_milder(arrival->cell, &places->inner)) {
        take_milder(events, places, arrival);
        return;
    }
    extend(&places->inner, arrival->cell);
    struct episode *outer = places->outer.episode;
    if (outer && outer->is_aftermath && outer->index == NO_INDEX)
        outer->is_void = true;
    else if (outer)
        outer->alive_ns = arrival->end_ns;
}

void events_take(struct events *events, int64_t start_ns, int64_t end_ns, int64_t now_ns,
                 const struct score_cell *cells)
{
    struct anomaly_log *log = events->log;
    g_array_set_size(events->places, log->rows->len);
    close_before(events, start_ns - PAUSE_SLICES * log->slice_ns);
    for (uint32_t row = 0; row < log->rows->len; row++)
        if (cells[row].score >= log->threshold)
            take_cell(events, &(struct arrival){row, &cells[row], start_ns, end_ns});
    for (guint i = 0; i < events->open->len; i++)
        if (((struct episode *)events->open->pdata[i])->has_grown)
            episode_sum_up(events->open->pdata[i], log, end_ns, now_ns);
    if (log->events->len <= ANOMALIES_MAX)
        return;
    events_drop_smallest(log);
    for (guint i = 0; i < events->open->len; i++)
        episode_find_again(events->open->pdata[i], log);
}

struct anomaly_log *events_at_threshold(const struct anomaly_log *log,
                                        const struct definition_lists *lists, double threshold)
{
    struct anomaly_log *copy = anomaly_log_copy(log);
    g_array_set_size(copy->events, 0);
    copy->threshold = threshold;
    copy->omitted_events = 0;
    struct events *events = events_create(copy);
    g_autofree struct score_cell *cells = g_new(struct score_cell, log->rows->len);
    for (guint i = 0; i < log->columns->len; i++) {
        const struct score_column *column = score_column_at(log, i);
        scores_unpack(log, column, lists, cells);
        events_take(events, column->start_ns, column->end_ns, 0, cells);
    }
    events_destroy(events);
    return copy;
}
