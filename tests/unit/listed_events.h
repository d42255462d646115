/* A trace's cursor over events that a test has made. */
#ifndef PERFD_TESTS_LISTED_EVENTS_H
#define PERFD_TESTS_LISTED_EVENTS_H

#include "lib/trace/trace.h"

struct listed_cursor {
    struct trace_cursor cursor;
    const GArray *events;
    guint next;
};

static inline enum trace_read listed_next(struct trace_cursor *cursor, struct trace_event *event,
                                          struct error *err G_GNUC_UNUSED)
{
    struct listed_cursor *self = (struct listed_cursor *)cursor;
    if (self->next == self->events->len)
        return TRACE_ENDED;
    *event = g_array_index(self->events, struct trace_event, self->next++);
    return TRACE_GOT_ONE;
}

static inline void listed_close(struct trace_cursor *cursor)
{
    g_free(cursor);
}

/* `events` must outlast it. */
static inline struct trace_cursor *listed_events_open(const GArray *events)
{
    const struct listed_cursor cursor = {.cursor = {listed_next, listed_close}, .events = events};
    return g_memdup2(&cursor, sizeof cursor);
}

#endif
