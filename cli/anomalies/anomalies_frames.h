/* The frames of a backtrace in a result of "anomalies", once their sites have names. */
#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_FRAMES_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_FRAMES_H

#include <jansson.h>

/* "MPI_Wait from exchange (halo.c:41)". Free it with g_free. */
char *anomalies_frame_phrase(const json_t *frame);

/* Makes a sampled address its function. */
void anomalies_frames_name(const json_t *frames);

/* Replaces the "callers" by the frames that they all have. It is not known through which of several
 * the time was lost. */
void anomalies_frames_add_callers(json_t *backtrace);

/* Replaces the event's "samples", whose sites must have their names, by its "function". */
void anomalies_name_function(json_t *event);

#endif
