/* Whether a stranger's database can be read at a cost that its size bounds. */
#ifndef PERFD_STORE_SCREENING_H
#define PERFD_STORE_SCREENING_H

#include "lib/store/database.h"

/* Refuses a table that computes, since a few bytes of SQL can make gigabytes for each row, and
 * pages that are reached twice, which can make any number of rows. */
bool screening_admits(sqlite3 *db, struct error *err);

#endif
