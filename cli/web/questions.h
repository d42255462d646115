/* What the page may ask. A new question is a row in questions.c. */
#ifndef PERFD_CLI_WEB_QUESTIONS_H
#define PERFD_CLI_WEB_QUESTIONS_H

#include "cli/web/subject.h"

/* Each lane has a thread, so that none holds up another. */
enum web_lane {
    LANE_JOB,
    LANE_SLOW, /* for what may read a whole trace, or another run */
    LANE_TYPING,
    WEB_LANES,
};

typedef json_t *web_answerer(struct web_subject *subject, json_t *request, struct error *err);

struct web_question {
    const char *name;
    const char *keys;     /* the options that the page may give, between spaces */
    const char *fixed;    /* the others, as JSON; or NULL */
    const char *analysis; /* or else: */
    web_answerer *answer;
    enum web_lane lane;
    bool is_order; /* it changes the job */
};

/* NULL if there is none. */
const struct web_question *web_question_named(const char *name);

/* {"result"} or {"error": {"code", "message"}}. `options` may be NULL. */
json_t *web_question_ask(const struct web_question *question, struct web_subject *subject,
                         const json_t *options);

web_answerer web_answer_diff;
web_answerer web_answer_sampled_lines;
web_answerer web_answer_timeline;
web_answerer web_answer_moment;
web_answerer web_check_filter;
web_answerer web_set_filter;
web_answerer web_start_trace;

#endif
