/* The result of "why" for people. */
#ifndef PERFD_CLI_VIEWS_WHY_TEXT_H
#define PERFD_CLI_VIEWS_WHY_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* What stands before the summary of a finding, such as "deadlock" or "note". */
const char *why_label(const json_t *result, size_t index);

/* Each line begins with `prefix`. Unless `is_wide`, only a finding's first few places are shown. */
void why_print(FILE *out, const char *prefix, const json_t *result, bool is_wide);

#endif
