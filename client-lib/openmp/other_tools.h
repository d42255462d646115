/* A runtime takes one OMPT tool. The user's own goes first, and the job gets a warning. */
#ifndef PERFD_OPENMP_OTHER_TOOLS_H
#define PERFD_OPENMP_OTHER_TOOLS_H

#include <omp-tools.h>
#include <stdbool.h>

/* Whether to stand back. If so, `result` is the answer for the runtime. */
bool other_tools_start(unsigned version, const char *runtime, ompt_start_tool_result_t **result);

/* Warn of a tool that the runtime will find without asking this one. */
void other_tools_check_order(void);

#endif
