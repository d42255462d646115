/* What a filter does with one name, and why. */
#ifndef PERFD_CLI_FILTER_FILTER_DECISION_H
#define PERFD_CLI_FILTER_FILTER_DECISION_H

#include <jansson.h>

#include "lib/base/error.h"
#include "lib/filter/filter.h"

/* The fields that `filter check --name` adds to its result (docs/filters.md), or NULL after filling
 * `err`. The subject is as the user typed it: its name may be mangled, and it has no full name. */
json_t *filter_decision(struct filter *filter, struct filter_subject subject, struct error *err);

/* {"line", "action", "text"} */
json_t *filter_rule_json(const struct filter_rule *rule);

/* Whether it has global_start or global_stop. */
bool filter_has_switches(const struct filter *filter);

#endif
