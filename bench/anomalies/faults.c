/* Injects the faults one after the other, and notes whom each really hit, when and where. */
#include "simulator.h"

#include <stdio.h>
#include <string.h>

#define FIRST_S 4.0   /* of a run, in which a fault has no past to differ from */
#define SETTLED_S 2.0 /* the same of a phase */
#define APART_S 3.0
#define LONGEST_S 3.0 /* a longer fault might never fit between two checkpoints */

static const char *const kind_names[FAULT_KIND_COUNT] = {
    "rank", "node", "link", "stall", "all", "rank-from-start", "all-from-start", "link-from-start",
};

bool fault_parse(struct fault *fault, const char *text)
{
    char name[20];
    if (sscanf(text, "%19[^:]:%lf:%lf", name, &fault->slowdown, &fault->duration_s) != 3)
        return false;
    while (fault->kind < FAULT_KIND_COUNT && strcmp(name, kind_names[fault->kind]) != 0)
        fault->kind++;
    return fault->kind < FAULT_KIND_COUNT && fault->duration_s <= LONGEST_S;
}

static double step_s(const struct run *run)
{
    const double *kernel_s = run->shape.kernel_s[phase_of(run)];
    return kernel_s[0] + kernel_s[1] + kernel_s[2] + phase_of(run) * run->shape.relax_s +
           run->shape.rebuild_s / run->shape.rebuild_every;
}

/* A fault keeps clear of checkpoints and changes of phase, so that its label has one meaning. */
static bool has_room(const struct run *run, const struct fault *fault)
{
    const int phase = run->shape.phase_every, checkpoint = run->shape.checkpoint_every;
    const int left = MIN(phase - run->step % phase, checkpoint - run->step % checkpoint);
    const double slowed_s = fault->kind == STALL ? 0 : fault->duration_s;
    return run->now[0] >= MAX(FIRST_S, run->next_fault_s) && run->step % checkpoint > 2 &&
           run->step % phase * step_s(run) >= SETTLED_S && (left - 4) * step_s(run) > slowed_s;
}

static bool is_link(const struct fault *fault)
{
    return fault->kind == SLOW_LINK || fault->kind == LINK_FROM_START;
}

static void begin(struct run *run, struct fault *fault)
{
    do {
        const int direction = g_rand_int_range(run->random, 0, run->shape.directions);
        fault->rank = g_rand_int_range(run->random, 0, run->size);
        fault->far_node = node_of(run, machine_neighbour(run, fault->rank, direction));
    } while (is_link(fault) && fault->far_node == node_of(run, fault->rank));
    const bool is_narrow =
        fault->kind == STALL || (fault->kind != SLOW_NODE && g_rand_boolean(run->random));
    fault->kernel = is_narrow ? g_rand_int_range(run->random, 0, KERNELS) : -1;
    fault->since_s = run->now[fault->rank];
    fault->start_s = INFINITY;
    fault->is_hit = g_new0(bool, run->size);
    run->fault = fault;
    run->faults_begun++;
}

static bool is_over(const struct run *run, const struct fault *fault)
{
    return fault->kind < RANK_FROM_START && fault->end_s - fault->start_s >= fault->duration_s &&
           run->now[fault->rank] - fault->since_s >= fault->duration_s;
}

void faults_before_step(struct run *run)
{
    if (run->fault && is_over(run, run->fault)) {
        run->next_fault_s = run->fault->end_s + APART_S + g_rand_double(run->random);
        run->fault = NULL;
    }
    if (run->fault || run->faults_begun == run->fault_count)
        return;
    struct fault *next = &run->faults[run->faults_begun];
    if (next->kind >= RANK_FROM_START || has_room(run, next))
        begin(run, next);
}

static double note(struct fault *fault, enum part region, double start_s, double usual_s,
                   double added_s)
{
    fault->start_s = fmin(fault->start_s, start_s);
    fault->end_s = fmax(fault->end_s, start_s + usual_s + added_s);
    fault->added_s[region] += added_s;
    return added_s;
}

