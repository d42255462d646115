#include "cli/base/suggest.h"

#include <glib.h>

#include "lib/filter/words.h"

/* The beginning of a word counts as one edit from it. Past `limit` they are not counted. */
static unsigned edits_between(const char *typed, const char *known, unsigned limit)
{
    if (g_str_has_prefix(known, typed))
        return 1;
    unsigned edits = 0;
    while (edits <= limit && !word_is_near((struct span){typed, strlen(typed)}, known, edits))
        edits++;
    return edits;
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    if (!suggestion->typed[0])
        return;
    const unsigned limit = strlen(known) > 4 ? 2 : 1;
    const unsigned edits = edits_between(suggestion->typed, known, limit);
    if (edits <= limit && (!suggestion->best || edits < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = edits;
    }
}
