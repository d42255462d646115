/* Parts of results in words, the same in every command. */
#ifndef PERFD_CLI_BASE_PHRASES_H
#define PERFD_CLI_BASE_PHRASES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "lib/base/units.h"

/* A live answer is normally one slice old. */
#define AGE_WORTH_TELLING_S 2.0

/* Of a JOB: "running", "failed (exit 3)", "killed (SIGTERM)". */
struct word phrase_job_state(const json_t *job);

/* Of a process: its "mpi_share" or "compute_share", marked if it is an estimate or a bound. */
struct word phrase_process_share(const json_t *process, const char *key);

/* Of a process or a group of stacks: "running", "silent", "exit 0", "SIGSEGV", "MPI_Abort(3)". */
struct word phrase_ending(const json_t *process);

/* The first place from `at` towards `limit` that parts words or folders; `at` if there is none. */
const char *phrase_cut(const char *at, const char *limit);

/* Of a JOB: its command line, without the middle of a long one. Free it with g_free. */
char *phrase_command(const json_t *job);

/* "exchange (halo.c:41)", "liblammps.so.0+0x3f2a10"; NULL for no site. Free it with g_free. */
char *phrase_site(const json_t *site);

/* A path as a user could paste it into a command. Free it with g_free. */
char *phrase_operand(const char *path);

/* Which job a result is about, and which part of it. */
void print_heading(const json_t *result, const json_t *request);

/* The JOB's warnings, a line each after `prefix`. */
void print_warnings(FILE *out, const char *prefix, const json_t *job);

/* The "notes" of a result, likewise. */
void print_notes(FILE *out, const char *prefix, const json_t *result);

#define ESTIMATE_LEGEND                                                                            \
    "~ marks an estimate: only some calls were timed; perfctl run --exact times all."

/* A time of a report's row, such as "exclusive_max_s", with ~ if it is an estimate. */
struct word phrase_time(const json_t *row, const char *key);

/* Whether that is so because calls went untimed, and not because the row is a sampled function. */
bool has_untimed_calls(const json_t *row);

/* The CALLS cell of a row of a report, with * if a filter has kept some out. */
struct word phrase_calls(const json_t *row);

/* A rank is a name, so its digits are not grouped. */
struct word phrase_rank_at(const json_t *row, const char *key);

#endif
