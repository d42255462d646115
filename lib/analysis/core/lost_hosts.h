/* The hosts of a job that are lost, and their processes. */
#ifndef PERFD_ANALYSIS_CORE_LOST_HOSTS_H
#define PERFD_ANALYSIS_CORE_LOST_HOSTS_H

#include "lib/analysis/core/scope.h"
#include "lib/model/hosts.h"

/* "host a has been lost since 3.20 s", or the like for several; NULL for none. For g_free. */
char *lost_hosts_phrase(const struct scope *scope);

#endif
