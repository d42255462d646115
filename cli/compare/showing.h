/* Showing the notes and the first rows of a comparison. */
#ifndef PERFD_CLI_COMPARE_SHOWING_H
#define PERFD_CLI_COMPARE_SHOWING_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* The "notes" of a comparison, a line each after `prefix`. */
void print_notes(FILE *out, const char *prefix, const json_t *result);

/* Reads the text of --top, if there is one. False after saying what is wrong. */
bool top_read(const char *text, size_t *top);

void top_keep(json_t *regions, size_t top);

#endif
