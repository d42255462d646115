#include "tests/fuzz/daemon/played.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/runtime.h"
#include "daemon/base/workers.h"
#include "daemon/config/options.h"
#include "daemon/jobs/intake.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/link/peer.h"
#include "lib/base/folders.h"
#include "lib/keys/key_maker.h"

#define INPUTS_PER_START 200
#define TURNS 4

static struct {
    struct options options;
    struct daemon daemon;
    void *zmq;
    struct plug drain; /* a PUB with no subscriber, for all that is sent to a peer */
    struct event *reap;
    int port_fd;
    unsigned inputs;
} played;

static bool read_nothing(void *unused G_GNUC_UNUSED)
{
    return false;
}

static void do_nothing(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                       void *unused G_GNUC_UNUSED)
{
}

static void leave_loop(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *base)
{
    event_base_loopbreak(base);
}

/* The daemon's own attempts go to a port that is held here, and where nothing listens. */
static void name_parent(struct config *config)
{
    struct error err;
    struct key_pair pair;
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    played.port_fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    fuzz_require(bind(played.port_fd, (struct sockaddr *)&address, size) == 0 &&
                     getsockname(played.port_fd, (struct sockaddr *)&address, &size) == 0,
                 "holding a port", NULL);
    config->parent = g_strdup_printf("127.0.0.1:%u", ntohs(address.sin_port));
    config->key = fuzz_path("key");
    config->parent_key = fuzz_path("key.pub");
    fuzz_require(key_pair_make(&pair, &err) && key_pair_write(config->key, &pair, "", &err),
                 "making keys", &err);
}

static void start(void)
{
    struct error err;
    struct daemon *daemon = &played.daemon;
    const struct options *options = &played.options;
    folder_remove(options->state_dir);
    *daemon = (struct daemon){
        .runtime = runtime_claim(options->runtime_dir, false, false, &err),
        .state_dir = options->state_dir,
        .is_system = true,
        .options = &played.options,
        .config = &options->config,
        .spool_limits.recorder_bytes = options->config.recorder_bytes,
    };
    fuzz_require(daemon->runtime && daemon_start(daemon, &err), "starting a daemon", &err);
    played.zmq = zmq_ctx_new();
    played.reap = event_new(daemon->base, -1, 0, do_nothing, NULL);
    fuzz_require(plug_open(&played.drain, daemon->base, played.zmq, ZMQ_PUB, read_nothing, NULL),
                 "opening a socket", NULL);
}

static void stop(void)
{
    struct daemon *daemon = &played.daemon;
    event_base_once(daemon->base, -1, EV_TIMEOUT, leave_loop, daemon->base, NULL);
    daemon_run(daemon);
    event_free(played.reap);
    plug_close(&played.drain);
    zmq_ctx_term(played.zmq);
    daemon_clear(daemon);
    runtime_release(daemon->runtime);
}

static void configure(struct options *options, bool has_parent)
{
    options->runtime_dir = fuzz_path("run");
    options->state_dir = fuzz_path("state");
    config_init(&options->config);
    options->config.reserve_bytes = 0;
    if (has_parent)
        name_parent(&options->config);
}

struct daemon *played_daemon(bool has_parent)
{
    if (played.inputs == 0) {
        configure(&played.options, has_parent);
        start();
        atexit(stop);
    } else if (played.inputs % INPUTS_PER_START == 0) {
        stop();
        start();
    }
    played.inputs++;
    return &played.daemon;
}

bool played_report(struct daemon *daemon, GBytes *message)
{
    size_t size;
    const char *bytes = g_bytes_get_data(message, &size);
    struct intake intake;
    if (size < 3 || memcmp(bytes, "PFD", 3) != 0)
        return false;
    intake_report(daemon, (struct sender){getuid(), getpid(), false}, bytes, size, &intake);
    return true;
}

void played_turn(struct daemon *daemon)
{
    for (int i = 0; i < TURNS; i++)
        event_base_loop(daemon->base, EVLOOP_ONCE | EVLOOP_NONBLOCK);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

/* A child sends the next batch of its spool only when the last has been written. */
static void await_spooler(struct daemon *daemon)
{
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    bool is_done = !jobs->len;
    if (jobs->len)
        trace_ingest_flush(daemon->traces, jobs->pdata[jobs->len - 1], set_flag, &is_done);
    while (!is_done)
        event_base_loop(daemon->base, EVLOOP_ONCE);
}

static void take_frame(struct peer *peer, GBytes *frame)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(frame, &size);
    peer_receive(peer, bytes, size);
    if (size && bytes[0] == LINK_SPOOL)
        await_spooler(peer->daemon);
}

bool played_link(struct daemon *daemon, struct input input)
{
    g_autoptr(GBytes) route = daemon->config->parent ? NULL : g_bytes_new_static("route", 5);
    struct peer *peer = peer_create(daemon, &played.drain, route, played.reap);
    peer->address = g_strdup("the fuzzer");
    for (GBytes *frame; (frame = fuzz_next(&input)); g_bytes_unref(frame)) {
        if (!played_report(daemon, frame))
            take_frame(peer, frame);
        else if (peer->host)
            peer_beat(peer, true);
    }
    played_turn(daemon);
    while (workers_are_busy(daemon->queries))
        event_base_loop(daemon->base, EVLOOP_ONCE);
    const bool is_up = peer->host && !peer->ending;
    peer_destroy(peer);
    return is_up;
}
