/* The result of `perfctl waits` in words. */
#ifndef PERFD_CLI_VIEWS_WAITS_TEXT_H
#define PERFD_CLI_VIEWS_WAITS_TEXT_H

#include <jansson.h>

void waits_print_text(const json_t *result, const json_t *request);

/* The last `depth` names of a row's path: "... > solve > MPI_Send". Free it with g_free. */
char *waits_path_phrase(const json_t *row, size_t depth);

/* What found no partner; NULL if all did. Free it with g_free. */
char *waits_unmatched_phrase(const json_t *result);

#endif
