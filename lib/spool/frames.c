#include "lib/spool/frames.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "lib/spool/packing.h"

#define SEARCH_BLOCK 16384
#define BAD_CHECKSUM "a checksum is wrong"

/* FNV-1a. It covers a few dozen bytes of each piece; zstd checks the words. */
static uint32_t checksum(const void *data, size_t size)
{
    uint32_t sum = 2166136261u;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const uint8_t *)data)[i]) * 16777619u;
    return GUINT32_TO_LE(sum);
}

struct frame_head frame_head_for(const struct frame *frame)
{
    struct frame_head head = {
        .records_size = GUINT32_TO_LE((uint32_t)frame->records_size),
        .body_size = GUINT32_TO_LE((uint32_t)frame->body_size),
        .records_sum = checksum(frame->records, frame->records_size),
    };
    head.head_sum = checksum(&head, offsetof(struct frame_head, head_sum));
    return head;
}

static bool is_sound(const struct frame_head *head)
{
    return GUINT32_FROM_LE(head->records_size) <= WIRE_MESSAGE_MAX &&
           GUINT32_FROM_LE(head->body_size) <= PACKED_SIZE_MAX &&
           head->head_sum == checksum(head, offsetof(struct frame_head, head_sum));
}

void frame_note_fault(struct frame_reader *reader, const char *fault, uint64_t at)
{
    if (reader->fault)
        return;
    reader->fault = fault;
    reader->fault_at = at;
}

/* A file can have shrunk: the writer takes back a frame that it could not finish. */
static bool read_at(struct frame_reader *reader, uint64_t at, void *into, size_t size)
{
    if (at > reader->size || size > reader->size - at)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(reader->fd, (char *)into + done, size - done, (off_t)(at + done));
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            frame_note_fault(reader, g_strerror(errno), at);
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

struct frame_reader frame_reader_over(int fd, uint64_t size, GByteArray *records)
{
    char signature[SPOOL_SIGNATURE_SIZE];
    struct frame_reader reader = {
        .fd = fd, .at = sizeof signature, .size = size, .records = records};
    if (!read_at(&reader, 0, signature, sizeof signature) ||
        memcmp(signature, SPOOL_SIGNATURE, sizeof signature) == 0)
        return reader;
    bool is_spool = memcmp(signature, SPOOL_SIGNATURE_STEM, sizeof SPOOL_SIGNATURE_STEM - 1) == 0;
    reader.fault = is_spool ? "it is in another release's format" : "it is not a spool's file";
    reader.size = 0;
    return reader;
}

bool frame_file_is_newer(int fd)
{
    char signature[SPOOL_SIGNATURE_SIZE + 1] = "";
    return pread(fd, signature, SPOOL_SIGNATURE_SIZE, 0) > 0 &&
           fnmatch(SPOOL_SIGNATURE_STEM "v[0-9][0-9]\n", signature, 0) == 0 &&
           strcmp(signature, SPOOL_SIGNATURE) > 0;
}

enum finding {
    FOUND_FRAME,
    FOUND_END,
    FOUND_DAMAGE
};

static enum finding look(struct frame_reader *reader)
{
    struct frame_head head;
    if (!read_at(reader, reader->at, &head, sizeof head))
        return FOUND_END;
    if (!is_sound(&head))
        return FOUND_DAMAGE;
    const uint32_t records_size = GUINT32_FROM_LE(head.records_size);
    const uint32_t body_size = GUINT32_FROM_LE(head.body_size);
    const uint64_t end = reader->at + sizeof head + records_size + body_size;
    if (end > reader->size)
        return FOUND_END;
    g_byte_array_set_size(reader->records, records_size);
    if (!read_at(reader, reader->at + sizeof head, reader->records->data, records_size))
        return FOUND_END;
    if (checksum(reader->records->data, records_size) != head.records_sum)
        return FOUND_DAMAGE;
    reader->body_size = body_size;
    reader->at = end;
    return FOUND_FRAME;
}

bool frame_read(struct frame_reader *reader)
{
    return look(reader) == FOUND_FRAME;
}

static bool seek_sound_head(struct frame_reader *reader)
{
    uint8_t block[SEARCH_BLOCK];
    struct frame_head head;
    for (reader->at++; reader->at + sizeof head <= reader->size;) {
        const size_t size = MIN(sizeof block, reader->size - reader->at);
        if (!read_at(reader, reader->at, block, size))
            return false;
        for (size_t i = 0; i + sizeof head <= size; i++, reader->at++) {
            memcpy(&head, block + i, sizeof head);
            if (is_sound(&head))
                return true;
        }
    }
    return false;
}

bool frame_next(struct frame_reader *reader)
{
    enum finding finding;
    while ((finding = look(reader)) == FOUND_DAMAGE) {
        frame_note_fault(reader, BAD_CHECKSUM, reader->at);
        if (!seek_sound_head(reader))
            return false;
    }
    return finding == FOUND_FRAME;
}

bool frame_read_body(struct frame_reader *reader, GByteArray *body)
{
    g_byte_array_set_size(body, (guint)reader->body_size);
    return read_at(reader, reader->at - reader->body_size, body->data, body->len);
}
