/* Which thread is the reporter. It needs nothing else of the client, since the clock asks too. */
#ifndef PERFD_CORE_REPORTER_MARK_H
#define PERFD_CORE_REPORTER_MARK_H

#include <stdbool.h>

/* Says whether the calling thread is the reporter from now on. */
void reporter_mark(bool is_caller);
bool reporter_is_caller(void);

#endif
