/* Other users, as an operator names them. */
#ifndef PERFD_CLI_BASE_USERS_H
#define PERFD_CLI_BASE_USERS_H

#include <sys/types.h>

#include "lib/base/error.h"

/* `name` may be a number too. */
bool user_find(const char *name, uid_t *uid, struct error *err);

#endif
