/* What the event loop and the spooler tell each other. */
#ifndef PERFD_DAEMON_SPOOLER_NOTES_H
#define PERFD_DAEMON_SPOOLER_NOTES_H

#include <event2/event.h>

#include "daemon/sockets/router.h"
#include "lib/spool/writer.h"

enum note_type {
    NOTE_INTRODUCE, /* asks whose a process is; comes back with `job` and `text`, its spool */
    NOTE_FLUSH,     /* comes back once all that was received for `job` is written */
    NOTE_ERRAND,    /* comes back once `work` is done on the spool of `job`, which is in `text` */
    NOTE_FORGET,    /* to the spooler: `job` has left memory */
    NOTE_STOP,      /* to the spooler: write what has arrived, and end */
    NOTE_STATE,     /* from it: `state` of `job` has changed */
    NOTE_REFUSAL,   /* from it: `text` says why a message of `sender` was refused */
};

struct note {
    enum note_type type;
    unsigned job; /* a number from 1 that the event loop gives out; 0 for none */
    char *text;
    struct sender sender;
    struct spool_state state;
    struct spool_allowance *allowance; /* of the job's user, or NULL */

    uint64_t process_id;
    struct route route;
    GBytes *message; /* by which the process has introduced itself */

    bool has_ended; /* the job; what its processes sent last may still be on its way */
    bool (*work)(struct spool_writer *writer, void *context);
    void (*done)(void *context);
    void *context;
    int64_t quiet_since_us; /* this and the next two are the spooler's */
    uint64_t job_messages;
    uint64_t others_messages;
};

struct note *note_create(enum note_type type, unsigned job);
void note_destroy(void *note);

/* The way to the event loop. */
struct outbox {
    GAsyncQueue *notes;
    struct event *wake;
};

/* Takes the note. */
void outbox_put(const struct outbox *outbox, struct note *note);

#endif
