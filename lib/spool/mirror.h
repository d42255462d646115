/* A copy of a spool inside that of a parent daemon. Files only grow, so the copy goes on from their
 * sizes after any interruption, and what has not been sent waits on the disk, not in memory.
 *
 * A batch from the source is taken by the copy, whose receipt the source needs for the next one.
 * docs/link-protocol.md has their fields. Like the writer, all this may block on the disk. */
#ifndef PERFD_SPOOL_MIRROR_H
#define PERFD_SPOOL_MIRROR_H

#include "lib/spool/writer.h"

#define MIRROR_BATCH_BYTES (256u << 10)

struct mirror_source;

/* For one connection: it believes nothing of the copy. */
struct mirror_source *mirror_source_create(const char *dir);
void mirror_source_destroy(struct mirror_source *source);

/* Begins a round, which brings the copy up to what the spool holds now. */
void mirror_source_survey(struct mirror_source *source);

/* Appends the next batch. False, with nothing appended, once the round is over. */
bool mirror_source_put(struct mirror_source *source, struct wire_writer *batch);

void mirror_source_take_receipt(struct mirror_source *source, struct wire_reader *receipt);

/* Whether the copy has refused something in this round, as on a full disk. */
bool mirror_source_was_refused(const struct mirror_source *source);

/* A malformed batch is left `failed`. */
void mirror_take(struct spool_writer *writer, struct wire_reader *batch,
                 struct wire_writer *receipt);

#endif
