#include "client-lib/core/delivery.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client-lib/core/client.h"
#include "client-lib/core/forks.h"
#include "client-lib/core/orders.h"
#include "client-lib/core/parking.h"
#include "client-lib/core/pending.h"
#include "lib/wire/procfs.h"

/* How long a slice's report waits for a daemon that takes no bytes. A last report waits behind it.
 */
#define PATIENCE_NS (20 * NS_PER_MS)
#define REPORT_SHARE_NS (300 * NS_PER_MS) /* of the wait at the end, which a trace must leave */
#define ORDERS_WAIT_NS (3 * NS_PER_MS)
#define RETRY_AFTER_REFUSAL_NS (5 * NS_PER_S)

static bool connect_to_daemon(struct delivery *delivery)
{
    for (size_t i = 0; i < delivery->dirs.count; i++) {
        const char *dir = delivery->dirs.paths[i];
        int fd = runtime_dir_connect(dir, WIRE_INGEST_SOCKET, SOCK_NONBLOCK);
        /* A socket that refuses was left by a daemon that died, and its successor will look here.
         */
        if (fd >= 0 || (!delivery->daemon_dir && (errno == ECONNREFUSED || errno == EAGAIN)))
            delivery->daemon_dir = dir;
        if (fd >= 0) {
            zmtp_open(&delivery->link, fd);
            delivery->needs_full = true;
            delivery->is_overdue = false;
            return true;
        }
    }
    return false;
}

static void handle_reply(struct delivery *delivery, const uint8_t *message, size_t size)
{
    struct wire_reader reader = wire_reader_over(message, size), fields;
    unsigned version, type;
    uint64_t record;
    if (!wire_get_preamble(&reader, &version, &type))
        return;
    delivery->is_overdue = false;
    if (version != WIRE_VERSION)
        type = WIRE_ERROR;
    if (type == WIRE_RESEND || type == WIRE_ERROR)
        delivery->needs_full = true;
    if (type == WIRE_ERROR)
        delivery->retry_ns = clock_monotonic_ns() + RETRY_AFTER_REFUSAL_NS;
    if (type == WIRE_ORDERS && reporter_is_caller() && reporter_ending() == WIRE_RUNNING)
        orders_obey(&reader);
    while (type == WIRE_ACK && wire_next_record(&reader, &record, &fields)) {
        if (record != WIRE_REPLY)
            continue;
        delivery->acknowledged = wire_get_uint(&fields);
        if (wire_get_uint(&fields))
            delivery->stored = delivery->acknowledged;
    }
}

static bool exchange(struct delivery *delivery, uint64_t deadline_ns)
{
    size_t size;
    bool moved = zmtp_transfer(&delivery->link, deadline_ns);
    for (const uint8_t *message; (message = zmtp_receive(&delivery->link, &size));)
        handle_reply(delivery, message, size);
    return moved;
}

/* A long message comes in pieces, each once there is room for it. */
static void take_in(struct delivery *delivery, uint64_t deadline_ns)
{
    for (uint64_t until_ns = 0; exchange(delivery, until_ns) && clock_monotonic_ns() < deadline_ns;)
        until_ns = zmtp_is_receiving(&delivery->link) ? clock_monotonic_ns() + PATIENCE_NS : 0;
}

/* Connect if need be, and finish the handshake and the report under way. */
static bool become_idle(struct delivery *delivery, uint64_t deadline_ns, uint64_t patience_ns)
{
    take_in(delivery, deadline_ns);
    if (delivery->link.state == ZMTP_CLOSED && !connect_to_daemon(delivery))
        return false;
    while (!zmtp_is_idle(&delivery->link)) {
        uint64_t now_ns = clock_monotonic_ns();
        uint64_t until_ns = now_ns + patience_ns < deadline_ns ? now_ns + patience_ns : deadline_ns;
        if (!exchange(delivery, until_ns) || now_ns >= deadline_ns)
            break;
    }
    return zmtp_is_idle(&delivery->link);
}

static bool build(struct delivery *delivery, unsigned flags)
{
    counters_sample();
    forks_warn_of_unheard();
    if (reporter_is_caller() && !reporter_is_awaited())
        parking_review();
    usage_sample(&client.usage, reporter_is_caller());
    flags |= delivery->needs_full ? WIRE_FULL : 0;
    delivery->needs_full = !report_build(&delivery->report, flags, ZMTP_HEADROOM);
    return !delivery->needs_full;
}

static bool send_report(struct delivery *delivery, unsigned flags)
{
    if (clock_monotonic_ns() < delivery->retry_ns || !build(delivery, flags))
        return false;
    zmtp_send(&delivery->link, delivery->report.writer.data, delivery->report.writer.size);
    return true;
}

void delivery_send_slice(struct delivery *delivery)
{
    uint64_t deadline_ns = clock_monotonic_ns() + 5 * PATIENCE_NS;
    if (!become_idle(delivery, deadline_ns, PATIENCE_NS) || !send_report(delivery, 0))
        return;
    become_idle(delivery, deadline_ns, PATIENCE_NS);
    if (delivery->report.is_full)
        delivery->listen_ns = clock_monotonic_ns() + ORDERS_WAIT_NS;
}

void delivery_listen(struct delivery *delivery)
{
    take_in(delivery, clock_monotonic_ns() + 5 * PATIENCE_NS);
}

