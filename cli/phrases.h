/* Parts of results in words, the same in every command. */
#ifndef PERFD_CLI_PHRASES_H
#define PERFD_CLI_PHRASES_H

#include <jansson.h>
#include <stdio.h>

#include "cli/units.h"

/* Of a JOB: "running", "failed (exit 3)", "killed (SIGTERM)". */
struct word phrase_job_state(const json_t *job);

/* Of a process or a group of stacks: "running", "silent", "exit 0", "SIGSEGV", "MPI_Abort(3)". */
struct word phrase_ending(const json_t *process);

/* Of a JOB: the start of its command line. Free it with g_free. */
char *phrase_command(const json_t *job);

/* "exchange (halo.c:41)", "liblammps.so.0+0x3f2a10"; NULL for no site. Free it with g_free. */
char *phrase_site(const json_t *site);

/* Which job a result is about, and which part of it. */
void print_heading(const json_t *result, const json_t *request);

/* The JOB's warnings, a line each after `prefix`. */
void print_warnings(FILE *out, const char *prefix, const json_t *job);

/* The CALLS cell of a row of a report. */
struct word phrase_calls(const json_t *row);

#endif
