#include <grp.h>

#include "daemon/config/config_keys.h"
#include "lib/store/age.h"
#include "lib/wire/settings.h"

#define SIZE_MIN (UINT64_C(1) << 20)
#define HOST_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_*"

static char *parse_path(const char *value, const char *dir)
{
    if (!value[0])
        return NULL;
    return g_path_is_absolute(value) ? g_strdup(value) : g_build_filename(dir, value, NULL);
}

static char *parse_directory(const char *value, const char *dir G_GNUC_UNUSED)
{
    return g_path_is_absolute(value) ? g_strdup(value) : NULL;
}

bool config_split_address(const char *address, char **host, uint16_t *port)
{
    guint64 number;
    const char *colon = strrchr(address, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT16_MAX, &number, NULL))
        return false;
    const size_t bracket = address[0] == '[' && colon[-1] == ']';
    g_autofree char *name = g_strndup(address + bracket, (size_t)(colon - address) - 2 * bracket);
    if (!name[0] || name[strspn(name, bracket ? HOST_LETTERS ":%" : HOST_LETTERS)])
        return false;
    *host = g_steal_pointer(&name);
    *port = (uint16_t)number;
    return true;
}

static char *parse_address(const char *value, const char *dir G_GNUC_UNUSED)
{
    g_autofree char *host = NULL;
    uint16_t port;
    return config_split_address(value, &host, &port) ? g_strdup(value) : NULL;
}

static bool parse_large_size(const char *value, uint64_t *bytes)
{
    return parse_size(value, bytes) && *bytes >= SIZE_MIN;
}

/* A bare number could as well mean days as seconds. */
static bool parse_time(const char *value, uint64_t *ns)
{
    return parse_duration(value, ns) && *ns > 0 && g_ascii_isalpha(value[strlen(value) - 1]) &&
           !age_may_be_months(value);
}

static bool parse_count(const char *value, uint64_t *count)
{
    return g_ascii_string_to_unsigned(value, 10, 1, UINT32_MAX, count, NULL);
}

static bool parse_group(const char *value, uint64_t *group)
{
    const struct group *entry = getgrnam(value);
    guint64 gid = entry ? entry->gr_gid : 0;
    if (!entry && !g_ascii_string_to_unsigned(value, 10, 0, UINT32_MAX - 1, &gid, NULL))
        return false;
    *group = gid + 1;
    return true;
}

const struct config_type config_group = {"the name or number of a group that exists", NULL,
                                         parse_group};

static bool parse_few(const char *value, uint64_t *count)
{
    return g_ascii_string_to_unsigned(value, 10, 0, 100, count, NULL);
}

const struct config_type config_path = {"a path", parse_path, NULL};
const struct config_type config_directory = {"an absolute path", parse_directory, NULL};
const struct config_type config_address = {"HOST:PORT", parse_address, NULL};
const struct config_type config_size = {"a size of 1M or more, such as 500M", NULL,
                                        parse_large_size};
const struct config_type config_duration = {AGE_RULE, NULL, parse_time};
const struct config_type config_count = {"a whole number of 1 or more", NULL, parse_count};
const struct config_type config_few = {"a whole number from 0 to 100", NULL, parse_few};
