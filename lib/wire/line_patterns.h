/* The patterns that choose functions for line profiling; docs/lines.md describes them. */
#ifndef PERFD_WIRE_LINE_PATTERNS_H
#define PERFD_WIRE_LINE_PATTERNS_H

#include <stdbool.h>

#define LINE_PATTERN_BYTES_MAX 1000
#define LINE_PATTERNS_RULE "names of functions such as solve or grid:*, of up to 1000 bytes each"

/* Takes the next pattern off a list with commas. False at its end. `is_off` tells of a leading "!",
 * which is not part of `pattern`; one that is too long comes out empty. */
bool line_patterns_next(const char **list, char pattern[LINE_PATTERN_BYTES_MAX + 1], bool *is_off);

bool line_patterns_are_valid(const char *list);

/* What the last pattern that matches "module:qualname" says, or else `otherwise`. */
bool line_patterns_choose(const char *list, const char *name, bool otherwise);

/* Whether the list can choose any function. */
bool line_patterns_choose_any(const char *list);

#endif
