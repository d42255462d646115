/* A ZeroMQ socket in the event loop. */
#ifndef PERFD_DAEMON_LINK_PLUG_H
#define PERFD_DAEMON_LINK_PLUG_H

#include <event2/event.h>
#include <stdbool.h>
#include <zmq.h>

/* Takes one message without waiting; false if there was none. It must not close the plug. */
typedef bool (*plug_reader)(void *context);

struct plug {
    void *socket;
    struct event *readable;
    struct event *next_turn;
    plug_reader read;
    void *context;
};

/* `plug` starts zeroed, and stays where it is. Close it after a failure too; errno has the cause.
 */
bool plug_open(struct plug *plug, struct event_base *base, void *zmq, int type, plug_reader read,
               void *context);
void plug_close(struct plug *plug);

bool plug_set(struct plug *plug, int option, int value);

/* Read what has arrived, for as long as the loop can spare. False if some may be left. */
bool plug_drain(struct plug *plug);

/* Call after a send, which can swallow the edge that tells of a message. */
void plug_recheck(struct plug *plug);

/* Opens `monitor` for the `events` of `watched`. Close that with plug_close_watched. */
bool plug_watch(struct plug *monitor, struct plug *watched, void *zmq, int events,
                plug_reader read);
void plug_close_watched(struct plug *watched, struct plug *monitor);

/* The monitor's next ZMQ_EVENT_*, or 0. */
int plug_next_event(struct plug *monitor);

/* Why a plug could not just now be opened or set up. */
const char *plug_failure(void);

#endif
