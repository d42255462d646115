#include "daemon/workers.h"

#include <glib.h>

struct workers {
    struct event_base *base;
    GThreadPool *pool;
    unsigned unfinished;
};

struct submission {
    struct workers *workers;
    task_step work;
    task_step done;
    void *task;
};

static void finish(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    g_autofree struct submission *submission = data;
    submission->workers->unfinished--;
    submission->done(submission->task);
}

static void run(void *data, void *unused G_GNUC_UNUSED)
{
    struct submission *submission = data;
    submission->work(submission->task);
    event_base_once(submission->workers->base, -1, EV_TIMEOUT, finish, submission, NULL);
}

struct workers *workers_create(struct event_base *base, int threads)
{
    /* Exclusive threads start now and sleep without a timeout, so an idle daemon never wakes. */
    GThreadPool *pool = g_thread_pool_new(run, NULL, threads, TRUE, NULL);
    if (!pool || g_thread_pool_get_num_threads(pool) == 0)
        return NULL;
    struct workers *workers = g_new(struct workers, 1);
    *workers = (struct workers){.base = base, .pool = pool};
    return workers;
}

void workers_destroy(struct workers *workers)
{
    if (workers)
        g_thread_pool_free(workers->pool, FALSE, TRUE);
    g_free(workers);
}

void workers_submit(struct workers *workers, task_step work, task_step done, void *task)
{
    struct submission *submission = g_new(struct submission, 1);
    *submission = (struct submission){workers, work, done, task};
    workers->unfinished++;
    g_thread_pool_push(workers->pool, submission, NULL);
}

bool workers_are_busy(const struct workers *workers)
{
    return workers && workers->unfinished > 0;
}
