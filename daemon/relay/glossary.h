/* The definitions of a job that its parent has been told on this connection. All processes of the
 * job share them, so a name goes up once for a node, and not once for each rank. */
#ifndef PERFD_DAEMON_RELAY_GLOSSARY_H
#define PERFD_DAEMON_RELAY_GLOSSARY_H

#include "daemon/relay/fields.h"

struct glossary {
    struct wire_writer news; /* records that must go before whatever refers to them */
    GHashTable *ids;         /* by text or region */
    guint sites, paths, origins;
};

void glossary_init(struct glossary *glossary);
void glossary_clear(struct glossary *glossary);

/* The id of a name, which is new if need be. `text` is one of the job's; NULL has 0. */
uint32_t glossary_text(struct glossary *glossary, const char *text);
uint32_t glossary_region(struct glossary *glossary, const struct region *region);

/* Adds the job's new sites, paths and origins, which keep their ids, and moves all news to `out`.
 */
void glossary_put(struct glossary *glossary, const struct job *job, struct wire_writer *out);

#endif
