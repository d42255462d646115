/* All that a node's daemon needs to relay one job, and that its root needs to listen again after a
 * restart. As text it is one word that a shell leaves alone, and it is a secret. */
#ifndef PERFD_DAEMON_LINK_TICKET_H
#define PERFD_DAEMON_LINK_TICKET_H

#include "lib/keys/keys.h"

struct ticket {
    char *token;
    char *bound; /* the address that the root listens on, or "*" */
    uint16_t port;
    char **hosts; /* the root's addresses */
    struct key_pair root, nodes;
};

/* For a listener on `bound`, with new keys and no port yet. Clear it after a failure too. */
bool ticket_make(struct ticket *ticket, const char *token, const char *bound, struct error *err);

/* The same from text. */
bool ticket_read(struct ticket *ticket, const char *text, struct error *err);

/* Free it with g_free. */
char *ticket_text(const struct ticket *ticket);

void ticket_clear(struct ticket *ticket);

#endif
