#include "daemon/spooler/spooler.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "daemon/spooler/spooled_jobs.h"

#define INTRODUCTIONS_MAX 4096 /* that wait for the event loop */
#define INTRODUCTION_SIZE_MAX (4u << 20)
#define INTRODUCTIONS_BYTES_MAX (64u << 20) /* past it, only small ones may wait */
#define INTRODUCTION_SMALL (64u << 10)
#define TICK_US 250000
#define STOP_US 1000000

struct spooler {
    GThread *thread;
    GAsyncQueue *inbox;
    int inbox_fd;
    struct outbox outbox;

    struct router router;
    struct spooled_jobs *jobs;
    unsigned introductions;
    size_t introductions_bytes;
    int64_t tick_us; /* when the next is due, or 0 */
    int64_t stop_us; /* when to end at the latest, or 0 */
};

static void refuse(struct spooler *spooler, const struct delivery *delivery, uint64_t sequence,
                   const struct error *why)
{
    struct note *note = note_create(NOTE_REFUSAL, 0);
    note->sender = delivery->sender;
    note->text = router_refusal(delivery->sender, why);
    router_reply(&spooler->router, &delivery->route, WIRE_ERROR, sequence, false, note->text);
    outbox_put(&spooler->outbox, note);
}

static void store(struct spooler *spooler, struct spooled_job *job, const struct route *route,
                  const struct spool_message *message)
{
    const bool is_stored = spooled_jobs_store(spooler->jobs, job, message);
    if (!spooler->tick_us)
        spooler->tick_us = g_get_monotonic_time() + TICK_US;
    if (message->flags & WIRE_WANT_ACK)
        router_reply(&spooler->router, route, WIRE_ACK, message->sequence, is_stored, "");
}

static void ask_about(struct spooler *spooler, struct delivery *delivery,
                      const struct spool_message *message)
{
    const size_t size = zmq_msg_size(&delivery->message);
    const size_t size_max = spooler->introductions_bytes < INTRODUCTIONS_BYTES_MAX
                                ? INTRODUCTION_SIZE_MAX
                                : INTRODUCTION_SMALL;
    if (!message->has_process || size > size_max || spooler->introductions >= INTRODUCTIONS_MAX) {
        router_reply(&spooler->router, &delivery->route, WIRE_RESEND, message->sequence, false, "");
        return;
    }
    struct note *note = note_create(NOTE_INTRODUCE, 0);
    note->sender = delivery->sender;
    note->process_id = message->process_id;
    note->route = delivery->route;
    note->message = g_bytes_new(zmq_msg_data(&delivery->message), size);
    spooler->introductions++;
    spooler->introductions_bytes += size;
    outbox_put(&spooler->outbox, note);
}

static void handle(struct spooler *spooler, struct delivery *delivery)
{
    struct error err;
    struct spool_message message;
    if (!spool_message_open(&message, zmq_msg_data(&delivery->message),
                            zmq_msg_size(&delivery->message), &err)) {
        refuse(spooler, delivery, message.sequence, &err);
        return;
    }
    struct spooled_job *job =
        spooled_jobs_find(spooler->jobs, delivery->sender.uid, message.process_id);
    if (job)
        store(spooler, job, &delivery->route, &message);
    else
        ask_about(spooler, delivery, &message);
}

/* Returns how many messages it has taken. */
static unsigned receive(struct spooler *spooler)
{
    for (unsigned taken = 0; taken < MESSAGES_PER_TURN; taken++) {
        struct delivery delivery;
        const enum receipt receipt = router_receive(&spooler->router, &delivery);
        if (receipt == RECEIVED_MESSAGE)
            handle(spooler, &delivery);
        if (receipt == RECEIVED_PARTS)
            refuse(spooler, &delivery, 0, &(struct error){ERROR_INVALID, ROUTER_PARTS_FAULT});
        router_finish(&spooler->router, &delivery);
        if (receipt == RECEIVED_NOTHING)
            return taken;
    }
    return MESSAGES_PER_TURN;
}

static void admit(struct spooler *spooler, const struct note *note)
{
    struct spool_message message;
    spool_message_open(&message, g_bytes_get_data(note->message, NULL),
                       g_bytes_get_size(note->message), NULL);
    spooler->introductions--;
    spooler->introductions_bytes -= g_bytes_get_size(note->message);
    if (!note->job) {
        router_reply(&spooler->router, &note->route, WIRE_RESEND, message.sequence, false, "");
        return;
    }
    store(spooler, spooled_jobs_admit(spooler->jobs, note), &note->route, &message);
}

