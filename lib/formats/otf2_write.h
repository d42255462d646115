/* A trace as an OTF2 archive; docs/otf2.md says what that holds. */
#ifndef PERFD_FORMATS_OTF2_WRITE_H
#define PERFD_FORMATS_OTF2_WRITE_H

#include "lib/base/progress.h"
#include "lib/trace/anchor.h"
#include "lib/trace/trace.h"

/* `path` ends in OTF2_SUFFIX. Call it only through export.h: libotf2 crashes when it tidies up
 * after a failed write, so a failure leaves everything open for the child's exit to close. */
bool otf2_write(struct trace *trace, const char *path, struct progress *progress,
                struct error *err);

#endif
