/* Owns a job's call paths, and finds them by parent, region and site. */
#ifndef PERFD_MODEL_PATH_INDEX_H
#define PERFD_MODEL_PATH_INDEX_H

#include "lib/model/definitions.h"

struct path_index *path_index_create(void);
void path_index_destroy(struct path_index *index);

/* The path that equals `like` but for its id, or else a copy, which never moves. A parent must be
 * one that this has returned. */
const struct path *path_index_find_or_add(struct path_index *index, const struct path *like);

#endif
