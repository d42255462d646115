#ifndef BENCH_SLICER_H
#define BENCH_SLICER_H

#include "lib/anomaly/blend.h"
#include "simulator.h"

/* A live job's graphs lack the time before each call. */
void slicer_walk(const struct run *run, bool is_live, graph_visitor *visit, void *context);

/* NULL for NO_INDEX. */
const struct path *slicer_path(uint32_t id);

#endif
