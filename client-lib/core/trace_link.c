#include "client-lib/core/trace_link.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include "client-lib/core/client.h"
#include "client-lib/core/pages_writer.h"

#define POLL_NS (5 * NS_PER_MS)
#define ASK_AGAIN_NS (2 * NS_PER_MS)
#define CONNECT_AGAIN_NS (50 * NS_PER_MS)
#define RETRY_AFTER_REFUSAL_NS (5 * NS_PER_S)
#define SEND_BUFFER_BYTES (4 << 20) /* the kernel gives what it allows of this */

static void put_header(struct trace_link *link, struct wire_writer *out, unsigned flags)
{
    const struct identity *self = &client.identity;
    const struct anchor now = clock_anchor(client.use_tsc);
    wire_put_preamble(out, WIRE_TRACE);
    size_t record = wire_record_begin(out, WIRE_TRACE_HEADER);
    wire_put_uint(out, self->id);
    wire_put_uint(out, ++link->sequence);
    wire_put_uint(out, flags | (atomic_load(&self->uses_mpi) ? WIRE_USES_MPI : 0));
    wire_put_uint(out, now.ticks);
    wire_put_uint(out, now.monotonic_ns);
    wire_put_uint(out, clock_wall_ns());
    wire_put_int(out, atomic_load(&self->rank));
    wire_put_uint(out, (uint64_t)atomic_load(&self->size));
    wire_put_uint(out, link->keep_ns);
    wire_record_end(out, record);
}

struct wire_writer *trace_link_begin(struct trace_link *link, unsigned flags)
{
    pages_writer_reset(&link->message, ZMTP_HEADROOM);
    put_header(link, &link->message, flags);
    return &link->message;
}

/* What could not be written for want of memory is sent again on the next connection. */
void trace_link_send(struct trace_link *link)
{
    if (link->message.failed)
        zmtp_close(&link->zmtp);
    else
        zmtp_send(&link->zmtp, link->message.data, link->message.size);
}

void trace_link_send_piece(struct trace_link *link, struct trace_chunk *chunk,
                           const struct bookmark *end)
{
    const struct bookmark *start = &chunk->unsent;
    const size_t size = (end->word - start->word) * sizeof(uint32_t);
    uint8_t field_bytes[64], head_bytes[CHUNK_HEADROOM - ZMTP_HEADROOM];
    struct wire_writer fields = {.data = field_bytes, .capacity = sizeof field_bytes};
    wire_put_uint(&fields, chunk->stream->index);
    wire_put_uint(&fields, start->events);
    wire_put_uint(&fields, end->events - start->events);
    wire_put_uint(&fields, PEEK(chunk->has_rewind));
    wire_put_uint(&fields, start->ticks);
    wire_put_uint(&fields, start->place);
    wire_put_uint(&fields, size);

    struct wire_writer head = {.data = head_bytes, .capacity = sizeof head_bytes};
    put_header(link, &head, 0);
    wire_put_uint(&head, WIRE_PIECE);
    wire_put_uint(&head, fields.size + size);
    wire_put_bytes(&head, fields.data, fields.size);
    uint8_t *words = (uint8_t *)chunk + offsetof(struct trace_chunk, words);
    uint8_t *message = words + start->word * sizeof(uint32_t) - head.size;
    memcpy(message, head.data, head.size);
    zmtp_send(&link->zmtp, message - ZMTP_HEADROOM, ZMTP_HEADROOM + head.size + size);
}

static void ask(struct trace_link *link)
{
    const struct identity *self = &client.identity;
    struct utsname host;
    struct wire_writer *out = trace_link_begin(link, WIRE_WANT_ACK);
    size_t record = wire_record_begin(out, WIRE_TRACE_PROCESS);
    wire_put_string(out, self->step);
    wire_put_string(out, self->command);
    wire_put_string(out, client_clock_name());
    wire_put_string(out, uname(&host) == 0 ? host.nodename : "");
    wire_put_uint(out, self->parent_id);
    wire_put_uint(out, (uint64_t)self->pid);
    wire_put_uint(out, self->start.ticks);
    wire_put_uint(out, self->start.monotonic_ns);
    wire_put_uint(out, self->start_wall_ns);
    wire_put_uint(out, link->sent_events);
    wire_record_end(out, record);
    trace_link_send(link);
    link->state = TRACE_LINK_ASKING;
}

