/* Finding a job by the id that its batch system gave it. */
#ifndef PERFD_CLI_SOURCE_SCHEDULED_H
#define PERFD_CLI_SOURCE_SCHEDULED_H

#include "cli/source/keepers.h"

/* Whether a name has the look of such an id, as "1234_3.0" and "flux:f3ETxsR9H" do. */
bool scheduled_may_be(const char *name);

/* The newest job that `typed` names, and its keeper among `keepers`; NULL if there is none.
 * Where it names several, as the steps of one Slurm job, the choice is said on stderr. */
json_t *scheduled_find(const GPtrArray *keepers, const char *typed, struct keeper **keeper);

/* perfd's job `number` is about to be read. Says so if the number is also that of another of the
 * user's jobs in the batch system. */
void scheduled_warn_of_namesake(const GPtrArray *keepers, const char *number, const char *ids);

#endif
