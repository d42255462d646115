/* The parts of `perfctl roofline`. */
#ifndef PERFD_CLI_ROOFLINE_ROOFLINE_H
#define PERFD_CLI_ROOFLINE_ROOFLINE_H

#include "cli/source/view.h"
#include "lib/roofline/ceilings.h"

#define CEILINGS_HELP "ceilings from ERT's roofline.json, perfd's JSON or typed lines"
#define ROOF_HELP "a ceiling of one node, such as peak=500 or DRAM=100; may repeat"

int roofline_measure(char **argv);
int roofline_ceilings(char **argv);

view_printer roofline_print_text;
view_printer roofline_print_csv;

/* "measured on 2026-03-01 with AVX2 on AMD EPYC ...". Free it with g_free. */
char *roofline_provenance(const json_t *ceilings);

/* Those kept for a kind of machine. ERROR_NOT_FOUND when there are none. */
bool roofline_load(struct ceilings *ceilings, const char *machine, struct error *err);

/* Keeps them as this machine's, and says where. */
bool roofline_keep(const struct ceilings *ceilings, struct error *err);

/* With a line of progress. */
bool roofline_take_measure(struct ceilings *ceilings, const char *vector_unit, double seconds,
                           struct error *err);

/* From a file, typed figures or both; either may be NULL. */
bool roofline_given(struct ceilings *ceilings, const char *path, char **figures, struct error *err);

/* Those that suit the job of `result`, measured now if that harms nothing. Leaves `ceilings` empty
 * when there are none. Whatever the user should know is added to the result's "notes". */
bool roofline_choose(struct ceilings *ceilings, json_t *result, const json_t *request,
                     struct error *err);

#endif
