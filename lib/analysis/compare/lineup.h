/* The regions of several digests side by side, matched by name. A digest is the result of the
 * analysis "digest", with the "source" that the user knows it by. */
#ifndef PERFD_ANALYSIS_COMPARE_LINEUP_H
#define PERFD_ANALYSIS_COMPARE_LINEUP_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The wall time in which the leading threads did not exist. */
#define LINEUP_REST_NAME "(start and end)"

/* A region in one run. */
struct cell {
    bool is_present;
    unsigned rows; /* of the digest that have the name */
    double time_s;
    double all_threads_s;
    const json_t *row; /* of the digest, the costliest if several have the name; or NULL */
};

struct line {
    const char *name;
    const char *kind; /* a region's, "sample" or "launch" */
    bool is_estimated;
    struct cell cells[]; /* by run */
};

/* An array of struct line *, which borrow from `digests`. Each run's times add up to its wall time.
 * If all runs have samples, the functions outside all regions have lines of their own. */
GPtrArray *lineup_create(const json_t *digests);

double digest_wall_s(const json_t *digest);

/* NULL, or why its time is not that of the whole program: "is still running". */
const char *digest_flaw(const json_t *digest);

/* Appends a sentence to the array "notes" of `result`. */
void note_add(json_t *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Notes of what the user must know to trust the figures of these runs. */
void note_caveats(json_t *result, const json_t *digests);

#endif
