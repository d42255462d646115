/* Which jobs a list, or a pruning, is about. */
#ifndef PERFD_STORE_JOB_CHOICE_H
#define PERFD_STORE_JOB_CHOICE_H

#include <jansson.h>

#include "lib/store/catalog_index.h"

/* All zero chooses every job. */
struct job_choice {
    unsigned states;       /* a bit for each enum job_state */
    const char *command;   /* a part of it */
    const char *scheduled; /* for scheduler_ids_match */
    double since_s;        /* the job ran at some time from here */
    double until_s;        /* to here; both since the epoch */
    uint64_t before;       /* its id is lower */
    uint32_t limit;        /* the newest so many */
};

#define CHOICE_RUNNING (1u << JOB_RUNNING)

/* From the keys of a request, which keeps the texts. */
bool job_choice_read(struct job_choice *choice, const json_t *options, struct error *err);
json_t *job_choice_json(const struct job_choice *choice);

/* "failed,killed" */
bool job_choice_states(const char *text, unsigned *states, struct error *err);

/* Whether it chooses a JOB; `limit` is the caller's to mind. */
bool job_choice_takes(const struct job_choice *choice, const json_t *summary);

/* The same for a job as the index has it. Reads its record if the row is not enough. */
bool job_choice_takes_row(const struct job_choice *choice, struct shelf shelf,
                          const struct index_row *row);

#endif
