/* Holds a frame against what the model rebuilds of it. */
#ifndef PERFD_LEARNED_VERDICT_H
#define PERFD_LEARNED_VERDICT_H

#include "lib/anomaly/learned/window.h"
#include "lib/model/scores.h"

/* All is NAN for a sample that is not known. */
struct verdict {
    float mix_error;
    float slowness;
    float beyond;     /* its slowness beyond the job's */
    float rank_score; /* of that */
    float job_score;
    float score;                         /* the higher of the two */
    float lost_share;                    /* of its time in the judged paths */
    struct path_share paths[CELL_PATHS]; /* indices of the model's paths, and shares of the loss */
};

struct job_verdict {
    float slowness;   /* of the typical rank; NAN if no sample is known */
    float score;      /* NAN too where the calls are unfamiliar */
    bool is_familiar; /* most ranks' calls and messages are as in training */
    bool is_scaled;   /* it is about as much slower as it has fewer ranks, which is excused */
    /* A late rank does not wait, so what even the rank that waits least spends in MPI is the
     * network's. This is the logarithm of its time over its time without that. */
    float waiting;
    float wait_score; /* NAN where it cannot be judged */
};

/* `verdicts` has room for each sample. */
struct job_verdict verdict_of_frame(const struct model *model, const struct frame *frame,
                                    struct verdict *verdicts);

/* The rank's own times are among the targets alone: given them, a network would copy them. */
void sample_example(const struct model *model, const struct sample *sample,
                    struct example *example);

/* The logarithm of the seconds for each unit. */
float sample_cost(const struct sample *sample, unsigned path);

enum post post_of(int32_t rank, uint32_t ranks);

/* Sorts the floats. The lower one where it falls between two, and NAN of none. */
float quantile_of(GArray *values, double share);

#endif
