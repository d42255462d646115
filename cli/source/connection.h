/* The client side of the control protocol. */
#ifndef PERFD_CLI_SOURCE_CONNECTION_H
#define PERFD_CLI_SOURCE_CONNECTION_H

#include <glib.h>
#include <jansson.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct connection;

/* Connect to the daemon of `runtime_dir`. ERROR_NOT_FOUND means that none is there; any other
 * error, such as an untrusted directory, is worth telling the user. */
struct connection *connection_open(const char *runtime_dir, struct error *err);

/* The same for the first runtime directory that has a daemon. */
struct connection *connection_find(struct error *err);

void connection_close(struct connection *connection);

/* Send {"request": name} with the keys of `arguments` (borrowed, may be NULL) and return the
 * result. `payload`, if not NULL, receives the reply's raw bytes. */
json_t *connection_request(struct connection *connection, const char *name, json_t *arguments,
                           GBytes **payload, struct error *err);

/* The same with raw bytes in the request, and none in the reply. */
json_t *connection_upload(struct connection *connection, const char *name, json_t *arguments,
                          GBytes *payload, struct error *err);

/* As connection_request, about the "job" in `arguments`. It waits past the timeout for as long as
 * that job's spool grows, since the trace of other hosts may take long to come. */
json_t *connection_request_spooled(struct connection *connection, const char *name,
                                   json_t *arguments, struct error *err);

/* How long a request waits for a silent daemon; 30 s at first. */
void connection_set_timeout(struct connection *connection, int timeout_ms);

/* From now on, requests concern this user's jobs, as only an operator's may. */
void connection_set_owner(struct connection *connection, uid_t uid);

/* Whether a request failed because the daemon went away or silent, and not with its own error. */
bool connection_is_broken(const struct connection *connection);

const char *connection_runtime_dir(const struct connection *connection);

/* The process that listens, or 0. */
pid_t connection_peer(const struct connection *connection);

/* Becomes readable, between requests, when the daemon has gone. */
int connection_fd(const struct connection *connection);

#endif
