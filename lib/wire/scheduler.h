/* What a batch system calls the job that a process belongs to.
 *
 * An id is "SCHEDULER:JOB", with ".STEP" for a step of Slurm's. A job may have several spellings,
 * so ids come as words with a blank between them, the usual one first:
 * "slurm:1234_3.0 slurm:1237.0". */
#ifndef PERFD_WIRE_SCHEDULER_H
#define PERFD_WIRE_SCHEDULER_H

#include <stdbool.h>

#define SCHEDULER_IDS_MAX 256

/* Those of the calling process; "" outside a batch system. */
void scheduler_ids_find(char ids[SCHEDULER_IDS_MAX]);

/* Whether `typed`, with or without its scheduler, is one of `ids` (may be NULL), or the job or
 * array that one of them is a part of. */
bool scheduler_ids_match(const char *ids, const char *typed);

#endif
