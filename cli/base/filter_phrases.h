/* The entries of a result's "filters" in words. */
#ifndef PERFD_CLI_BASE_FILTER_PHRASES_H
#define PERFD_CLI_BASE_FILTER_PHRASES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* "version 2 (hot.filter): in force on ranks 0-3 from 1.20 s". Free it with g_free. */
char *phrase_filter(const json_t *filter, const json_t *job);

/* What global_start and global_stop have done, or NULL. Free it with g_free. */
char *phrase_recording(const json_t *filter, const json_t *job);

/* Whether a filter had recording off in the time that a result is about. */
bool had_recording_off(const json_t *result);

/* Which filters have shaped a result, a line each after `prefix`. */
void print_filter_notes(FILE *out, const char *prefix, const json_t *result);

#endif
