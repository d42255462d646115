/* The backtraces of a result of "anomalies", and the tree that they make. */
#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_TREE_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_TREE_H

#include "cli/source/view.h"

/* Once sites have names: merges the "backtraces" that read the same, sums their cells, and puts the
 * heaviest first. */
void anomalies_backtraces_complete(json_t *result);

/* After that: adds "tree", with `depth` levels below the root, or all for 0. */
void anomalies_tree_add(json_t *result, size_t depth);

view_printer anomalies_backtraces_print_text;
view_printer anomalies_backtraces_print_csv;
view_printer anomalies_tree_print_text;
view_printer anomalies_tree_print_csv;

#endif
