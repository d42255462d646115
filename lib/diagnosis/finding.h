/* Writing a finding: the JSON object, and the words that several findings use. */
#ifndef PERFD_DIAGNOSIS_FINDING_H
#define PERFD_DIAGNOSIS_FINDING_H

#include "lib/diagnosis/diagnosis.h"

/* `ranks` is the rank set of those at fault, or NULL for none. */
json_t *finding_add(struct diagnosis *diagnosis, const char *kind, const char *verdict,
                    const GArray *ranks, const char *summary, ...) G_GNUC_PRINTF(5, 6);

void finding_evidence(json_t *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
void finding_advise(json_t *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A set of subjects is an array of flags. Free it with g_free. */
bool *chosen_none(const struct survey *survey);

/* NULL if there is none. */
const struct subject *chosen_first(const struct survey *survey, const bool *is_chosen);

GArray *chosen_ranks(const struct survey *survey, const bool *is_chosen);

/* The rank set of an array of uint32_t subjects. */
GArray *listed_ranks(const struct survey *survey, const GArray *subjects);

/* "rank 3" or "ranks 0-2", and the form of a verb that goes with it. */
struct who {
    char text[128];
    bool is_one;
};

struct who who_ranks(const GArray *ranks);
struct who who_chosen(const struct survey *survey, const bool *is_chosen);

static inline const char *verb(struct who who, const char *one, const char *several)
{
    return who.is_one ? one : several;
}

/* A time since the epoch, from the job's start. */
struct word phrase_instant(const struct diagnosis *diagnosis, int64_t time_ns);

/* "SIGSEGV", "exit 3", "MPI_Abort(1)", "gone with no last report"; empty while it runs. */
struct word phrase_end(const struct process *process);

#endif
