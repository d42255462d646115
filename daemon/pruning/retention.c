#include "daemon/pruning/retention.h"

#include <math.h>
#include <stdatomic.h>

#include "daemon/base/log.h"
#include "daemon/base/workers.h"
#include "daemon/pruning/pruner.h"
#include "lib/base/units.h"

#define ROUND_EVERY_MS (5 * 60 * 1000)
/* Under a system daemon, `perfctl run` copies a job's results out after its end. */
#define GRACE_S 600

struct retention {
    struct daemon *daemon;
    struct event *timer;
    atomic_bool is_stopped;
    bool wants_round;
    struct round *round; /* under way, or NULL */
    struct retention_counts counts;
};

/* Users take turns, so that a request to prune need not wait for the whole round. */
struct round {
    struct retention *retention;
    const char *state_dir;
    GArray *users;    /* uid_t */
    uint64_t *stored; /* by user */
    guint next;
    struct prune_rules rules;
};

static void measure(void *data)
{
    struct round *round = data;
    round->users = catalog_users(round->state_dir);
    round->stored = g_new0(uint64_t, round->users->len);
    for (guint i = 0; i < round->users->len && !round->retention->is_stopped; i++)
        round->stored[i] =
            catalog_stored_bytes(round->state_dir, g_array_index(round->users, uid_t, i));
}

static void end_round(struct retention *retention)
{
    g_autofree struct round *round = g_steal_pointer(&retention->round);
    g_array_unref(round->users);
    g_free(round->stored);
    if (!retention->is_stopped)
        timer_start(retention->timer, retention->wants_round ? 0 : ROUND_EVERY_MS);
}

static void take_next_user(void *data, const struct pruning *done)
{
    struct round *round = data;
    if (done && done->doomed->len)
        log_info("retention has removed %s of uid %u, with %s",
                 format_plural(done->doomed->len, "job").text, done->shelf.uid,
                 format_bytes((double)done->bytes).text);
    if (round->next == round->users->len || round->retention->is_stopped ||
        round->retention->wants_round)
        end_round(round->retention);
    else
        pruner_submit(round->retention->daemon, g_array_index(round->users, uid_t, round->next++),
                      &round->rules, false, take_next_user, round);
}

static void set_rules(void *data)
{
    struct round *round = data;
    const struct config *config = round->retention->daemon->config;
    const double now_s = (double)g_get_real_time() / G_USEC_PER_SEC;
    round->retention->counts.stored_bytes = 0;
    for (guint i = 0; i < round->users->len; i++)
        round->retention->counts.stored_bytes += (double)round->stored[i];
    round->rules = (struct prune_rules){
        .ended_before_s = config->keep_ns ? now_s - (double)config->keep_ns / 1e9 : 0,
        .bytes_max = config->keep_bytes
                         ? pruning_fair_share(round->stored, round->users->len, config->keep_bytes)
                         : PRUNE_ANY_SIZE,
        .spared_since_s = now_s - GRACE_S,
    };
    if (config->keep_ns || config->keep_bytes)
        take_next_user(round, NULL);
    else
        end_round(round->retention);
}

void retention_review(struct retention *retention)
{
    const struct config *config = retention->daemon->config;
    retention->wants_round = retention->round != NULL;
    if (retention->round || retention->is_stopped ||
        !(config->keep_ns || config->keep_bytes || config->metrics_listen))
        return;
    evtimer_del(retention->timer);
    retention->round = g_new(struct round, 1);
    *retention->round =
        (struct round){.retention = retention, .state_dir = retention->daemon->state_dir};
    workers_submit(retention->daemon->pruners, measure, set_rules, retention->round);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *retention)
{
    retention_review(retention);
}

struct retention *retention_create(struct daemon *daemon)
{
    struct retention *retention = g_new0(struct retention, 1);
    retention->daemon = daemon;
    retention->timer = evtimer_new(daemon->base, on_timer, retention);
    retention->counts.stored_bytes = NAN;
    return retention;
}

void retention_stop(struct retention *retention)
{
    retention->is_stopped = true;
    evtimer_del(retention->timer);
}

void retention_destroy(struct retention *retention)
{
    event_free(retention->timer);
    g_free(retention);
}

void retention_note_pruning(struct retention *retention, const struct pruning *pruning)
{
    struct retention_counts *counts = &retention->counts;
    counts->pruned_jobs += pruning->doomed->len;
    counts->pruned_bytes += pruning->bytes;
    counts->stored_bytes -= (double)pruning->bytes;
    if (counts->stored_bytes < 0) /* it took jobs that are newer than the round */
        counts->stored_bytes = NAN;
    if (pruning->failure.message[0]) {
        counts->failures++;
        log_line("%s", pruning->failure.message);
    }
}

struct retention_counts retention_counts(const struct retention *retention)
{
    return retention->counts;
}
