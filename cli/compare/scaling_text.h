/* The result of `perfctl scaling` for people. */
#ifndef PERFD_CLI_COMPARE_SCALING_TEXT_H
#define PERFD_CLI_COMPARE_SCALING_TEXT_H

#include <jansson.h>

/* A `top` of 0 shows all regions. */
void scaling_print_text(const json_t *result, size_t top);

#endif
