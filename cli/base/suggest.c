#include "cli/base/suggest.h"

#include <glib.h>

#define WORD_MAX 32

/* Edits from one word to the other; swapping two neighbours is one. */
static size_t distance_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[WORD_MAX + 1][WORD_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            size_t fewest = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            fewest = MIN(fewest, edits[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                fewest = MIN(fewest, edits[i - 2][j - 2] + 1);
            edits[i][j] = fewest;
        }
    }
    return edits[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t known_length = strlen(known);
    if (typed_length == 0 || typed_length > WORD_MAX || known_length > WORD_MAX)
        return;
    size_t distance = g_str_has_prefix(known, suggestion->typed)
                          ? 1
                          : distance_between(suggestion->typed, typed_length, known, known_length);
    if (distance > (known_length > 4 ? 2 : 1))
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
