/* Charges a user's account with what one control connection holds in the daemon's memory. */
#ifndef PERFD_DAEMON_CONTROL_CONTROL_LOAD_H
#define PERFD_DAEMON_CONTROL_CONTROL_LOAD_H

#include <event2/bufferevent.h>

#include "daemon/base/accounts.h"

struct control_load {
    struct account *account; /* NULL where there are no quotas */
    size_t request_bytes;
};

/* From the one to the other, the stream's buffers count. */
void control_load_begin(struct control_load *load, struct bufferevent *stream);
void control_load_end(struct control_load *load, struct bufferevent *stream);

/* A request's line or payload has been taken from the buffer, and stays until it is answered. */
void control_load_add_request(struct control_load *load, size_t size, bool is_json);
void control_load_end_request(struct control_load *load);

/* What is small always passes, and anything while the user is below the limit. */
bool control_load_allows(const struct control_load *load, size_t size);

#endif
