#include "lib/spool/latest.h"

#include <unistd.h>

#include "lib/spool/files.h"
#include "lib/spool/frames.h"

#define SLOT_SIZE_MIN 256

void latest_put(struct wire_writer *writer, const struct latest *latest)
{
    wire_put_uint(writer, latest->serial);
    wire_put_uint(writer, latest->segment);
    wire_put_uint(writer, latest->offset);
    wire_put_uint(writer, latest->events);
    wire_put_uint(writer, latest->given_up);
}

/* The slots of size S lie at 2 S and 3 S, so those of different sizes never overlap. */
uint64_t latest_slot(const struct latest *latest, size_t records_size)
{
    uint64_t size = SLOT_SIZE_MIN;
    while (size < sizeof(struct frame_head) + records_size)
        size *= 2;
    return (2 + latest->serial % 2) * size;
}

struct latest latest_get(struct wire_reader *records)
{
    struct latest found;
    found.serial = wire_get_uint(records);
    found.segment = wire_get_uint(records);
    found.offset = wire_get_uint(records);
    found.events = wire_get_uint(records);
    found.given_up = wire_get_uint(records);
    return found;
}

static void take_if_newer(struct wire_reader records, struct latest *latest, GBytes **message)
{
    const struct latest found = latest_get(&records);
    if (records.failed || found.serial <= latest->serial)
        return;
    *latest = found;
    g_bytes_unref(*message);
    *message = g_bytes_new(records.at, (size_t)(records.end - records.at));
}

GBytes *latest_read(const char *dir, uint64_t process, struct latest *latest)
{
    struct spool_file file = {.process = process, .kind = SPOOL_LATEST};
    GBytes *message = NULL;
    *latest = (struct latest){0};
    int fd = spool_file_open(dir, &file);
    if (fd < 0)
        return NULL;
    g_autoptr(GByteArray) records = g_byte_array_new();
    struct frame_reader reader = frame_reader_over(fd, file.size, records);
    for (uint64_t size = SLOT_SIZE_MIN; 2 * size < file.size; size *= 2)
        for (uint64_t slot = 2; slot <= 3; slot++) {
            reader.at = slot * size;
            if (frame_read(&reader))
                take_if_newer(frame_records(&reader), latest, &message);
        }
    close(fd);
    return message;
}
