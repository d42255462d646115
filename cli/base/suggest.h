/* "Did you mean": the known word nearest to a mistyped one. */
#ifndef PERFD_CLI_BASE_SUGGEST_H
#define PERFD_CLI_BASE_SUGGEST_H

#include <stddef.h>

/* Start with {.typed = word}, and offer every known word. */
struct suggestion {
    const char *typed;
    const char *best; /* NULL while none is near enough */
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *known);

#endif
