/* The result of `perfctl diff`, for people and as CSV. */
#ifndef PERFD_CLI_COMPARE_DIFF_TEXT_H
#define PERFD_CLI_COMPARE_DIFF_TEXT_H

#include <jansson.h>
#include <stdio.h>

/* A `top` of 0 shows everything. */
void diff_print_text(const json_t *result, size_t top);
void diff_print_csv(const json_t *result);

/* The tables of regions. */
void diff_print_regions(const json_t *result, size_t top);

/* A line after `prefix`, if there is a gate. */
void diff_print_gate(FILE *out, const char *prefix, const json_t *result);

#endif
