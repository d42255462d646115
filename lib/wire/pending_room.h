/* A system daemon's folder of last reports is for all users. Once half of its file system is taken,
 * each is held to a sixteenth. Both the clients and the daemon keep to that. */
#ifndef PERFD_WIRE_PENDING_ROOM_H
#define PERFD_WIRE_PENDING_ROOM_H

#include <stdbool.h>
#include <stdint.h>

/* After a uid: the file in which that user's processes count what they have left. */
#define PENDING_TALLY_SUFFIX ".tally"

/* A unit is the bytes that the file system has for each file, so one sum bounds both. */
struct pending_room {
    uint64_t unit_bytes;
    uint64_t allowed_units; /* for one user, as things stand; UINT64_MAX while there is room */
};

/* As it would be with `more_bytes` added. */
struct pending_room pending_room_of(int fd, uint64_t more_bytes);

uint64_t pending_room_units(struct pending_room room, uint64_t file_bytes);

#endif
