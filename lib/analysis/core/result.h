/* Building results. A number that is unknown is NAN on the way in, and null in the result. */
#ifndef PERFD_ANALYSIS_CORE_RESULT_H
#define PERFD_ANALYSIS_CORE_RESULT_H

#include <jansson.h>
#include <math.h>

#include "lib/base/compare.h"
#include "lib/base/error.h"
#include "lib/model/job.h"

/* JSON takes about a kilobyte a row, and the daemon shares its memory with the job. */
#define RESULT_ROWS_MAX 500000

/* False, with `advice` on how to ask for less, when `rows` is past the limit. */
bool result_fits(uint64_t rows, const char *advice, struct error *err);

/* `key` must be valid UTF-8. Takes the reference to `value`; NULL is null. */
void put(json_t *object, const char *key, json_t *value);

void put_text(json_t *object, const char *key, const char *text); /* NULL and "" are null */
void put_count(json_t *object, const char *key, uint64_t count);
void put_real(json_t *object, const char *key, double value);
void put_amount(json_t *object, const char *key, double value); /* an integer if it is whole */
void put_rank(json_t *object, const char *key, int32_t rank);
void put_id(json_t *object, const char *key, int64_t id); /* a pid or tid; 0 is unknown */
void put_site(json_t *object, const struct site *site);

/* A rank as a key of "by_rank". Free it with g_free. */
char *rank_key(int32_t rank);

/* "state", and the "exit_status" or "signal" that goes with it. An import has no status. */
void put_ending(json_t *object, const struct job *job, const struct process *process);

/* Appends an empty object to `array`, and returns it. */
json_t *add_object(json_t *array);

/* Puts an empty array under `key`, and returns it. */
json_t *put_array(json_t *object, const char *key);

static inline double seconds_of(int64_t ns)
{
    return (double)ns / 1e9;
}

#endif