static void read_notes(struct spooler *spooler)
{
    for (struct note *note; (note = g_async_queue_try_pop(spooler->inbox));) {
        if (note->type == NOTE_INTRODUCE)
            admit(spooler, note);
        else if (note->type == NOTE_FORGET)
            spooled_jobs_forget(spooler->jobs, note->job);
        else if (note->type == NOTE_STOP)
            spooler->stop_us = g_get_monotonic_time() + STOP_US;
        if (note->type == NOTE_FLUSH)
            spooled_jobs_begin_flush(spooler->jobs, note);
        else if (note->type == NOTE_ERRAND)
            spooled_jobs_run(spooler->jobs, note);
        else
            note_destroy(note);
    }
}

/* With nothing left to write or close the ticks stop, so that an idle daemon never wakes. */
static void tick(struct spooler *spooler)
{
    spooler->tick_us = spooled_jobs_tick(spooler->jobs) ? g_get_monotonic_time() + TICK_US : 0;
}

static void wait_for_work(struct spooler *spooler)
{
    struct pollfd fds[] = {{.fd = spooler->router.ready_fd, .events = POLLIN},
                           {.fd = spooler->inbox_fd, .events = POLLIN}};
    int64_t wait_us = spooler->tick_us ? MAX(spooler->tick_us - g_get_monotonic_time(), 0) : -1;
    if (spooled_jobs_owe_flush(spooler->jobs))
        wait_us = QUIET_US / 3;
    eventfd_t count;
    if (poll(fds, G_N_ELEMENTS(fds), wait_us < 0 ? -1 : (int)(wait_us / 1000 + 1)) > 0 &&
        fds[1].revents)
        eventfd_read(spooler->inbox_fd, &count);
}

/* The socket is read last before each wait, since a reply can swallow its edge. */
static void *run(void *data)
{
    struct spooler *spooler = data;
    for (;;) {
        read_notes(spooler);
        if (spooler->tick_us && g_get_monotonic_time() >= spooler->tick_us)
            tick(spooler);
        const unsigned taken = receive(spooler);
        spooled_jobs_answer_flushes(spooler->jobs, taken, false);
        const bool is_dry = taken < MESSAGES_PER_TURN;
        if (spooler->stop_us && (is_dry || g_get_monotonic_time() > spooler->stop_us))
            break;
        if (is_dry)
            wait_for_work(spooler);
    }
    tick(spooler);
    spooled_jobs_answer_flushes(spooler->jobs, 0, true);
    return NULL;
}

static void destroy(struct spooler *spooler)
{
    router_close(&spooler->router);
    spooled_jobs_destroy(spooler->jobs);
    g_async_queue_unref(spooler->inbox);
    if (spooler->inbox_fd >= 0)
        close(spooler->inbox_fd);
    g_free(spooler);
}

struct spooler *spooler_start(int listener_fd, const struct spool_limits *limits,
                              struct accounts *accounts, struct outbox outbox, struct error *err)
{
    struct spooler *spooler = g_new(struct spooler, 1);
    *spooler = (struct spooler){
        .inbox = g_async_queue_new_full(note_destroy),
        .inbox_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
        .outbox = outbox,
        .jobs = spooled_jobs_create(limits, outbox),
    };
    if (router_open(&spooler->router, listener_fd, QUEUED_PER_CLIENT, accounts, err)) {
        if (spooler->inbox_fd >= 0)
            spooler->thread = g_thread_try_new("spooler", run, spooler, NULL);
        if (spooler->thread)
            return spooler;
        error_set(err, ERROR_FAILED, "cannot start threads; see `ulimit -u` and `ulimit -n`");
    }
    destroy(spooler);
    return NULL;
}

void spooler_send(struct spooler *spooler, struct note *note)
{
    g_async_queue_push(spooler->inbox, note);
    eventfd_write(spooler->inbox_fd, 1);
}

void spooler_stop(struct spooler *spooler)
{
    spooler_send(spooler, note_create(NOTE_STOP, 0));
    g_thread_join(spooler->thread);
    destroy(spooler);
}
