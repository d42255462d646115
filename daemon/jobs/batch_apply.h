/* Applies several reports of one process in one go. */
#ifndef PERFD_DAEMON_JOBS_BATCH_APPLY_H
#define PERFD_DAEMON_JOBS_BATCH_APPLY_H

#include "daemon/jobs/sources.h"

struct report_bytes {
    uint8_t *data;
    size_t size;
};

/* They have sound heads, are not full, come oldest first, and are overwritten. From one that is
 * malformed or out of sequence on, none is applied. The process is then asked for a full one when
 * it next reports, and until that comes its light paths may be behind. */
void batch_apply(struct source *source, struct report_bytes *reports, uint32_t count);

#endif
