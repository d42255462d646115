/* The control socket: connections, and one line of JSON each way. */
#ifndef PERFD_DAEMON_CONTROL_CONTROL_H
#define PERFD_DAEMON_CONTROL_CONTROL_H

#include <glib.h>
#include <jansson.h>
#include <sys/types.h>

#include "daemon/base/state.h"
#include "lib/base/error.h"

/* A request lives until it is answered, even if its connection has gone. */
struct request {
    struct daemon *daemon;
    uid_t uid;   /* whose jobs it concerns: the asker's, unless an operator has named an "owner" */
    uid_t asker; /* the kernel's word, as is the pid */
    pid_t pid;
    bool is_operator; /* the asker may see all users' jobs */
    const char *name;
    json_t *body;
    GBytes *payload; /* the raw bytes after its line, or NULL */

    /* Of one that a child has passed up; else NULL. */
    void (*answer)(struct request *request, GBytes *reply);
    const char *token; /* of its job, if that was named by an id that only the child knows */
    unsigned hops;
};

/* Answers the request, at once or later. */
typedef void (*request_handler)(struct request *request);

struct control *control_create(struct daemon *daemon, request_handler dispatch, struct error *err);

/* Take no more connections or requests. */
void control_stop(struct control *control);

/* Every request must have been answered. */
void control_destroy(struct control *control);

unsigned control_connections(const struct control *control);
unsigned control_unanswered(const struct control *control);

/* The bytes of a reply: `result`, or `err` if that is NULL. Takes `result`. Any thread may call it.
 */
GBytes *reply_encode(json_t *result, GBytes *payload, const struct error *err);

/* Each answers the request, which is then gone. The first takes `reply`, the second `result`. */
void request_answer(struct request *request, GBytes *reply);
void request_succeed(struct request *request, json_t *result);
void request_fail(struct request *request, const struct error *err);

#endif
