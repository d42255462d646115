/* The requests of the control protocol. A handler answers at once or later, and looks only at the
 * jobs of `request->uid`. */
#ifndef PERFD_DAEMON_REQUESTS_REQUESTS_H
#define PERFD_DAEMON_REQUESTS_REQUESTS_H

#include "daemon/control/access.h"
#include "daemon/requests/routing.h"

struct request_kind {
    const char *name;
    request_handler handle;
    enum way way;
    enum access access;
};

/* Never NULL: that of an unknown name refuses. */
const struct request_kind *request_kind_named(const char *name);

/* It may pass the request on to the parent. */
void requests_dispatch(struct request *request);

/* The string under `key`, or NULL if it is absent or null. False for any other type. */
bool request_text(const struct request *request, const char *key, const char **text,
                  struct error *err);

void handle_daemon_status(struct request *request);
void handle_job_list(struct request *request);
void handle_job_users(struct request *request);
void handle_job_prune(struct request *request);
void handle_job_open(struct request *request);
void handle_job_close(struct request *request);
void handle_job_await(struct request *request);
void handle_job_listen(struct request *request);
void handle_job_save(struct request *request);
void handle_counters_set(struct request *request);
void handle_filter_set(struct request *request);
void handle_filter_clear(struct request *request);
void handle_filter_show(struct request *request);
void handle_lines_on(struct request *request);
void handle_lines_off(struct request *request);
void handle_trace_start(struct request *request);
void handle_trace_stop(struct request *request);
void handle_trace_flush(struct request *request);
void handle_spool_list(struct request *request);
void handle_spool_read(struct request *request);

/* For "job.<analysis>". */
void handle_job_analysis(struct request *request);

/* The caller's job with this id; NULL unless it runs. */
struct live_job *request_running_job(const struct request *request, const char *id,
                                     struct error *err);

#endif
