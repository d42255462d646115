#include "daemon/relay/clocks.h"

#include "daemon/relay/host_clocks.h"
#include "daemon/relay/upward.h"
#include "lib/base/host.h"
#include "lib/clock/now.h"
#include "lib/spool/clocks.h"

#define STATE "clocks"
#define PROBES_KEPT 16
#define ECHOES_PER_PROBE 4 /* the first wakes both ends, and the best bounds of all are kept */
/* A short job needs its drift soon, so probes are frequent while a connection is young. */
#define PAUSE_MIN_MS 100
#define PAUSE_MAX_MS 4000
#define PAUSE_SHARE 4

struct prober {
    struct peer *child;
    struct event *timer;
    int64_t up_ns;
    int64_t sent_ns; /* when it was asked for the echo that is due, or 0 */
    unsigned echoes; /* in the latest probe */
    struct clock_probe probes[PROBES_KEPT];
    size_t count;
    uint64_t made;
    struct clock_fit fit;
};

static void ask(struct prober *prober)
{
    struct wire_writer frame = heap_writer();
    wire_put_uint(&frame, prober->echoes == ECHOES_PER_PROBE - 1);
    prober->sent_ns = now_monotonic_ns();
    peer_send(prober->child, LINK_PROBE, &frame);
}

static void begin_probe(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct prober *prober = data;
    prober->echoes = 0;
    ask(prober);
}

static void destroy_prober(void *data)
{
    struct prober *prober = data;
    event_free(prober->timer);
    g_free(prober);
}

void clocks_hear_up(struct peer *child)
{
    struct prober *prober = g_new(struct prober, 1);
    *prober = (struct prober){.child = child,
                              .timer = evtimer_new(child->daemon->base, begin_probe, prober),
                              .up_ns = now_monotonic_ns()};
    peer_set_state(child, STATE, prober, destroy_prober);
    ask(prober);
}

void clocks_take_probe(struct peer *parent, struct wire_reader *fields)
{
    struct wire_writer frame = heap_writer();
    wire_put_int(&frame, now_epoch_ns());
    wire_put_uint(&frame, (uint64_t)now_monotonic_ns());
    if (wire_get_uint(fields))
        host_clocks_put(parent->daemon, &frame);
    peer_send(parent, LINK_ECHO, &frame);
    if (clocks_are_compared(parent))
        return;
    peer_set_state(parent, STATE, parent, NULL);
    upward_flush(parent->daemon);
}

bool clocks_are_compared(struct peer *parent)
{
    return peer_state(parent, STATE);
}

/* A clock that has jumped, as after a suspension, begins afresh. */
static void add_echo(struct prober *prober, struct clock_probe echo)
{
    struct clock_probe *probes = prober->probes;
    if (prober->count && !clock_probes_agree(probes[prober->count - 1], echo))
        prober->count = 0;
    if (prober->count && prober->echoes) {
        probes[prober->count - 1] = clock_probes_join(probes[prober->count - 1], echo);
        return;
    }
    if (prober->count == PROBES_KEPT)
        memmove(probes, probes + 1, --prober->count * sizeof *probes);
    probes[prober->count++] = echo;
    prober->made++;
}

static struct host_clock clock_of(const struct clock_fit *fit, int64_t child_epoch_ns)
{
    return (struct host_clock){
        .offset_ns = child_epoch_ns - fit->lead_ns - now_epoch_ns(),
        .error_ns = fit->error_ns,
        .drift = -fit->slope / (1 + fit->slope),
        .has_drift = fit->slope_error < CLOCK_DRIFT_KNOWN,
    };
}

void clocks_take_echo(struct peer *child, struct wire_reader *fields)
{
    const int64_t now_ns = now_monotonic_ns(), epoch_ns = wire_get_int(fields);
    const uint64_t stamp = wire_get_uint(fields);
    struct prober *prober = peer_state(child, STATE);
    fields->failed |= !prober->sent_ns || stamp >= CLOCK_NS_MAX || !clock_is_epoch(epoch_ns);
    if (fields->failed)
        return;
    const int64_t at_ns = (int64_t)stamp;
    add_echo(prober, (struct clock_probe){at_ns, prober->sent_ns - at_ns, now_ns - at_ns});
    prober->sent_ns = 0;
    if (++prober->echoes < ECHOES_PER_PROBE)
        ask(prober);
    else
        timer_start(prober->timer, CLAMP((now_ns - prober->up_ns) / 1000000 / PAUSE_SHARE,
                                         PAUSE_MIN_MS, PAUSE_MAX_MS));
    prober->fit = clock_fit(prober->probes, prober->count, at_ns);
    host_clocks_take(child, clock_of(&prober->fit, epoch_ns), fields);
}

const struct clock_fit *clocks_fit(struct peer *child)
{
    const struct prober *prober = peer_state(child, STATE);
    return prober->count ? &prober->fit : NULL;
}

/* One that may still get better is told only if it is the first, and then again. */
GBytes *clocks_news(struct peer *child, const struct job *job, uint64_t *told)
{
    const struct prober *prober = peer_state(child, STATE);
    const size_t open = prober->sent_ns && prober->echoes;
    const size_t count = (size_t)MIN(prober->made - *told, prober->count);
    if (count == 0 || (count == open && *told))
        return NULL;
    struct wire_writer records = heap_writer();
    clocks_put(&records, child->host, host_name(), job->epoch_ns,
               prober->probes + prober->count - count, MAX(count - open, 1));
    *told = prober->made - open;
    return heap_writer_finish(&records);
}