static bool leave_in_file(struct delivery *delivery)
{
    const char *dir = delivery->daemon_dir;
    if (!dir && client.identity.under_runner)
        dir = delivery->dirs.paths[0];
    const struct wire_writer *message = &delivery->report.writer;
    return dir && pending_leave(dir, client.identity.id, message->data + ZMTP_HEADROOM,
                                message->size - ZMTP_HEADROOM);
}

/* Sends the report that has been built, again if the daemon is replaced meanwhile. */
static bool get_stored(struct delivery *delivery, uint64_t deadline_ns)
{
    const uint64_t sequence = delivery->report.sequence;
    while (delivery->acknowledged != sequence && clock_monotonic_ns() < deadline_ns &&
           clock_monotonic_ns() >= delivery->retry_ns &&
           become_idle(delivery, deadline_ns, NS_PER_S)) {
        zmtp_send(&delivery->link, delivery->report.writer.data, delivery->report.writer.size);
        delivery->needs_full = false;
        while (delivery->acknowledged != sequence && !delivery->needs_full &&
               exchange(delivery, deadline_ns))
            continue;
    }
    delivery->is_overdue |= clock_monotonic_ns() >= deadline_ns;
    return delivery->stored == sequence;
}

static void await_handshake(struct delivery *delivery, uint64_t deadline_ns)
{
    const uint64_t now_ns = clock_monotonic_ns();
    if (delivery->is_overdue || deadline_ns <= now_ns)
        return;
    if (!PEEK(client.tracing.threads_wait) && deadline_ns > now_ns + DELIVERY_ACK_WAIT_NS)
        deadline_ns = now_ns + DELIVERY_ACK_WAIT_NS;
    if (!become_idle(delivery, deadline_ns, deadline_ns - now_ns))
        delivery->is_overdue = clock_monotonic_ns() >= deadline_ns;
}

/* The daemon takes a trace only from a process that it knows, and that has not ended. There is no
 * next slice to try again with, so this one gets more patience than the others. */
static void introduce(struct delivery *delivery, uint64_t deadline_ns)
{
    await_handshake(delivery, deadline_ns);
    delivery->report.hides_ending = true;
    delivery_send_slice(delivery);
    delivery->report.hides_ending = false;
}

/* Built at once and whole, so that no waiting is in its times and it can stand in a file. The trace
 * ends at the same instant; if some of that is lost, the report must say so. */
static bool build_last(struct delivery *delivery, uint64_t deadline_ns)
{
    const unsigned flags = WIRE_FULL | WIRE_WANT_ACK;
    const bool may_go_on = reporter_ending() == WIRE_EXECED;
    const bool is_built = build(delivery, flags);
    if (tracing_end(&client.tracing, may_go_on,
                    delivery->is_overdue ? 0 : deadline_ns - REPORT_SHARE_NS))
        return is_built;
    return build(delivery, flags);
}

/* Waiting for one that is, by Ctrl-Z or a suspended job, would cost each process a second. */
static bool daemon_is_stopped(struct delivery *delivery)
{
    struct ucred peer;
    struct procfs_stat stat;
    exchange(delivery, 0);
    return (delivery->link.state != ZMTP_CLOSED || connect_to_daemon(delivery)) &&
           getsockopt(delivery->link.fd, SOL_SOCKET, SO_PEERCRED, &peer,
                      &(socklen_t){sizeof peer}) == 0 &&
           peer.pid > 0 && procfs_stat(peer.pid, &stat) && stat.state == 'T';
}

/* Returns whether the report that has been built is with a daemon, or in a file for one. */
static bool hand_over(struct delivery *delivery, uint64_t deadline_ns)
{
    if (deadline_ns > clock_monotonic_ns() + DELIVERY_ACK_WAIT_NS)
        deadline_ns = clock_monotonic_ns() + DELIVERY_ACK_WAIT_NS;
    /* A search of PATH is one exec after another: do not wait for a stopped daemon each time. */
    const bool hopeless = delivery->is_overdue && delivery->link.state != ZMTP_CLOSED;
    if (!hopeless && get_stored(delivery, deadline_ns))
        return true;
    const bool is_left = leave_in_file(delivery);
    if (!is_left && hopeless && zmtp_is_idle(&delivery->link)) {
        zmtp_send(&delivery->link, delivery->report.writer.data, delivery->report.writer.size);
        exchange(delivery, 0);
    }
    delivery->needs_full = true; /* the connection may not have seen this report's names */
    return is_left || delivery->acknowledged == delivery->report.sequence;
}

void delivery_send_last(struct delivery *delivery, uint64_t deadline_ns)
{
    if (!PEEK(client.tracing.threads_wait) && daemon_is_stopped(delivery))
        delivery->is_overdue = true;
    if (tracing_needs_report(&client.tracing))
        introduce(delivery, deadline_ns - REPORT_SHARE_NS);
    exchange(delivery, 0);
    if (delivery->link.state == ZMTP_OPEN && delivery->link.unsent_size)
        zmtp_close(&delivery->link); /* the buffer is about to change under it */
    if (!build_last(delivery, deadline_ns) || !hand_over(delivery, deadline_ns))
        forks_note_unheard();
}

void delivery_after_fork(struct delivery *delivery, bool had_private_descriptors)
{
    zmtp_close_after_fork(&delivery->link, had_private_descriptors);
    /* The fork may have caught the parent's reporter moving its buffer. */
    delivery->report = (struct report){.generation = delivery->report.generation + 1};
    delivery->acknowledged = delivery->stored = 0;
    delivery->needs_full = true;
}
