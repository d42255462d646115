/* Writing the spool. Everything here belongs to one thread, and may block on the disk. */
#ifndef PERFD_SPOOL_WRITER_H
#define PERFD_SPOOL_WRITER_H

#include <glib.h>

#include "lib/spool/message.h"

struct spool_limits {
    uint64_t recorder_bytes; /* that the flight recorder keeps of one process */
    uint64_t reserve_bytes;  /* of free space that events never take */
    unsigned open_files;
};

/* What the spools of one user may write together. Another thread may move the ends. */
struct spool_allowance {
    _Atomic int64_t written; /* less what has been removed */
    _Atomic int64_t events_end;
    _Atomic int64_t end; /* for definitions and marks */
    size_t backlog_size; /* of what waits in memory for room */
};

/* Of a job, and of earlier daemons too. */
struct spool_counts {
    uint64_t events;   /* ever written, so those that the flight recorder has removed as well */
    uint64_t given_up; /* events that could not be written */
    uint64_t bytes;    /* on disk now */
};

struct spool_state {
    struct spool_counts counts;
    int error;            /* the errno of the latest write that failed, or 0 */
    bool is_cut_by_size;  /* the flight recorder has removed events that were not yet old */
    bool is_cut_by_disk;  /* the same, for lack of room */
    bool has_lost_others; /* definitions or marks have waited for room, and were too many */
};

/* What all writers share. */
struct spool_disk *spool_disk_create(const struct spool_limits *limits);
void spool_disk_destroy(struct spool_disk *disk);

/* Call now and then: closes the files that were not written since. False when none is open. */
bool spool_disk_rest(struct spool_disk *disk);

/* The spool of a job, in the folder `dir`, which is made when needed. It goes on after what an
 * earlier daemon has left there. */
struct spool_writer *spool_writer_create(struct spool_disk *disk, const char *dir);
void spool_writer_destroy(struct spool_writer *writer);

/* Before the first message. Writes past the allowance fail with EDQUOT. */
void spool_writer_limit(struct spool_writer *writer, struct spool_allowance *allowance);

/* A piece is written now or given up. Definitions and marks may have to wait for room. */
void spool_writer_add(struct spool_writer *writer, const struct spool_message *message);

/* Write what waits, and the latest marks of idle threads: of one process, or with 0 of all. False
 * if something still waits. */
bool spool_writer_flush(struct spool_writer *writer, uint64_t process_id);

const struct spool_state *spool_writer_state(const struct spool_writer *writer);

/* Appends a frame to the SPOOL_CLOCK file with this id. */
bool spool_writer_add_clock(struct spool_writer *writer, uint64_t id, GBytes *records);

/* For mirror.h. NULL for a process that writes here itself, or if the job has too many. */
struct process_writer *spool_writer_copied(struct spool_writer *writer, uint64_t process_id);
const char *spool_writer_dir(const struct spool_writer *writer);

#endif
