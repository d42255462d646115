/* The filter of processes that name none, which they read from the runtime directory. */
#ifndef PERFD_DAEMON_CONFIG_SITE_FILTER_H
#define PERFD_DAEMON_CONFIG_SITE_FILTER_H

#include "lib/base/error.h"

/* Check the filter at `path` and copy it there. With a NULL `path`, and after a failure, the
 * directory is left with none. */
bool site_filter_publish(const char *runtime_dir, const char *path, struct error *err);

/* Whether it could be published. NULL, for no filter, can. */
bool site_filter_check(const char *path, struct error *err);

#endif
