/* A wire_writer that grows on GLib's heap. */
#ifndef PERFD_BASE_HEAP_WRITER_H
#define PERFD_BASE_HEAP_WRITER_H

#include <glib.h>

#include "lib/wire/codec.h"

struct wire_writer heap_writer(void);

/* What was written; the writer is used up. */
GBytes *heap_writer_finish(struct wire_writer *writer);

#endif
