/* All that a node needs to join a job of `perfctl run`. It holds the job's keys, so it travels in
 * the environment, which launchers send over their own connections. */
#ifndef PERFD_CLI_LAUNCHERS_PARCEL_H
#define PERFD_CLI_LAUNCHERS_PARCEL_H

#include <glib.h>

#include "lib/base/error.h"

struct parcel {
    char *host;       /* of `perfctl run` */
    char *ticket;     /* "" if ranks go to the daemon that is on their node */
    char **variables; /* NAME=value: PERFD_* as `perfctl run` set them */
    GBytes *filter;   /* the text of PERFD_FILTER; may be empty */
};

/* Puts it into as many variables as it takes, VARIABLE_0 and up, and returns their names. */
char **parcel_send(const struct parcel *parcel, const char *variable, char ***environment,
                   struct error *err);

/* Takes it out of the caller's environment. False if there is none, or none of this version.
 * Clear it either way. */
bool parcel_receive(struct parcel *parcel);

/* Whether the caller's environment has one. */
bool parcel_has_come(void);

void parcel_clear(struct parcel *parcel);

#endif
