/* A user's SQL: reading it, and letting through only what reads. */
#ifndef PERFD_CLI_VIEWS_STATEMENT_H
#define PERFD_CLI_VIEWS_STATEMENT_H

#include <sqlite3.h>

/* Standard input as UTF-8 with plain line ends; free it with g_free. NULL after saying why not. */
char *statement_read_stdin(void);

/* The one statement in `text`. NULL after saying what is wrong with it, and where. */
sqlite3_stmt *statement_prepare(sqlite3 *db, const char *text);

#endif
