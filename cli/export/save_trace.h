/* The part of `perfctl save` that copies a job's trace. */
#ifndef PERFD_CLI_EXPORT_SAVE_TRACE_H
#define PERFD_CLI_EXPORT_SAVE_TRACE_H

#include "cli/source/source.h"

/* Copy the spool into the experiment directory `dir`, and write traces.otf2 from the copy. */
bool save_trace(struct source *source, const char *dir, struct error *err);

#endif
