/* How long the simulated calls take. A rank waits only for what it needs of others, so a delay
 * spreads by one neighbour with each exchange, and to everyone at a collective. */
#include "simulator.h"

#define JITTERS_PER_S 1.0 /* of a rank's computing, each of 1 to 4 ms */
#define WANDER 0.01       /* noise that does not average out within a slice */
#define WANDER_S 0.3
#define CALL_S 2e-6
#define LATENCY_S 5e-6
#define BYTES_PER_S 2e9 /* between nodes; four times that within one */

int machine_neighbour(const struct run *run, int rank, int direction)
{
    const int sign = direction % 2 ? -1 : 1, columns = run->columns;
    if (direction < 2)
        return rank - rank % columns + (rank + columns + sign) % columns;
    return (rank + run->size + sign * columns) % run->size;
}

/* All ranks drift together, and each by a third as much on its own. */
void machine_set_speeds(struct run *run)
{
    const double angle = 2 * G_PI * run->step * run->shape.step_s / run->shape.drift_period_s;
    const double kept = exp(-run->shape.step_s / WANDER_S);
    const double common = sin(angle + run->ranks[0].drift_angle);
    for (struct rank *rank = run->ranks; rank < run->ranks + run->size; rank++) {
        const double drift = run->shape.drift * (common + sin(1.5 * angle + rank->drift_angle) / 3);
        rank->wander = kept * rank->wander + sqrt(1 - kept * kept) * WANDER * normal(run->random);
        rank->speed = 1 / (1 + drift + rank->wander);
    }
}

void machine_mark(struct run *run, int kind, enum part region)
{
    const struct operation mark = {.kind = kind, .region = region};
    g_array_append_val(run->operations, mark);
}

/* Returns the call's ends, to be filled. */
static double *add_call(struct run *run, enum part region, int direction)
{
    const struct operation call = {CALL, region, direction, g_new(double, run->size)};
    g_array_append_val(run->operations, call);
    return call.ends;
}

static double call_s(struct run *run)
{
    return CALL_S * (1 + g_rand_double(run->random));
}

void machine_compute(struct run *run, enum part region, double seconds)
{
    double *ends = add_call(run, region, 0);
    for (int rank = 0; rank < run->size; rank++) {
        double own_s = seconds * run->ranks[rank].work / run->ranks[rank].speed;
        own_s *= exp(run->shape.noise * normal(run->random));
        if (g_rand_double(run->random) < own_s * JITTERS_PER_S)
            own_s += g_rand_double_range(run->random, 1e-3, 4e-3);
        ends[rank] = run->now[rank] + own_s + fault_on_compute(run, rank, region, own_s);
    }
    run->now = ends;
}

static double arrival_s(struct run *run, int to, int direction, const double *sent)
{
    const int from = machine_neighbour(run, to, direction ^ 1);
    const double rate = BYTES_PER_S * (node_of(run, from) == node_of(run, to) ? 4 : 1);
    const double way_s = LATENCY_S + run->shape.message_bytes / rate;
    return sent[from] + way_s * (1 + g_rand_double(run->random) / 2) +
           fault_on_message(run, from, to, sent[from]);
}

static void post(struct run *run, enum part region, int direction)
{
    double *ends = add_call(run, region, direction);
    for (int rank = 0; rank < run->size; rank++)
        ends[rank] = run->now[rank] + call_s(run);
    run->now = ends;
}

/* For the messages in the directions from `first` to before `last`, which left at `sent`. */
static void receive(struct run *run, enum part region, int first, int last,
                    const double *const *sent)
{
    double *ends = add_call(run, region, first);
    for (int rank = 0; rank < run->size; rank++) {
        double end_s = run->now[rank];
        for (int direction = first; direction < last; direction++)
            end_s = fmax(end_s, arrival_s(run, rank, direction, sent[direction]));
        ends[rank] = end_s + call_s(run);
    }
    run->now = ends;
}

void machine_exchange(struct run *run)
{
    const int count = run->shape.directions;
    const bool is_blocking = run->shape.is_blocking;
    const double *sent[4];
    for (int direction = 0; direction < count && !is_blocking; direction++)
        post(run, IRECV, direction);
    for (int direction = 0; direction < count; direction++) {
        sent[direction] = run->now;
        if (is_blocking)
            receive(run, SENDRECV, direction, direction + 1, sent);
        else
            post(run, ISEND, direction);
    }
    if (!is_blocking)
        receive(run, WAITALL, 0, count, sent);
}

void machine_collect(struct run *run, enum part region, double seconds)
{
    double *ends = add_call(run, region, 0), last_s = 0;
    for (int rank = 0; rank < run->size; rank++)
        last_s = fmax(last_s, run->now[rank]);
    seconds += 2 * LATENCY_S * log2(run->size);
    for (int rank = 0; rank < run->size; rank++)
        ends[rank] = last_s + seconds * (1 + g_rand_double(run->random) / 10);
    run->now = ends;
}
