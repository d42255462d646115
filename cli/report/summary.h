/* The few lines with which `perfctl run` ends. */
#ifndef PERFD_CLI_REPORT_SUMMARY_H
#define PERFD_CLI_REPORT_SUMMARY_H

#include <jansson.h>
#include <stdio.h>

/* `report` is a flat "report" result; `source` is what the user gives perfctl to see more. */
void summary_print(FILE *out, const json_t *report, const char *source);

#endif
