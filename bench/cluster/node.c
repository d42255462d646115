/* node SOCKET TOKEN FIRST COUNT SIZE START_NS SLICE_NS HASTE: the ranks of one host. Each has its
 * own connection, through libperfd's own transport, and all report at once at the end of a slice.
 *
 * If START_NS is past, they run HASTE times faster than real time until they have caught up, and
 * then print "live". A line on stdin makes them stop and print their totals; its end ends them. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "client-lib/core/clock.h"
#include "client-lib/core/zmtp.h"
#include "rank.h"

#define REPORT_BYTES_MAX 32768
#define PATIENCE_NS 60000000000u

enum argument {
    SOCKET = 1,
    TOKEN,
    FIRST,
    COUNT,
    SIZE,
    START_NS,
    SLICE_NS,
    HASTE,
    ARGUMENTS
};

struct connection {
    struct zmtp link;
    size_t size;
    uint8_t report[REPORT_BYTES_MAX];
};

static void require(bool holds, const char *failure)
{
    if (holds)
        return;
    fprintf(stderr, "simulated ranks: %s\n", failure);
    exit(EXIT_FAILURE);
}

static void connect_to(struct zmtp *link, const char *path)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    require(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                fcntl(fd, F_SETFL, O_NONBLOCK) == 0,
            "cannot connect to the daemon");
    zmtp_open(link, fd);
}

/* Unlike real ranks these leave out no report, and the daemon answers only one that it cannot use.
 */
static void flush(struct zmtp *link)
{
    const uint64_t deadline_ns = clock_monotonic_ns() + PATIENCE_NS;
    for (size_t size; !zmtp_is_idle(link);) {
        zmtp_transfer(link, deadline_ns);
        require(!zmtp_receive(link, &size), "the daemon did not take a report");
        require(link->state != ZMTP_CLOSED && clock_monotonic_ns() < deadline_ns,
                "the daemon has gone, or does not read");
    }
}

static void prepare(struct rank *rank, struct connection *connection)
{
    struct wire_writer out = {connection->report, ZMTP_HEADROOM, sizeof connection->report};
    rank_run_slice(rank);
    rank_put_report(rank, &out, rank->sequence == 0);
    require(!out.failed, "a report is too long");
    connection->size = out.size;
}

static bool is_told_to_stop_by(uint64_t wall_ns)
{
    const uint64_t now_ns = clock_wall_ns(), wait_ns = wall_ns > now_ns ? wall_ns - now_ns : 0;
    const struct timespec wait = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    return ppoll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, &wait, NULL) > 0;
}

static void play(struct rank *ranks, struct connection *connections, int count, uint64_t haste)
{
    const uint64_t began_ns = clock_wall_ns();
    for (bool is_live = false, must_stop = false; !must_stop;) {
        for (int i = 0; i < count; i++)
            prepare(&ranks[i], &connections[i]);
        const uint64_t due_ns = ranks->world->start_ns + ranks->elapsed_ns;
        if (!is_live && (is_live = due_ns > clock_wall_ns()))
            puts("live");
        require(is_live || clock_wall_ns() - began_ns < PATIENCE_NS + 4 * ranks->elapsed_ns / haste,
                "they cannot catch up; the machine is too busy");
        must_stop = is_told_to_stop_by(is_live ? due_ns : began_ns + ranks->elapsed_ns / haste);
        for (int i = 0; i < count; i++) {
            zmtp_send(&connections[i].link, connections[i].report, connections[i].size);
            flush(&connections[i].link);
        }
    }
}

int main(int argc, char **argv)
{
    require(argc == ARGUMENTS, "wrong arguments");
    uint64_t numbers[ARGUMENTS];
    for (int i = FIRST; i < ARGUMENTS; i++)
        numbers[i] = strtoull(argv[i], NULL, 10);
    const struct world world = {argv[TOKEN], (int)numbers[SIZE], numbers[START_NS],
                                numbers[SLICE_NS]};
    const int count = (int)numbers[COUNT];
    struct rank *ranks = calloc(count, sizeof *ranks);
    struct connection *connections = calloc(count, sizeof *connections);
    require(count > 0 && numbers[HASTE] > 0 && ranks && connections, "wrong numbers");
    for (int i = 0; i < count; i++) {
        ranks[i] = (struct rank){&world, (int)numbers[FIRST] + i};
        connect_to(&connections[i].link, argv[SOCKET]);
        flush(&connections[i].link);
    }
    setlinebuf(stdout);
    play(ranks, connections, count, numbers[HASTE]);
    ranks_print_totals(ranks, count, stdout);
    puts("end");
    while (getchar() != EOF)
        continue;
    free(ranks);
    free(connections);
    return EXIT_SUCCESS;
}
