/* What training has learnt of one program. docs/anomaly-models.md describes it and its file.
 * Slowness is the logarithm of the time taken over the time expected. */
#ifndef PERFD_LEARNED_MODEL_H
#define PERFD_LEARNED_MODEL_H

#include "lib/anomaly/graph.h"
#include "lib/anomaly/learned/network.h"
#include "lib/base/error.h"

#define MODEL_PATHS_MAX 48
#define MODEL_NAME_MAX 1024 /* bytes */
#define WINDOW_BLOCKS 4
#define BLOCK_SLICES_MIN 3
#define BLOCK_SLICES_MAX 25

/* The first and the last rank often have duties of their own. */
enum post {
    POST_FIRST,
    POST_OTHER,
    POST_LAST,
    POST_COUNT
};

struct model {
    int64_t slice_ns;
    unsigned block_slices;
    unsigned least_ranks, most_ranks;
    unsigned path_count;
    char *paths[MODEL_PATHS_MAX];
    float shares[MODEL_PATHS_MAX]; /* of all work; 0 for a path whose time is not judged */
    float coverage;                /* the share of all work that is in `paths` */

    float input_low[NETWORK_WIDTH_MAX], input_high[NETWORK_WIDTH_MAX];
    float input_mean[NETWORK_WIDTH_MAX], input_scale[NETWORK_WIDTH_MAX];
    float cost_mean[MODEL_PATHS_MAX];
    struct network network;

    float mix_limit;             /* the error past which a rank's calls are unfamiliar */
    float job_usual, job_margin; /* of the job's slowness */
    float rank_usual[POST_COUNT], rank_margin; /* of a rank's slowness beyond the job's */
    float wait_usual, wait_margin; /* of the waiting that all ranks share; see verdict.h */
};

/* Where the inputs are. Those before `neighbours` are the rank's own, and are rebuilt; the costs
 * follow them among the outputs. */
struct layout {
    unsigned early, late, bytes, neighbours, degree, ranks, count;
};

static inline struct layout model_layout(const struct model *model)
{
    const unsigned n = model->path_count;
    return (struct layout){0, n, 2 * n, 2 * n + 1, 3 * n + 1, 3 * n + 2, 3 * n + 3};
}

/* For a model from g_new0, once it has its paths. */
void model_add_network(struct model *model);

/* Accepts NULL. */
void model_destroy(struct model *model);

double model_window_s(const struct model *model);

/* Whether most work is outside any region, so that only MPI calls tell how far a rank has got. */
bool model_is_bare(const struct model *model);

/* What a model knows a call path by: "main > step > forces". Free it with g_free. */
char *model_path_name(const struct path *path);

/* Whether `file` can be written, and is new, empty or a model. */
bool model_may_replace(const char *file, struct error *err);

/* Errors name the file. An earlier file is replaced only by a whole one. */
bool model_save(const struct model *model, const char *file, struct error *err);
struct model *model_load(const char *file, struct error *err);

/* The same for the file's text, which is the caller's to free with g_free. */
char *model_text(const struct model *model);
struct model *model_parse(const char *text, const char *file, struct error *err);

#endif
