#include "daemon/spooler/notes.h"

struct note *note_create(enum note_type type, unsigned job)
{
    struct note *note = g_new(struct note, 1);
    *note = (struct note){.type = type, .job = job};
    return note;
}

void note_destroy(void *data)
{
    struct note *note = data;
    g_bytes_unref(note->message);
    g_free(note->text);
    g_free(note);
}

void outbox_put(const struct outbox *outbox, struct note *note)
{
    g_async_queue_push(outbox->notes, note);
    event_active(outbox->wake, 0, 0);
}
