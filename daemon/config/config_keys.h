/* The keys of the configuration file, and the types of their values. */
#ifndef PERFD_DAEMON_CONFIG_CONFIG_KEYS_H
#define PERFD_DAEMON_CONFIG_CONFIG_KEYS_H

#include "daemon/config/config.h"

/* Exactly one of the parsers is set: the first for a `char *` field, the other for a uint64_t. */
struct config_type {
    const char *rule; /* completes "KEY must be" */
    char *(*parse_text)(const char *value, const char *dir_of_file);
    bool (*parse_number)(const char *value, uint64_t *number);
};

extern const struct config_type config_path;      /* a relative one starts at the file */
extern const struct config_type config_directory; /* absolute */
extern const struct config_type config_address;   /* for config_split_address */
extern const struct config_type config_size;      /* bytes, 1M or more */
extern const struct config_type config_duration;  /* nanoseconds, above 0 */
extern const struct config_type config_count;     /* 1 or more */
extern const struct config_type config_group;     /* for config_gid */
extern const struct config_type config_few;       /* 0 to 100 */

enum config_flag {
    CONFIG_RELOADS = 1,    /* takes effect on a reload: read it anew at each use, on the loop */
    CONFIG_NOT_SHARED = 2, /* a user's daemon does not take it from the site's file */
    CONFIG_OPTIONAL = 4,   /* may be "none", which is NULL or 0 */
};

struct config_key {
    const char *name;
    const struct config_type *type;
    size_t offset;             /* in struct config */
    const char *default_value; /* as the file would have it, or NULL */
    unsigned flags;
};

/* Ends with a row that has no name. */
extern const struct config_key config_keys[];

/* False, with nothing changed, if `value` breaks the key's rule. */
bool config_set(struct config *config, const struct config_key *key, const char *value,
                const char *dir_of_file);

#endif
