#include "daemon/base/workers.h"

#include <glib.h>

#include "daemon/base/shares.h"

#define NO_USER ((uid_t)-1)

struct workers {
    struct event_base *base;
    GPtrArray *threads;
    unsigned unfinished;

    GMutex lock; /* for the rest */
    GCond changed;
    struct shares *queue;
    bool is_ending;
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

/* Called with the lock, which it lets go meanwhile. */
static void work_on(struct workers *workers, struct submission *submission, uid_t uid)
{
    shares_hold(workers->queue, uid, 1);
    g_mutex_unlock(&workers->lock);
    const int64_t start_us = g_get_monotonic_time();
    submission->work(submission->task);
    event_base_once(workers->base, -1, EV_TIMEOUT, finish, submission, NULL);
    g_mutex_lock(&workers->lock);
    shares_charge(workers->queue, uid, g_get_monotonic_time() - start_us);
    shares_hold(workers->queue, uid, -1);
}

/* It sleeps without a timeout, so an idle daemon never wakes. */
static void *run(void *data)
{
    struct workers *workers = data;
    g_mutex_lock(&workers->lock);
    while (!workers->is_ending) {
        uid_t uid;
        struct submission *submission = shares_pop(workers->queue, &uid);
        if (submission)
            work_on(workers, submission, uid);
        else
            g_cond_wait(&workers->changed, &workers->lock);
    }
    g_mutex_unlock(&workers->lock);
    return NULL;
}

struct workers *workers_create(struct event_base *base, unsigned threads, unsigned threads_per_user)
{
    struct workers *workers = g_new(struct workers, 1);
    *workers = (struct workers){
        .base = base, .threads = g_ptr_array_new(), .queue = shares_create(threads_per_user)};
    g_mutex_init(&workers->lock);
    g_cond_init(&workers->changed);
    for (GThread *thread; threads-- && (thread = g_thread_try_new("worker", run, workers, NULL));)
        g_ptr_array_add(workers->threads, thread);
    if (workers->threads->len == 0)
        g_clear_pointer(&workers, workers_destroy);
    return workers;
}

void workers_destroy(struct workers *workers)
{
    if (!workers)
        return;
    g_mutex_lock(&workers->lock);
    workers->is_ending = true;
    g_cond_broadcast(&workers->changed);
    g_mutex_unlock(&workers->lock);
    for (guint i = 0; i < workers->threads->len; i++)
        g_thread_join(workers->threads->pdata[i]);
    g_ptr_array_unref(workers->threads);
    shares_destroy(workers->queue);
    g_cond_clear(&workers->changed);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

void workers_submit_for(struct workers *workers, uid_t uid, task_step work, task_step done,
                        void *task)
{
    struct submission *submission = g_new(struct submission, 1);
    *submission = (struct submission){workers, work, done, task};
    workers->unfinished++;
    g_mutex_lock(&workers->lock);
    shares_push(workers->queue, uid, submission);
    g_cond_signal(&workers->changed);
    g_mutex_unlock(&workers->lock);
}

void workers_submit(struct workers *workers, task_step work, task_step done, void *task)
{
    workers_submit_for(workers, NO_USER, work, done, task);
}

bool workers_are_busy(const struct workers *workers)
{
    return workers && workers->unfinished > 0;
}

int64_t workers_cpu_us(void)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000;
}
