/* A node of a graph, put together from the readings that fall into its slice. */
#ifndef PERFD_ANOMALY_BLEND_H
#define PERFD_ANOMALY_BLEND_H

#include "lib/anomaly/graph.h"

/* Adds `share` of `part` to the node, whose calls and edges are the last in the graph's lists.
 * Parts come in order of time. Edges keep their `to`. */
void blend_add(struct graph *graph, struct graph_node *node, const struct graph_node *part,
               float share);

/* After the last node: points the nodes into the lists. */
void blend_finish(struct graph *graph);

#endif
