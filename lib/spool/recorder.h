/* The flight recorder of one process: which of its segments may go, and when. */
#ifndef PERFD_SPOOL_RECORDER_H
#define PERFD_SPOOL_RECORDER_H

#include "lib/spool/folder.h"

/* Starts zeroed. Times are the process's CLOCK_MONOTONIC. */
struct recorder {
    GQueue closed; /* its segments, but for the one being written; the oldest first */
    uint64_t closed_size;
    uint64_t first_ticks;
    int64_t first_ns;   /* of the first message that this daemon has had */
    int64_t active_ns;  /* of the last with a thread's events */
    int64_t event_ns;   /* the last of those events is no earlier */
    int64_t segment_ns; /* when the one being written began */
};

void recorder_clear(struct recorder *recorder);

/* Call for every message, once it has been dealt with. */
void recorder_follow(struct recorder *recorder, const struct spool_message *message);

/* Whether the threads have been still for longer than is kept. The reporter's samples must then
 * be left out, or they would push out what led up to a hang. */
bool recorder_is_still(const struct recorder *recorder, const struct spool_message *message);

/* Whether the segment being written, of `size` bytes, should end before this message. */
bool recorder_wants_segment(const struct recorder *recorder, const struct folder *folder,
                            uint64_t size, const struct spool_message *message);

/* A segment is complete, or was left by an earlier daemon. */
void recorder_add(struct recorder *recorder, const struct spool_file *segment);

/* Remove what is too old, or too much beside the `size` bytes being written. */
void recorder_trim(struct recorder *recorder, struct folder *folder, uint64_t size,
                   int64_t keep_ns);

/* Remove the oldest segment to make room on the disk. False if all of them would not be enough. */
bool recorder_make_room(struct recorder *recorder, struct folder *folder);

/* For a copy, whose segments were added before they had a size: remove those below `number`. */
bool recorder_trim_below(struct recorder *recorder, struct folder *folder, uint64_t number);

#endif
