/* The collectives that ranks are in: who has come, with which call, and who has not. */
#ifndef PERFD_DIAGNOSIS_MEETINGS_H
#define PERFD_DIAGNOSIS_MEETINGS_H

#include "lib/diagnosis/survey.h"

enum mismatch {
    MISMATCH_NONE,
    MISMATCH_COUNT,
    MISMATCH_ROOT,
    MISMATCH_CALL,
};

struct attendee {
    uint32_t subject;
    struct region call; /* for a request, the one that posted it, if that is known */
    const struct wait *wait;
};

struct meeting {
    uint32_t step;
    const struct wait *wait; /* the first attendee's */
    GArray *attendees;       /* struct attendee, by rank */
    GArray *missing;         /* uint32_t subjects that are not in it, but may have been */
    GArray *past;            /* those that are in a later collective of its communicator */
    bool has_unseen;         /* members that this daemon does not know, or that have finalised */
    bool may_be_over;        /* nothing shows that a member has yet to come */
    bool synchronises;
    enum mismatch mismatch;
    uint32_t vertex; /* for wait_graph.c */
};

struct meetings {
    GPtrArray *all;
    GHashTable *by_wait;
};

void meetings_init(struct meetings *meetings, const struct survey *survey);
void meetings_clear(struct meetings *meetings);

/* The one that a thread's wait is for. NULL if it is no collective, or its members are unknown. */
struct meeting *meetings_find(const struct meetings *meetings, const struct wait *wait);

static inline const struct attendee *meeting_attendee(const struct meeting *meeting, guint index)
{
    return &g_array_index(meeting->attendees, struct attendee, index);
}

enum mismatch attendees_differ(const struct attendee *a, const struct attendee *b);

/* The uint32_t subjects that a wait's communicator has, in ascending order. Sets `has_unseen` if it
 * has other members, or if they are unknown. */
GArray *members_of(const struct survey *survey, uint32_t step, const char *members,
                   bool *has_unseen);

#endif
