/* Progress on stderr: one line that changes on a terminal, and a line now and then elsewhere. Work
 * that is soon over shows nothing. */
#ifndef PERFD_CLI_BASE_PROGRESS_H
#define PERFD_CLI_BASE_PROGRESS_H

#include "lib/base/progress.h"

/* `doing` is such as "writing traces.otf2", and is copied. */
struct progress *progress_begin(const char *doing);

/* Clears the terminal's line, so call it before printing anything else. Accepts NULL. */
void progress_end(struct progress *progress);

#endif
