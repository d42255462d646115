/* A spool's file is a signature and then frames, each with records and maybe a body. */
#ifndef PERFD_SPOOL_FRAMES_H
#define PERFD_SPOOL_FRAMES_H

#include <glib.h>

#include "lib/wire/codec.h"

#define SPOOL_SIGNATURE_STEM "perfd spool "
#define SPOOL_VERSION "v01"
#define SPOOL_SIGNATURE SPOOL_SIGNATURE_STEM SPOOL_VERSION "\n"
#define SPOOL_SIGNATURE_SIZE (sizeof SPOOL_SIGNATURE - 1)

/* Little-endian. The head has a checksum of its own, so that a damaged size is not mistaken for a
 * torn write, and the next frame can be found. */
struct frame_head {
    uint32_t records_size;
    uint32_t body_size;
    uint32_t records_sum;
    uint32_t head_sum;
};

struct frame {
    const void *records;
    size_t records_size;
    const void *body;
    size_t body_size;
    bool is_copied; /* no frame but a stretch of another such file: it gets no head or signature */
};

struct frame_head frame_head_for(const struct frame *frame);

struct frame_reader {
    int fd;
    uint64_t at;         /* of the next frame */
    uint64_t size;       /* of the file; what is appended later is not read */
    GByteArray *records; /* the caller's; holds those of the latest frame */
    size_t body_size;    /* of that frame */
    const char *fault;   /* the first thing found wrong, or NULL */
    uint64_t fault_at;
};

/* Checks the signature. A file that is not of this version yields no frames. */
struct frame_reader frame_reader_over(int fd, uint64_t size, GByteArray *records);

/* Whether the file has the signature of a later version, rather than a damaged one. */
bool frame_file_is_newer(int fd);

/* Read the frame at `at`, if there is a sound one. */
bool frame_read(struct frame_reader *reader);

/* Read the next sound frame, passing over damage. False at the end, or at a torn write. */
bool frame_next(struct frame_reader *reader);

bool frame_read_body(struct frame_reader *reader, GByteArray *body);

void frame_note_fault(struct frame_reader *reader, const char *fault, uint64_t at);

static inline struct wire_reader frame_records(const struct frame_reader *reader)
{
    return wire_reader_over(reader->records->data, reader->records->len);
}

#endif
