/* One reading of the daemon for /metrics: begun on the loop, and finished in another thread. */
#ifndef PERFD_DAEMON_METRICS_METRICS_PAGE_H
#define PERFD_DAEMON_METRICS_METRICS_PAGE_H

#include <glib.h>

#include "daemon/base/state.h"

struct metrics_page *metrics_page_begin(struct daemon *daemon);

/* The text; the page is used up. */
GBytes *metrics_page_finish(struct metrics_page *page);

#endif
