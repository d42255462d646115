/* What the screen asks of a job, and what it gets. Answering may wait for a daemon. */
#ifndef PERFD_CLI_TOP_QUESTION_H
#define PERFD_CLI_TOP_QUESTION_H

#include "cli/source/source.h"
#include "cli/top/page.h"

#define ALL_RANKS (-2)
#define WINDOW_BY_STATE (-1.0) /* the latest seconds while the job runs, and then all */

enum deed {
    DEED_NONE,
    DEED_EXCLUDE,
    DEED_UNDO,
    DEED_TRACE,
};

struct question {
    const struct page *page;
    char *source;  /* NULL while no job is open */
    int rank;      /* ALL_RANKS, or -1 for the processes without one */
    double last_s; /* 0 for the whole run */
    double time_unit_s;
    double trace_s;
    enum deed deed;  /* done first */
    json_t *subject; /* of DEED_EXCLUDE: {"name", "kind"} */
};

/* Any part may be NULL. */
struct answer {
    json_t *job, *why, *stack, *result;
    char *error;  /* in place of `result` */
    char *notice; /* what came of the deed */
    bool has_daemon;
};

void question_clear(struct question *question);
void answer_clear(struct answer *answer);

/* Holds a job open from one question to the next. It starts as all zeros. */
struct answerer {
    char *name;
    struct source *source;
    json_t *why;         /* the latest verdict, or NULL */
    gint64 why_until_us; /* monotonic: for how long it will do */
    GPtrArray *filters;  /* the texts that exclusions have replaced, and the latest; or NULL */
};

void answerer_clear(struct answerer *answerer);
struct answer answerer_ask(struct answerer *answerer, const struct question *question);

/* Each returns a sentence for the user, to be freed. */
char *deed_exclude(struct answerer *answerer, const json_t *subject);
char *deed_undo(struct answerer *answerer);
char *deed_trace(struct answerer *answerer, double seconds);

#endif
