/* An age past which jobs are removed, as people type it. */
#ifndef PERFD_STORE_AGE_H
#define PERFD_STORE_AGE_H

#include <stdbool.h>

#define AGE_RULE "a time such as 30d, 12h or 90min (m alone could be months)"

/* Whether it ends in a bare m. Whoever means six months must not lose all but six minutes. */
bool age_may_be_months(const char *text);

#endif
