/* What all readers of profiles share: a job from call paths and their values by rank and thread.
 *
 * Say what the file says, in any order; what is given twice adds up. What it does not say stays
 * unknown in every report. Text is copied, and may be any bytes.
 *
 * No call fails. Past a limit, or with a value that cannot be, the builder keeps its first fault
 * and ignores the rest: ask builder_fault after each record, to tell the user the place. */
#ifndef PERFD_FORMATS_BUILDER_H
#define PERFD_FORMATS_BUILDER_H

#include <math.h>

#include "lib/formats/importer.h"

#define BUILDER_FILE_MAX (UINT64_C(4) << 30) /* bytes of one file, also when decompressed */
#define BUILDER_NAME_MAX 65536               /* bytes */
#define BUILDER_DEPTH_MAX 10000
#define BUILDER_PATHS_MAX 10000000
#define BUILDER_THREADS_MAX 1000000 /* of all ranks */
#define BUILDER_METRICS_MAX 1000
#define BUILDER_VALUES_MAX 100000000 /* each thread's call paths, times the metrics */

/* Metrics are numbered from this one, which is always there. */
#define BUILDER_TIME 0

typedef struct builder builder_t; /* for g_autoptr */
struct builder_thread;

/* `file` is for messages. `options` must outlive the builder. */
struct builder *builder_create(const char *file, const struct import_options *options);
void builder_destroy(struct builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(builder_t, builder_destroy)

/* NULL, or a cause such as "more than 1000 metrics". */
const char *builder_fault(const struct builder *builder);

/* Once; the builder is still to be destroyed. NULL after a fault, with "FILE: cause". */
struct job *builder_finish(struct builder *builder, struct error *err);

/* Times are given in the file's unit. Call one of these, at any point, if the file has times at
 * all. The second yields to --time-unit, and else warns of what was assumed. */
void builder_state_unit(struct builder *builder, double unit_s);
void builder_assume_unit(struct builder *builder, double unit_s);

/* Finds or adds a counter that adds up, such as PAPI_TOT_INS or WIRE_BYTES_SENT. From then on it is
 * 0, not unknown, wherever it is not given. Leave out minima, maxima and ratios. */
uint32_t builder_metric(struct builder *builder, const char *name);

/* The kind that a paradigm, group or attribute stands for ("mpi", "MPI", "openmp", "TAU_OPENMP",
 * "compiler", "function"...). If that is NULL or says nothing, the name decides: "MPI_Send". */
enum wire_kind builder_kind(const char *paradigm, const char *name);

/* Each finds or adds one. A `parent` of NULL is the root, a thread's time outside all regions.
 * The region WIRE_ROOT_NAME, which perfd's writers put at the top, is the root again. */
const struct region *builder_region(struct builder *builder, enum wire_kind kind, const char *name);
const struct path *builder_path(struct builder *builder, const struct path *parent,
                                const struct region *region);

/* A hint, before the first thread: it is likely to run so many paths. */
void builder_expect_paths(struct builder *builder, uint32_t count);

/* Where the region's code is; `line` may be 0. */
void builder_origin(struct builder *builder, const struct region *region, const char *file,
                    uint32_t line);

/* Finds or adds one. A rank's threads are put in order of `number`, which may have gaps. Use rank 0
 * and number 0 for a file that has neither. */
struct builder_thread *builder_thread(struct builder *builder, int64_t rank, uint64_t number);
void builder_name_thread(struct builder_thread *thread, const char *name);
void builder_set_host(struct builder_thread *thread, const char *host); /* of its rank */

/* The file has only sums over so many ranks: give them as rank 0's. */
void builder_sum_of_ranks(struct builder *builder, int64_t ranks);

/* A path exists in a thread once something is added to it or below it, so skip those that a thread
 * never ran. NULL is the root.
 *
 * Give either amount or both, with NAN for one that the file does not state. What is stated is kept
 * and the other follows from the children. A negative amount counts as 0, and so does the exclusive
 * amount of a parent that its children exceed; a warning tells of both. */
void builder_add(struct builder_thread *thread, const struct path *path, uint32_t metric,
                 double inclusive, double exclusive);

/* For a counter that the file says is unknown here: wholly or, with an `inclusive` other than NAN,
 * in its exclusive amount. So is then whatever would follow from it. */
void builder_withhold(struct builder_thread *thread, const struct path *path, uint32_t metric,
                      double inclusive);

/* Calls are unknown where none are given, unless builder_missing_calls_are_zero is called. */
void builder_add_calls(struct builder_thread *thread, const struct path *path, double calls);
void builder_missing_calls_are_zero(struct builder *builder);

/* NODE_UNPLACED, for a path of one region: a flat profile's line, whose callers are unknown. Give
 * both amounts. NODE_REPEATED, or NODE_SAMPLED for an estimate: not taken off its parent. */
void builder_mark(struct builder_thread *thread, const struct path *path, enum node_flag flag);

/* Samples that found the thread in `function` while `path` was open. `file` may be NULL. */
void builder_add_samples(struct builder_thread *thread, const struct path *path,
                         const char *function, const char *file, uint32_t line, double samples,
                         double time);

/* Samples of a counter of the program's own, as of perfd_counter; they belong to the rank. */
void builder_add_counter(struct builder_thread *thread, const char *name, double samples,
                         double sum, double min, double max);

/* Of the thread's rank or, with NULL, of all. The first value of a key stays. */
void builder_metadata(struct builder *builder, struct builder_thread *thread, const char *key,
                      const char *value);

void builder_set_command(struct builder *builder, const char *command);
void builder_set_start(struct builder *builder, double epoch_s); /* the earliest stays */
void builder_warn(struct builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