static void handle_reply(struct trace_link *link, const uint8_t *message, size_t size)
{
    struct wire_reader reader = wire_reader_over(message, size), fields;
    unsigned version, type;
    if (!wire_get_preamble(&reader, &version, &type))
        return;
    if (version != WIRE_VERSION)
        type = WIRE_ERROR;
    if (type == WIRE_ACK && link->state == TRACE_LINK_ASKING)
        link->state = TRACE_LINK_ACCEPTED;
    for (uint64_t record; type == WIRE_ACK && wire_next_record(&reader, &record, &fields);)
        if (record == WIRE_REPLY)
            link->acknowledged = wire_get_uint(&fields);
    if (type == WIRE_RESEND && link->state == TRACE_LINK_ASKING) {
        link->state = TRACE_LINK_NEW;
        link->retry_ns = clock_monotonic_ns() + ASK_AGAIN_NS;
    } else if (type == WIRE_RESEND || type == WIRE_ERROR) {
        zmtp_close(&link->zmtp);
        link->retry_ns = clock_monotonic_ns() + (type == WIRE_ERROR ? RETRY_AFTER_REFUSAL_NS : 0);
    }
}

static bool connect_to_daemon(struct trace_link *link, uint64_t now_ns)
{
    const struct delivery *delivery = &client.reporter.delivery;
    if (now_ns < link->retry_ns || !delivery->daemon_dir)
        return false;
    const int fd = runtime_dir_connect(delivery->daemon_dir, TRACE_SOCKET, SOCK_NONBLOCK);
    if (fd < 0) {
        link->retry_ns = now_ns + CONNECT_AGAIN_NS;
        return false;
    }
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    zmtp_open(&link->zmtp, fd);
    link->state = TRACE_LINK_NEW;
    link->connection++;
    link->defined_name = NULL;
    link->progress_ns = now_ns;
    return true;
}

static void exchange(struct trace_link *link, uint64_t deadline_ns)
{
    if (zmtp_transfer(&link->zmtp, deadline_ns) && link->state == TRACE_LINK_ACCEPTED)
        link->progress_ns = clock_monotonic_ns();
    size_t size;
    for (const uint8_t *message;
         link->zmtp.state != ZMTP_CLOSED && (message = zmtp_receive(&link->zmtp, &size));)
        handle_reply(link, message, size);
}

bool trace_link_is_accepted(struct trace_link *link)
{
    exchange(link, 0);
    return link->zmtp.state != ZMTP_CLOSED && link->state == TRACE_LINK_ACCEPTED;
}

/* Moves what bytes it can. False when there is no use in trying again. */
static bool persist(struct trace_link *link, const struct patience *patience, uint64_t since_ns)
{
    const uint64_t now_ns = clock_monotonic_ns();
    const uint64_t moved_ns = link->progress_ns > since_ns ? link->progress_ns : since_ns;
    if (link->zmtp.state == ZMTP_CLOSED || now_ns >= patience->deadline_ns ||
        now_ns >= moved_ns + patience->stall_ns || (patience->yields && reporter_is_awaited()))
        return false;
    const bool is_put_off = link->state == TRACE_LINK_NEW && zmtp_is_idle(&link->zmtp);
    const bool asks = is_put_off && now_ns >= link->retry_ns;
    if (asks)
        ask(link);
    exchange(link, now_ns + (asks ? 1 : is_put_off ? ASK_AGAIN_NS : POLL_NS));
    return true;
}

bool trace_link_ready(struct trace_link *link, const struct patience *patience)
{
    const uint64_t now_ns = clock_monotonic_ns();
    if (link->zmtp.state == ZMTP_CLOSED && !connect_to_daemon(link, now_ns))
        return false;
    if (link->state == TRACE_LINK_ACCEPTED)
        POKE(link->seen_ns, now_ns);
    while (link->state != TRACE_LINK_ACCEPTED || !zmtp_is_idle(&link->zmtp))
        if (!persist(link, patience, now_ns))
            return false;
    return true;
}

bool trace_link_await(struct trace_link *link, const struct patience *patience)
{
    const uint64_t now_ns = clock_monotonic_ns();
    while (link->acknowledged != link->sequence)
        if (!persist(link, patience, now_ns))
            return false;
    return true;
}
