/* player ENDPOINT RANKS SECONDS SHAPE SEED [FAULT...]: prints the labels of a simulated run, and
 * then sends its ranks' reports to a daemon in real time, as docs/wire-protocol.md gives them.
 * Regions are reported whatever the shape. */
#include "simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <zmq.h>

#include "lib/wire/codec.h"

#define SLICE_S 0.1
#define NS(seconds) ((uint64_t)((seconds)*1e9))
#define RECORD(type, ...)                                                                          \
    put_record(type, (const uint64_t[]){__VA_ARGS__},                                              \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

enum {
    FIRST_FAULT = 6,
    MAX_NODES = 32,
    CPU_NAME = REGION_COUNT + 1, /* a region's name is its number plus 1 */
    QUEUE_NAME,
    BYTES_NAME
};

struct player {
    guint next; /* operation */
    int open;   /* node */
    double now_s;
    uint64_t exchanges;
    struct {
        uint64_t calls;
        double entered_s, ended_s;
    } totals[MAX_NODES];
};

static struct run run;
static struct {
    int parent;
    enum part region;
} nodes[MAX_NODES];
static int node_count = 1;
static uint8_t buffer[8192];
static struct wire_writer out = {buffer, .capacity = sizeof buffer};

static int child(int parent, enum part region)
{
    int node = 1;
    while (node < node_count && (nodes[node].parent != parent || nodes[node].region != region))
        node++;
    g_assert(node < MAX_NODES);
    nodes[node].parent = parent;
    nodes[node].region = region;
    node_count = MAX(node_count, node + 1);
    return node;
}

/* A call that lasts past `until_s` stays open. */
static void advance(struct player *player, int rank, double until_s)
{
    for (; player->next < run.operations->len; player->next++) {
        const struct operation *now =
            &g_array_index(run.operations, struct operation, player->next);
        if (now->kind != CLOSE && (!player->open || nodes[player->open].region != now->region)) {
            player->open = child(player->open, now->region);
            player->totals[player->open].calls++;
            player->totals[player->open].entered_s = player->now_s;
            player->exchanges += now->region == HALO;
        }
        if (now->kind == OPEN)
            continue;
        if (now->kind == CALL && now->ends[rank] > until_s)
            return;
        player->now_s = now->kind == CALL ? now->ends[rank] : player->now_s;
        player->totals[player->open].ended_s +=
            player->now_s - player->totals[player->open].entered_s;
        player->open = nodes[player->open].parent;
    }
}

static void put_record(unsigned type, const uint64_t *fields, size_t count)
{
    const size_t begun = wire_record_begin(&out, type);
    for (size_t i = 0; i < count; i++)
        wire_put_uint(&out, fields[i]);
    wire_record_end(&out, begun);
}

static void put_text(unsigned type, uint64_t id, int kind, const char *text)
{
    const size_t begun = wire_record_begin(&out, type);
    wire_put_uint(&out, id);
    wire_put_uint(&out, kind);
    wire_put_string(&out, text);
    wire_record_end(&out, begun);
}

static void put_process(int rank, uint64_t start_ns)
{
    static const char *const texts[] = {"player", "step", "player", "", "monotonic"};
    const size_t begun = wire_record_begin(&out, WIRE_PROCESS);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        wire_put_string(&out, texts[i]);
    wire_put_uint(&out, 0);
    wire_put_uint(&out, start_ns);
    wire_put_uint(&out, NS(SLICE_S));
    wire_put_uint(&out, rank + 1);
    wire_record_end(&out, begun);
    for (int i = 0; i < REGION_COUNT; i++)
        put_text(WIRE_NAME, i + 1, i >= INIT ? WIRE_MPI : WIRE_REGION, region_names[i]);
    put_text(WIRE_NAME, CPU_NAME, WIRE_TEXT, WIRE_CPU_S);
    put_text(WIRE_NAME, QUEUE_NAME, WIRE_TEXT, WIRE_RUN_QUEUE_S);
    put_text(WIRE_NAME, BYTES_NAME, WIRE_TEXT, WIRE_BYTES_SENT);
}

static void put_tree(const struct player *player, bool is_first, double at_s)
{
    put_text(WIRE_THREAD, 0, 1, "main");
    for (int node = 1; node < node_count && is_first; node++)
        RECORD(WIRE_NODE, node, nodes[node].parent, nodes[node].region + 1, 0, 0, 0);
    RECORD(WIRE_TOTALS, 0, 1, 1, 0, 1, 0);
    for (int node = 1; node < node_count; node++) {
        const uint64_t calls = player->totals[node].calls;
        RECORD(WIRE_TOTALS, node, calls, calls, NS(player->totals[node].ended_s), 1, 0);
        if (nodes[node].region == SENDRECV || nodes[node].region == ISEND)
            RECORD(WIRE_METRIC, node, BYTES_NAME, 2 * calls * run.shape.message_bytes);
    }
    for (int node = player->open; node; node = nodes[node].parent)
        RECORD(WIRE_FRAME, node, NS(at_s - player->totals[node].entered_s));
    RECORD(WIRE_FRAME, 0, NS(at_s));
}

static int compare(const void *one, const void *other)
{
    return *(const int *)one - *(const int *)other;
}

static void put_pairs(const struct player *player, int rank)
{
    int peers[4];
    const int count = run.shape.directions;
    for (int direction = 0; direction < count; direction++)
        peers[direction] = machine_neighbour(&run, rank, direction);
    qsort(peers, count, sizeof *peers, compare);
    for (int i = 0, first = 0; i < count && player->exchanges; i++) {
        if (i + 1 < count && peers[i + 1] == peers[i])
            continue;
        const uint64_t messages = (i + 1 - first) * player->exchanges;
        RECORD(WIRE_PAIR, peers[i], messages, messages * run.shape.message_bytes);
        first = i + 1;
    }
}

static void put_counter(int name, double value)
{
    const size_t begun = wire_record_begin(&out, WIRE_COUNTER);
    wire_put_uint(&out, name);
    wire_put_uint(&out, WIRE_CUMULATIVE);
    wire_put_number(&out, value);
    wire_record_end(&out, begun);
}

static void put_report(const struct player *player, int rank, int sequence, double at_s,
                       uint64_t start_ns)
{
    out.size = 0;
    wire_put_preamble(&out, WIRE_REPORT);
    RECORD(WIRE_HEADER, rank + 1, sequence, WIRE_USES_MPI | (sequence == 1 ? WIRE_FULL : 0),
           NS(at_s), NS(at_s), start_ns + NS(at_s), 2 * rank, run.size, WIRE_RUNNING, 0, 0);
    if (sequence == 1)
        put_process(rank, start_ns);
    put_tree(player, sequence == 1, at_s);
    put_pairs(player, rank);
    put_counter(CPU_NAME, 0.999 * at_s);
    put_counter(QUEUE_NAME, 0.001 * at_s);
}

/* The daemon answers only a report that it could not use. */
static bool play(void *socket, double seconds)
{
    g_autofree struct player *players = g_new0(struct player, run.size);
    const gint64 start_us = g_get_real_time();
    for (int sequence = 1; sequence * SLICE_S < seconds; sequence++) {
        const double at_s = sequence * SLICE_S;
        const gint64 early_us = start_us + (gint64)(at_s * 1e6) - g_get_real_time();
        g_usleep(MAX(early_us, 0));
        for (int rank = 0; rank < run.size; rank++) {
            advance(&players[rank], rank, at_s);
            put_report(&players[rank], rank, sequence, at_s, 1000 * start_us);
            if (out.failed || zmq_send(socket, out.data, out.size, 0) < 0)
                return false;
        }
        const int size = zmq_recv(socket, buffer, sizeof buffer, ZMQ_DONTWAIT);
        if (size >= 0) {
            fwrite(buffer, 1, MIN((size_t)size, sizeof buffer), stderr);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < FIRST_FAULT || !program_play(&run, argv + 2, argv + FIRST_FAULT))
        return 2;
    advance(&(struct player){0}, 0, INFINITY); /* finds all the nodes */
    faults_print(&run);
    fflush(stdout);
    void *context = zmq_ctx_new(), *socket = zmq_socket(context, ZMQ_DEALER);
    const int patience_ms = 10000;
    zmq_setsockopt(socket, ZMQ_SNDTIMEO, &patience_ms, sizeof patience_ms);
    zmq_setsockopt(socket, ZMQ_LINGER, &patience_ms, sizeof patience_ms);
    const bool is_played = zmq_connect(socket, argv[1]) == 0 && play(socket, run.now[0]);
    zmq_close(socket);
    zmq_ctx_term(context);
    return !is_played;
}
