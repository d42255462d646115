/* The exports that other commands make by themselves. */
#ifndef PERFD_CLI_EXPORT_EXPORT_H
#define PERFD_CLI_EXPORT_EXPORT_H

#include "lib/formats/exporter.h"

/* NULL, after saying so, when there is none. */
const struct exporter *export_choose(const char *format);

/* Of an experiment directory, to a `path` that is free. */
bool export_directory(const char *dir, const struct exporter *exporter, const char *path,
                      struct error *err);

/* As export_spool, showing its progress and saying the trace's warnings. */
bool export_experiment_trace(const char *spool_dir, const char *anchor, struct error *err);

#endif
