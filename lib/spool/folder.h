/* A job's spool as a place to write: how much room there is, and what has gone into it. */
#ifndef PERFD_SPOOL_FOLDER_H
#define PERFD_SPOOL_FOLDER_H

#include "lib/spool/output.h"
#include "lib/spool/writer.h"

struct spool_disk {
    struct spool_limits limits;
    struct output_pool outputs;
    struct packer *packer;
};

struct folder {
    struct spool_disk *disk;
    char *dir;
    struct spool_state state;
    uint64_t shortfall; /* the room that the latest write lacked; 0 if it had another fault */
    struct spool_allowance *allowance;

    /* The rest is folder.c's. */
    bool is_made;
    int64_t measured_us;
    uint64_t written_since;
    uint64_t free_bytes;
    uint64_t reserve;
};

/* As output_write. Events, which are frames with a body, stop at the reserve of free space, and
 * the rest at half of it. A failure is noted in `state`. */
bool folder_write(struct folder *folder, struct output *output, uint64_t offset,
                  const struct frame *frame);

/* The bytes that events may still take, as of the latest write. */
uint64_t folder_room(const struct folder *folder);

/* Leave the sign that the flight recorder has removed files of the process. */
bool folder_mark_trimmed(struct folder *folder, uint64_t process);

/* For the flight recorder. False, with the file still there, if it cannot be removed. */
bool folder_trim(struct folder *folder, const struct spool_file *file);

void folder_clear(struct folder *folder);

#endif
