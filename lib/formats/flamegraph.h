/* A flame graph as SVG, with no script: all threads summed, callers below. */
#ifndef PERFD_FORMATS_FLAMEGRAPH_H
#define PERFD_FORMATS_FLAMEGRAPH_H

#include "lib/formats/exporter.h"

bool flamegraph_write(const struct job *job, const char *path, struct error *err);

#endif
