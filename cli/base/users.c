#include "cli/base/users.h"

#include <glib.h>
#include <pwd.h>
#include <stdint.h>

bool user_find(const char *name, uid_t *uid, struct error *err)
{
    const struct passwd *entry = getpwnam(name);
    guint64 number = entry ? entry->pw_uid : 0;
    if (!entry && !g_ascii_string_to_unsigned(name, 10, 0, UINT32_MAX - 1, &number, NULL))
        return error_set(err, ERROR_INVALID, "there is no user \"%.100s\"", name);
    *uid = (uid_t)number;
    return true;
}
