/* What each process of a job is doing, or was when it was last seen, and since when. */
#ifndef PERFD_DIAGNOSIS_SURVEY_H
#define PERFD_DIAGNOSIS_SURVEY_H

#include "lib/analysis/core/scope.h"
#include "lib/diagnosis/activity.h"

/* A state that has not lasted this long says nothing. */
#define SETTLED_NS INT64_C(1000000000)

enum doing {
    DOING_MOVING,  /* its MPI calls complete */
    DOING_HIDDEN,  /* a filter keeps its MPI calls out of sight */
    DOING_BLOCKED, /* in an MPI call, and no thread that could make another is at work */
    DOING_POLLING, /* and next to nothing else */
    DOING_WORKING, /* outside MPI, with new regions, I/O or counters to show for it */
    DOING_BUSY,    /* outside MPI, with only CPU time to show */
    DOING_ASLEEP,
    DOING_ENDED,
};

struct subject {
    const struct member *member;
    const struct process *process;
    const struct thread *thread; /* the one that says most; NULL if it has none left */
    enum doing doing;
    int64_t since_ns;
    bool is_inert;     /* asleep or polling, so plainly that no work can hide in it */
    bool has_sleepers; /* it waits, and has idle threads that could still call MPI */
    struct activity activity;
};

struct survey {
    const struct scope *scope;
    GArray *subjects; /* in the order of the scope's members */
    GHashTable *by_rank;
};

/* Of the steps that run or, in a job that has ended, the one that ended it. An import has none. */
void survey_init(struct survey *survey, const struct scope *scope);
void survey_clear(struct survey *survey);

/* The same for any process of the job. It has no member. */
struct subject subject_of(const struct scope *scope, const struct process *process);

/* The index of the subject that is that rank of MPI_COMM_WORLD, or NO_INDEX if none is. */
uint32_t survey_find(const struct survey *survey, uint32_t step, int32_t rank);

/* When an MPI call last began or ended in any subject. */
int64_t survey_progress_ns(const struct survey *survey);

static inline guint survey_count(const struct survey *survey)
{
    return survey->subjects->len;
}

static inline const struct subject *survey_at(const struct survey *survey, guint index)
{
    return &g_array_index(survey->subjects, struct subject, index);
}

static inline bool subject_waits(const struct subject *subject)
{
    return subject->doing == DOING_BLOCKED || subject->doing == DOING_POLLING;
}

static inline bool subject_is_outside_mpi(const struct subject *subject)
{
    return subject->doing >= DOING_WORKING && subject->doing <= DOING_ASLEEP;
}

/* The longest MPI call that it has completed, MPI_Init aside. */
double subject_longest_call_s(const struct subject *subject);

/* NAN when it is unknown. */
double process_counter_value(const struct process *process, const char *name);

#endif
