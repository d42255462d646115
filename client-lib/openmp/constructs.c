#include "client-lib/openmp/constructs.h"

static const char *const texts[CONSTRUCT_COUNT] = {
    [CONSTRUCT_PARALLEL] = "omp parallel",
    [CONSTRUCT_TEAMS] = "omp teams",
    [CONSTRUCT_IDLE] = "omp idle",
    [CONSTRUCT_LOOP] = "omp loop",
    [CONSTRUCT_SECTIONS] = "omp sections",
    [CONSTRUCT_SINGLE] = "omp single",
    [CONSTRUCT_TASK] = "omp task",
    [CONSTRUCT_BARRIER] = "omp barrier",
    [CONSTRUCT_IMPLICIT_BARRIER] = "omp implicit barrier",
    [CONSTRUCT_TASKWAIT] = "omp taskwait",
    [CONSTRUCT_TASKGROUP_WAIT] = "omp taskgroup wait",
    [CONSTRUCT_CRITICAL_WAIT] = "omp critical wait",
    [CONSTRUCT_LOCK_WAIT] = "omp lock wait",
    [CONSTRUCT_ORDERED_WAIT] = "omp ordered wait",
};

static const struct perfd_name *names[CONSTRUCT_COUNT];

void constructs_init(void)
{
    for (size_t i = CONSTRUCT_NONE + 1; i < CONSTRUCT_COUNT; i++)
        names[i] = perfd_intern(WIRE_OPENMP, texts[i]);
}

const struct perfd_name *construct_name(enum construct construct)
{
    return names[construct];
}

struct perfd_node *construct_try(enum construct construct, const void *site, bool *is_counted)
{
    *is_counted = false;
    if (construct == CONSTRUCT_NONE)
        return NULL;
    const struct perfd_node *before = perfd_here();
    struct perfd_node *node = perfd_enter(names[construct], site);
    *is_counted = node;
    /* A call that is folded into an open overflow row would tie its task to this thread. */
    if (node && node == before)
        perfd_leave(node);
    return node != before && node == perfd_here() ? node : NULL;
}

struct perfd_node *construct_enter(enum construct construct, const void *site)
{
    bool is_counted;
    return construct_try(construct, site, &is_counted);
}
