/* The parts of perfctl counters, and the chosen counters in other commands' output. */
#ifndef PERFD_CLI_COUNTERS_COUNTERS_H
#define PERFD_CLI_COUNTERS_COUNTERS_H

#include <glib.h>

#include "cli/base/arguments.h"
#include "cli/base/table.h"
#include "lib/base/units.h"

/* Each `argv` begins with the subcommand's name. */
int counters_list(const struct usage *usage, char **argv);
int command_counters_set(char **argv);
int command_counters_off(char **argv);

/* The element of an object's "counted" that has this name, or NULL. */
const json_t *counted_named(const json_t *object, const char *name);

/* An element of "counted", and a row's amount of a chosen counter, with their marks. */
struct word phrase_counted(const json_t *counted);
struct word phrase_reading(const char *name, const json_t *counter);

/* A line for each of a result's "counted" that has a total. */
void counted_print_brief(FILE *out, const json_t *result);

/* The table of a result's "counted"; nothing if that is empty. */
void counted_print_totals(const json_t *result);

/* Explains the marks that the "counted" of the rows have needed. */
void counted_print_legend(const json_t *rows);

/* The totals, and a legend for them and for the `columns` of a report's rows. */
void counted_print_report(const json_t *result, const json_t *rows, const GPtrArray *columns);

/* For CSV: NAME_estimated and NAME_partial. */
void counted_mark_columns(struct table *table, const char *name);
void counted_mark_values(struct table *table, const json_t *counter);

/* The same after NAME, for each of the "counted" of a row. */
void counted_columns(struct table *table, const json_t *row);
void counted_values(struct table *table, const json_t *row);

#endif
