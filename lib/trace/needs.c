#include "lib/trace/needs.h"

/* A trace does not say who a rank's neighbours are, so COLLECTIVE_NEIGHBOURS has no row. */
static const struct need needs[COLLECTIVE_COUNT] = {
    [COLLECTIVE_BARRIER] = {ALL_NEED_ALL, false},
    [COLLECTIVE_BCAST] = {ALL_NEED_ROOT, false},
    [COLLECTIVE_GATHER] = {ROOT_NEEDS_ALL, false},
    [COLLECTIVE_GATHERV] = {ROOT_NEEDS_ALL, true},
    [COLLECTIVE_SCATTER] = {ALL_NEED_ROOT, false},
    [COLLECTIVE_SCATTERV] = {ALL_NEED_ROOT, true},
    [COLLECTIVE_ALLGATHER] = {ALL_NEED_ALL, false},
    [COLLECTIVE_ALLGATHERV] = {ALL_NEED_ALL, true},
    [COLLECTIVE_ALLTOALL] = {ALL_NEED_ALL, false},
    [COLLECTIVE_ALLTOALLV] = {ALL_NEED_ALL, true},
    [COLLECTIVE_ALLTOALLW] = {ALL_NEED_ALL, true},
    [COLLECTIVE_ALLREDUCE] = {ALL_NEED_ALL, false},
    [COLLECTIVE_REDUCE] = {ROOT_NEEDS_ALL, false},
    [COLLECTIVE_REDUCE_SCATTER] = {ALL_NEED_ALL, true},
    [COLLECTIVE_SCAN] = {EACH_NEEDS_LOWER, false},
    [COLLECTIVE_EXSCAN] = {EACH_NEEDS_LOWER, false},
    [COLLECTIVE_REDUCE_SCATTER_BLOCK] = {ALL_NEED_ALL, false},
    [COLLECTIVE_CREATE] = {ALL_NEED_ALL, true},
    [COLLECTIVE_DESTROY] = {ALL_NEED_ALL, true},
    [COLLECTIVE_ALLOCATE] = {ALL_NEED_ALL, true},
    [COLLECTIVE_DEALLOCATE] = {ALL_NEED_ALL, true},
    [COLLECTIVE_ALLOCATE_WINDOW] = {ALL_NEED_ALL, true},
    [COLLECTIVE_FREE_WINDOW] = {ALL_NEED_ALL, true},
};

/* A call with nothing to move may return at once, whatever its kind. */
struct need need_of(enum trace_collective operation, bool is_on_window, bool moves_data)
{
    struct need need = operation < COLLECTIVE_COUNT ? needs[operation] : (struct need){0};
    need.may_leave_early |= is_on_window || (operation != COLLECTIVE_BARRIER && !moves_data);
    return need;
}
