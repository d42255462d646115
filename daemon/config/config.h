/* The daemon's configuration file: KEY = VALUE lines, as people save them.
 * A new key is a field here, a row in config_keys.c and a commented line in etc/perfd.conf. */
#ifndef PERFD_DAEMON_CONFIG_CONFIG_H
#define PERFD_DAEMON_CONFIG_CONFIG_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

#include "lib/base/error.h"

/* A key that the file lacks has the default of its row, or else is NULL or 0. */
struct config {
    char *runtime_dir;
    char *state_dir;
    char *filter;
    uint64_t recorder_bytes;
    uint64_t reserve_bytes;
    uint64_t operators; /* for config_gid */
    uint64_t quota_jobs;
    uint64_t quota_connections;
    uint64_t quota_memory_bytes;
    uint64_t quota_disk_bytes;
    uint64_t keep_ns;
    uint64_t keep_bytes;
    char *metrics_listen;
    uint64_t metrics_jobs;
    uint64_t metrics_regions;
    char *listen, *parent;
    char *key, *parent_key, *allowed_keys;

    GPtrArray *faults; /* "FILE:LINE: cause" for each line that was left out */
};

/* The defaults. */
void config_init(struct config *config);
void config_clear(struct config *config);

/* False only if the file cannot be read: a wrong line goes into `faults`. With `is_borrowed` the
 * file is another daemon's, and the keys that are CONFIG_NOT_SHARED are checked but not taken. */
bool config_load(struct config *config, const char *path, bool is_borrowed, struct error *err);

/* Move over the values that can change while the daemon runs. Returns the names of the others that
 * differ, for g_free, or NULL. */
char *config_update(struct config *config, struct config *fresh);

/* Of a group that is set. It is kept as one more, since 0 is for none. */
static inline gid_t config_gid(uint64_t group)
{
    return (gid_t)(group - 1);
}

/* Of "HOST:PORT" or "[IPV6]:PORT". `host` has no brackets, and is for g_free. */
bool config_split_address(const char *address, char **host, uint16_t *port);

/* A plain file, since a pipe or a device could keep the daemon from ever starting. */
GBytes *config_read_file(const char *path, unsigned mib_max, struct error *err);

#endif
