/* Writes the files of one process. */
#ifndef PERFD_SPOOL_PROCESS_WRITER_H
#define PERFD_SPOOL_PROCESS_WRITER_H

#include "lib/spool/folder.h"

struct process_writer *process_writer_create(struct folder *folder, uint64_t id);
void process_writer_destroy(struct process_writer *process);

/* Count in the files of an earlier daemon. They are never appended to, as they may end torn. */
void process_writer_resume(struct process_writer *process, struct spool_file *files, guint count);

void process_writer_add(struct process_writer *process, const struct spool_message *message);

/* False if something still waits for room. */
bool process_writer_flush(struct process_writer *process);

/* Whether it has had messages. If not, it may be a copy of another daemon's; see mirror.h. */
bool process_writer_is_local(const struct process_writer *process);

/* Appends to `file`, whose size is given, and returns the size that it then has. */
uint64_t process_writer_copy(struct process_writer *process, struct spool_file file,
                             const void *bytes, size_t size);

/* Takes over the records of a `latest`, and with them its counts. */
bool process_writer_copy_latest(struct process_writer *process, struct wire_string bytes);

/* Removes the flight recorder's files below `number`. */
bool process_writer_copy_trim(struct process_writer *process, uint64_t number);

#endif