static bool slows(const struct run *run, const struct fault *fault, int rank)
{
    switch (fault->kind) {
    case SLOW_LINK:
    case LINK_FROM_START:
        return false;
    case SLOW_NODE:
        return node_of(run, rank) == node_of(run, fault->rank);
    case ALL_SLOW:
    case ALL_FROM_START:
        return true;
    default:
        return rank == fault->rank;
    }
}

double fault_on_compute(struct run *run, int rank, enum part region, double seconds)
{
    struct fault *fault = run->fault;
    if (!fault || !slows(run, fault, rank))
        return 0;
    double added_s = seconds * fault->slowdown;
    if (fault->kernel >= 0) {
        if ((int)region != FORCES + fault->kernel)
            return 0;
        added_s *= step_s(run) / run->shape.kernel_s[phase_of(run)][fault->kernel];
    }
    fault->is_hit[rank] = true;
    return note(fault, region, run->now[rank], seconds,
                fault->kind == STALL ? fault->duration_s : added_s);
}

/* Light ranks have time to spare. The delay uses that up, and then slows the whole job. */
double fault_on_message(struct run *run, int from, int to, double sent_s)
{
    struct fault *fault = run->fault;
    if (!fault || !is_link(fault))
        return 0;
    const int near = node_of(run, fault->rank), far = fault->far_node;
    const int source = node_of(run, from), target = node_of(run, to);
    if (!(source == near && target == far) && !(source == far && target == near))
        return 0;
    const double lightest = fmin(run->ranks[from].work, run->ranks[to].work);
    const double pace = (1 + run->shape.uneven) * (1 + 2 * run->shape.noise); /* of the slowest */
    const double work = pace * (1 + fault->slowdown) - lightest;
    const int in_turn = run->shape.is_blocking ? 2 : 1; /* there, and then back */
    fault->is_hit[from] = fault->is_hit[to] = true;
    return note(fault, run->shape.is_blocking ? SENDRECV : WAITALL, sent_s, 0,
                step_s(run) * work / run->ranks[from].speed / in_turn);
}

static void print_fault(const struct run *run, const struct fault *fault)
{
    printf("{\"kind\": \"%s\", \"slowdown\": %g, \"start_s\": %.6f, \"end_s\": %.6f, \"ranks\": [",
           kind_names[fault->kind], fault->slowdown, fault->start_s, fault->end_s);
    for (int rank = 0, count = 0; rank < run->size; rank++)
        if (fault->is_hit[rank])
            printf("%s%d", count++ ? ", " : "", rank);
    printf("], \"added_s\": {");
    for (int region = 0, count = 0; region < REGION_COUNT; region++)
        if (fault->added_s[region] > 0 && (region >= INIT || !run->shape.is_bare))
            printf("%s\"%s\": %.6f", count++ ? ", " : "", region_names[region],
                   fault->added_s[region]);
    printf("}}");
}

void faults_print(const struct run *run)
{
    const struct shape *shape = &run->shape;
    printf("{\"seconds\": %.6f, \"shape\": {\"bare\": %d, \"blocking\": %d, \"neighbours\": %d, "
           "\"node_size\": %d, \"step_s\": %.4f, \"reduce_every\": %d, \"rebuild_every\": %d, "
           "\"checkpoint_every\": %d, \"phase_every\": %d, \"uneven\": %.2f}, \"labels\": [",
           run->now[0], shape->is_bare, shape->is_blocking, shape->directions, shape->node_size,
           shape->step_s, shape->reduce_every, shape->rebuild_every, shape->checkpoint_every,
           shape->phase_every, shape->uneven);
    for (int i = 0; i < run->faults_begun; i++) {
        fputs(i ? ", " : "", stdout);
        print_fault(run, &run->faults[i]);
    }
    puts("]}");
}
