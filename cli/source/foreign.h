/* Another tool's file or folder as a source. Opening only tells its format. */
#ifndef PERFD_CLI_SOURCE_FOREIGN_H
#define PERFD_CLI_SOURCE_FOREIGN_H

#include "lib/formats/importer.h"

struct foreign;

/* ERROR_NOT_FOUND when it is of no known format. */
struct foreign *foreign_open(const char *path, struct error *err);

/* Accepts NULL. */
void foreign_close(struct foreign *foreign);

/* Reads it anew, and shows progress if that takes long. The job is the caller's. */
struct job *foreign_job(const struct foreign *foreign, double time_unit_s, struct error *err);

/* ERROR_NOT_FOUND when it is only a profile. */
struct trace *foreign_trace(const struct foreign *foreign, struct error *err);

#endif
