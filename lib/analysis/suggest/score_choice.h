/* Which regions a suggested filter drops. */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_CHOICE_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_CHOICE_H

#include "lib/analysis/suggest/score_preview.h"

/* A region must meet them all. */
struct thresholds {
    double max_per_visit_s;
    double min_percent; /* of the largest rank's trace */
    double min_visits;
    bool groups[GROUP_COUNT];
};

struct choice {
    struct thresholds thresholds;
    bool is_scorep;
    char **rules;        /* by region id: its line of the filter, or NULL if it stays */
    struct amount sum;   /* of the regions that have one */
    uint32_t unwritable; /* regions that stay since no rule can single them out */
    bool groups_passed_over[GROUP_COUNT]; /* that have a region which meets the other thresholds */
    guint rule_slots;
};

/* Adds to the filter of `preview`, and so takes its format. One that fails needs no clearing. */
bool choice_init(struct choice *choice, const struct score *score, const struct preview *preview,
                 const json_t *options, struct error *err);
void choice_clear(struct choice *choice);

#endif
