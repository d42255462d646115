/* Who knows the user's jobs: each daemon that runs, and each catalog on disk that none serves. */
#ifndef PERFD_CLI_SOURCE_KEEPERS_H
#define PERFD_CLI_SOURCE_KEEPERS_H

#include "cli/source/connection.h"
#include "lib/model/job.h"

struct keeper {
    struct connection *connection; /* NULL for a catalog */
    json_t *status;                /* the daemon's answer to daemon.status */
    char *state_dir;
};

/* An array of struct keeper *, daemons first. A daemon that cannot be asked within `timeout_ms` is
 * passed over with a word on stderr. Free the array with g_ptr_array_unref. */
GPtrArray *keepers_find(int timeout_ms);

#define KEEPERS_TIMEOUT_MS 10000

/* A job of a catalog as it is now; `id` NULL is the newest. */
struct job *keeper_read(const struct keeper *keeper, const char *id, struct error *err);

#endif
