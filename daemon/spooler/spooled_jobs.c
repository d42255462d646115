#include "daemon/spooler/spooled_jobs.h"

struct spooled_job {
    unsigned number;
    struct spool_writer *writer;
    bool has_news;
    uint64_t messages;
};

struct tracer {
    uid_t uid;
    uint64_t id;
    struct spooled_job *job;
};

struct spooled_jobs {
    struct outbox outbox;
    struct spool_disk *disk;
    GHashTable *by_number;
    GHashTable *tracers;
    GPtrArray *flushes; /* notes */
};

static guint tracer_hash(const void *key)
{
    return g_int64_hash(&((const struct tracer *)key)->id);
}

static gboolean tracer_equal(const void *left, const void *right)
{
    const struct tracer *a = left, *b = right;
    return a->id == b->id && a->uid == b->uid;
}

static void destroy_job(void *job)
{
    spool_writer_destroy(((struct spooled_job *)job)->writer);
    g_free(job);
}

struct spooled_jobs *spooled_jobs_create(const struct spool_limits *limits, struct outbox outbox)
{
    struct spooled_jobs *jobs = g_new(struct spooled_jobs, 1);
    *jobs = (struct spooled_jobs){
        .outbox = outbox,
        .disk = spool_disk_create(limits),
        .by_number = g_hash_table_new_full(NULL, NULL, NULL, destroy_job),
        .tracers = g_hash_table_new_full(tracer_hash, tracer_equal, g_free, NULL),
        .flushes = g_ptr_array_new(),
    };
    return jobs;
}

void spooled_jobs_destroy(struct spooled_jobs *jobs)
{
    g_hash_table_unref(jobs->tracers);
    g_hash_table_unref(jobs->by_number);
    g_ptr_array_unref(jobs->flushes);
    spool_disk_destroy(jobs->disk);
    g_free(jobs);
}

static struct spooled_job *find_job(const struct spooled_jobs *jobs, unsigned number)
{
    return g_hash_table_lookup(jobs->by_number, GUINT_TO_POINTER(number));
}

static void tell_state(struct spooled_jobs *jobs, struct spooled_job *job)
{
    const struct spool_state *state = spool_writer_state(job->writer);
    struct note *note = note_create(NOTE_STATE, job->number);
    note->state = *state;
    outbox_put(&jobs->outbox, note);
}

static void flush_job(struct spooled_jobs *jobs, struct spooled_job *job)
{
    if (!job || !job->has_news)
        return;
    job->has_news = !spool_writer_flush(job->writer, 0);
    tell_state(jobs, job);
}

static struct spooled_job *job_for(struct spooled_jobs *jobs, const struct note *note)
{
    const unsigned number = note->job;
    struct spooled_job *job = find_job(jobs, number);
    if (!job) {
        job = g_new(struct spooled_job, 1);
        *job = (struct spooled_job){.number = number,
                                    .writer = spool_writer_create(jobs->disk, note->text)};
        g_hash_table_insert(jobs->by_number, GUINT_TO_POINTER(number), job);
    }
    if (note->allowance)
        spool_writer_limit(job->writer, note->allowance);
    return job;
}

struct spooled_job *spooled_jobs_find(const struct spooled_jobs *jobs, uid_t uid, uint64_t process)
{
    const struct tracer wanted = {.uid = uid, .id = process};
    const struct tracer *tracer = g_hash_table_lookup(jobs->tracers, &wanted);
    return tracer ? tracer->job : NULL;
}

struct spooled_job *spooled_jobs_admit(struct spooled_jobs *jobs, const struct note *note)
{
    const struct tracer tracer = {note->sender.uid, note->process_id, job_for(jobs, note)};
    g_hash_table_add(jobs->tracers, g_memdup2(&tracer, sizeof tracer));
    return tracer.job;
}

bool spooled_jobs_store(struct spooled_jobs *jobs, struct spooled_job *job,
                        const struct spool_message *message)
{
    spool_writer_add(job->writer, message);
    job->messages++;
    job->has_news = true;
    if (!(message->flags & WIRE_WANT_ACK))
        return false;
    const bool is_stored = spool_writer_flush(job->writer, message->process_id);
    /* Before the reply, so that the counts are in the job when the process's next report is. */
    tell_state(jobs, job);
    return is_stored;
}

void spooled_jobs_run(struct spooled_jobs *jobs, struct note *note)
{
    struct spooled_job *job = job_for(jobs, note);
    if (note->work(job->writer, note->context))
        tell_state(jobs, job);
    outbox_put(&jobs->outbox, note);
}

bool spooled_jobs_tick(struct spooled_jobs *jobs)
{
    GHashTableIter at;
    bool has_more = false;
    g_hash_table_iter_init(&at, jobs->by_number);
    for (void *job; g_hash_table_iter_next(&at, NULL, &job);) {
        flush_job(jobs, job);
        has_more |= ((const struct spooled_job *)job)->has_news;
    }
    return spool_disk_rest(jobs->disk) || has_more;
}

static gboolean is_of_job(void *tracer, void *same G_GNUC_UNUSED, void *job)
{
    return ((const struct tracer *)tracer)->job == job;
}

void spooled_jobs_forget(struct spooled_jobs *jobs, unsigned number)
{
    struct spooled_job *job = find_job(jobs, number);
    flush_job(jobs, job);
    g_hash_table_foreach_remove(jobs->tracers, is_of_job, job);
    g_hash_table_remove(jobs->by_number, GUINT_TO_POINTER(number));
}

void spooled_jobs_begin_flush(struct spooled_jobs *jobs, struct note *note)
{
    const struct spooled_job *job = find_job(jobs, note->job);
    note->quiet_since_us = g_get_monotonic_time();
    note->job_messages = job ? job->messages : 0;
    g_ptr_array_add(jobs->flushes, note);
}

/* Other jobs may keep the socket from ever being empty, but it serves its clients in turn. The
 * processes of a job that has ended can have messages in the kernel still, which libzmq's own
 * thread brings only once there is room for them: so wait until the job has been quiet. */
static bool is_flushed(const struct spooled_jobs *jobs, struct note *note, unsigned taken)
{
    const struct spooled_job *job = find_job(jobs, note->job);
    const int64_t now_us = g_get_monotonic_time();
    if (!job)
        return true;
    note->others_messages += taken;
    if (note->has_ended && job->messages != note->job_messages) {
        note->job_messages = job->messages;
        note->quiet_since_us = now_us;
        note->others_messages = 0;
    }
    const uint64_t round = (uint64_t)g_hash_table_size(jobs->tracers) * (QUEUED_PER_CLIENT + 1);
    return (taken < MESSAGES_PER_TURN || note->others_messages > round) &&
           (!note->has_ended || now_us - note->quiet_since_us >= QUIET_US);
}

void spooled_jobs_answer_flushes(struct spooled_jobs *jobs, unsigned taken, bool at_once)
{
    for (guint i = 0; i < jobs->flushes->len;) {
        struct note *note = jobs->flushes->pdata[i];
        if (!at_once && !is_flushed(jobs, note, taken)) {
            i++;
            continue;
        }
        flush_job(jobs, find_job(jobs, note->job));
        outbox_put(&jobs->outbox, g_ptr_array_steal_index(jobs->flushes, i));
    }
}

bool spooled_jobs_owe_flush(const struct spooled_jobs *jobs)
{
    return jobs->flushes->len > 0;
}
