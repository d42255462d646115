/* Where the loop leaves a job's readings, and the scoring thread its results. */
#ifndef PERFD_DAEMON_JOBS_SCORING_DESK_H
#define PERFD_DAEMON_JOBS_SCORING_DESK_H

#include "lib/anomaly/learned/model.h"
#include "lib/anomaly/reading.h"
#include "lib/model/anomalies.h"

struct desk;

/* It goes on from `earlier`, with that one's slice, unless that is NULL. */
struct desk *desk_create(const struct anomaly_log *earlier, int64_t slice_ns, int64_t epoch_ns);
void desk_destroy(struct desk *desk);

/* Takes the model, and scores with it too from now on, if it has the same slice. It gets one
 * at most; NULL is none. */
void desk_use_model(struct desk *desk, struct model *model);

/* Takes the reading. Never waits for the scoring: if that is far behind, it gets a gap. */
void desk_leave(struct desk *desk, struct reading *reading);

/* Scores what has been left. Any thread may call it; a second waits for the first. */
void desk_work(struct desk *desk, bool finishes);

/* A reference to the results, or NULL if they have not changed since the last call. */
struct anomaly_log *desk_collect(struct desk *desk);

#endif
