/* What the files of line profiling share. */
#ifndef PERFD_PYTHON_LINES_PARTS_H
#define PERFD_PYTHON_LINES_PARTS_H

#include "python/native/lines.h"

#include "client-lib/core/lines_adapter.h"

/* The source of line events: the trace hook up to Python 3.11, sys.monitoring from 3.12 on. */
struct lines_hook {
    /* Follow the daemon's orders from now on. False if there can be no events. */
    bool (*start)(void);
    /* There is a new epoch: make events arrive on all threads. */
    void (*renew)(void);
    /* Make one arrive on this thread. */
    void (*nudge)(void);
    /* `code` has been chosen. */
    void (*watch)(PyObject *code);
    void (*stop)(void);
};

extern const struct lines_hook lines_trace_hook;
extern const struct lines_hook lines_monitor_hook;

/* lines.c: which functions are chosen. */

/* Bring `lines_are_wanted` up to date, and stop the time of calls that are chosen no longer. */
void lines_take_stock(void);

void lines_judge(struct callee *callee, PyObject *code);
bool lines_may_go_on(const struct perfd_name *function, bool is_marked);

static inline bool lines_choose(struct callee *callee, PyObject *code)
{
    if (callee && !LIKELY(callee->lines.epoch == lines_current_epoch()))
        lines_judge(callee, code);
    return callee && callee->lines.is_chosen;
}

/* lines_source.c. NULL if there is no memory, or `code` has no lines. */
struct perfd_listing *lines_listing(const struct perfd_name *function, PyObject *code);

/* lines_stack.c: the open calls of chosen functions. */

struct line_call {
    const void *key;            /* as for an entry of stack.h */
    struct perfd_cursor cursor; /* with no listing, the call only holds back the trace hook */
    struct line_call *outer;
    struct line_call *older; /* among all that were ever made */
    const struct perfd_name *function;
    bool is_marked;
};

struct line_stack {
    struct line_call *top;
    uint32_t epoch; /* in which it was last built from the frames */
    bool is_busy;   /* any event now comes from perfd's own work */
};

extern FAST_TLS struct line_stack this_line_stack;

static inline bool lines_are_stale(void)
{
    return !LIKELY(this_line_stack.epoch == lines_current_epoch());
}

static inline bool lines_top_is(const void *key)
{
    return LIKELY(this_line_stack.top && this_line_stack.top->key == key);
}

static inline bool lines_top_is_chosen(void)
{
    return this_line_stack.top && this_line_stack.top->cursor.listing;
}

/* `frame` is given for a call that may be in the middle of a line. */
void lines_push(const void *key, const struct callee *callee, PyObject *frame);
void lines_pop(void);

/* Empty this thread's stack; and fill it again from the running frames. */
void lines_clear(void);
void lines_rebuild(void);

/* In all threads. */
void lines_leave_unchosen(void);

#endif
