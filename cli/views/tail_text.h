/* The result of tail_analyse, for people. */
#ifndef PERFD_CLI_VIEWS_TAIL_TEXT_H
#define PERFD_CLI_VIEWS_TAIL_TEXT_H

#include <jansson.h>
#include <stdbool.h>

void tail_print_text(const json_t *result, bool has_chosen_ranks);

#endif
