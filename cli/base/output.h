/* perfctl's standard output: text for people, CSV or JSON. */
#ifndef PERFD_CLI_BASE_OUTPUT_H
#define PERFD_CLI_BASE_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum output_format {
    OUTPUT_TEXT,
    OUTPUT_CSV,
    OUTPUT_JSON,
};

/* Takes the character set from the locale. Numbers are written the same way in all locales. */
void output_start(void);

/* Flush standard output. Returns `status`, or says why and fails if any of it was not written. */
int output_finish(int status);

bool output_has_colour(FILE *out);

/* A user's text as the terminal can show it and not obey it. Free it with g_free. */
char *output_escape(const char *text);

/* Print a line, escaped in that way. */
void output_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Any JSON value, on one line and in ASCII; NULL is null. */
#define OUTPUT_JSON_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))
void output_json_value(FILE *out, const json_t *value);

/* Print a result with each row of its arrays on a line. */
void output_json(const json_t *result);

/* The same, but `print_row` prints the rows of the array `key`. */
typedef void (*row_printer)(const json_t *row, void *context);
void output_json_with(const json_t *result, const char *key, row_printer print_row, void *context);

#endif
