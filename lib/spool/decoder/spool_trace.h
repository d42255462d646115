/* The spool as a trace: its words decoded as docs/trace-format.md says. */
#ifndef PERFD_SPOOL_DECODER_SPOOL_TRACE_H
#define PERFD_SPOOL_DECODER_SPOOL_TRACE_H

#include "lib/base/error.h"
#include "lib/trace/trace.h"

/* The events that the folder `spool_dir` holds now; the caller ends with trace_close. Damage that
 * leaves the rest readable is a warning. ERROR_NOT_FOUND when there is no spool. */
struct trace *spool_trace_open(const char *spool_dir, struct error *err);

#endif
