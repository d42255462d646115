/* The one file of a process that is overwritten: its counts, and the marks that say how far its
 * idle threads have gone on. It has two slots, so that one is sound while the other is written. */
#ifndef PERFD_SPOOL_LATEST_H
#define PERFD_SPOOL_LATEST_H

#include <glib.h>

#include "lib/wire/codec.h"

struct latest {
    uint64_t serial;  /* from 1 */
    uint64_t segment; /* this and the next: where the process's events then ended */
    uint64_t offset;
    uint64_t events;
    uint64_t given_up;
};

/* A frame's records are these numbers, and then a message. */
void latest_put(struct wire_writer *writer, const struct latest *latest);
struct latest latest_get(struct wire_reader *records);

/* Where in the file such a frame goes. */
uint64_t latest_slot(const struct latest *latest, size_t records_size);

/* Returns the message. NULL, with `latest` zeroed, if no slot is sound. */
GBytes *latest_read(const char *dir, uint64_t process, struct latest *latest);

#endif
