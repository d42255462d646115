/* What the files behind source.h share. */
#ifndef PERFD_CLI_SOURCE_SOURCE_STATE_H
#define PERFD_CLI_SOURCE_SOURCE_STATE_H

#include "cli/source/connection.h"
#include "cli/source/source.h"

/* Either `connection` or `job` answers. A foreign source has its `job` once that is needed. */
struct source {
    char *id;
    uid_t uid;       /* of its owner */
    char *directory; /* if the user named one */
    char *state_dir; /* of the daemon or the catalog */
    char *kept_in;   /* the experiment directory that the daemon writes, or NULL */
    char *spool;     /* once it has been asked for */
    bool spool_is_copy;
    struct connection *connection;
    struct foreign *foreign;
    double time_unit_s;
    struct job *job;
    struct naming *naming; /* once it has been asked for */
};

#endif
