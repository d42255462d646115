/* Answers questions on a thread of its own, so that a stuck daemon never holds up a key. */
#ifndef PERFD_CLI_TOP_COURIER_H
#define PERFD_CLI_TOP_COURIER_H

#include "cli/top/question.h"

struct courier *courier_create(struct error *err);

/* False, and nothing is freed, if it is still waiting for an answer. */
bool courier_destroy(struct courier *courier);

/* Readable when an answer has come. */
int courier_fd(const struct courier *courier);

/* One at a time. Takes what `question` holds. */
void courier_send(struct courier *courier, struct question question);

/* Call it when the descriptor is readable. */
struct answer courier_receive(struct courier *courier);

#endif
