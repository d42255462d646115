/* Answers the page's questions in threads, so that the loop that serves never waits. An answer
 * about a running job is reused for ten times as long as it took, and a second at least, so that
 * any number of tabs ask its daemon no more often than one. */
#ifndef PERFD_CLI_WEB_DESK_H
#define PERFD_CLI_WEB_DESK_H

#include <event2/event.h>

#include "cli/web/questions.h"

/* Called on the loop. `answer` is JSON, and is borrowed. */
typedef void desk_taker(void *context, GBytes *answer);

/* Takes the subject, also when it fails. */
struct desk *desk_create(struct event_base *base, struct web_subject *subject, struct error *err);

/* Takes `options`. */
void desk_ask(struct desk *desk, const struct web_question *question, json_t *options,
              desk_taker *take, void *context);

/* Whether any question has yet to be answered. */
bool desk_is_busy(const struct desk *desk);

/* It must not be busy. */
void desk_destroy(struct desk *desk);

#endif
