/* A part of a timeline at the level of detail of a screen. Its cost follows the pixels, and hardly
 * the events. docs/web.md has the options and results. */
#ifndef PERFD_TIMELINE_PICTURE_H
#define PERFD_TIMELINE_PICTURE_H

#include "lib/timeline/index.h"

json_t *timeline_picture(const struct trace_index *index, const json_t *options);

#endif
