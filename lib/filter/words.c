#include "lib/filter/words.h"

struct span word_at(const char *at)
{
    const char *end = at;
    while (ascii_is_alnum(*end) || *end == '_')
        end++;
    return span_between(at, end);
}

static bool are_alike(char a, char b)
{
    return a == b || ((ascii_is_upper(a) || ascii_is_lower(a)) && (a ^ b) == 'a' - 'A');
}

static struct span after(struct span word, size_t count)
{
    return (struct span){word.start + count, word.length - count};
}

bool word_is_near(struct span word, const char *known, unsigned edits)
{
    for (; word.length && *known && are_alike(*word.start, *known); known++)
        word = after(word, 1);
    if (!word.length && !*known)
        return true;
    if (edits-- == 0)
        return false;
    if (word.length > 1 && known[0] && known[1] && are_alike(word.start[0], known[1]) &&
        are_alike(word.start[1], known[0]) && word_is_near(after(word, 2), known + 2, edits))
        return true;
    return (word.length && word_is_near(after(word, 1), known, edits)) ||
           (*known && word_is_near(word, known + 1, edits)) ||
           (word.length && *known && word_is_near(after(word, 1), known + 1, edits));
}

const char *word_nearest(struct span word, const char *const *known, unsigned edits)
{
    for (unsigned allowed = 0; allowed <= edits; allowed++)
        for (const char *const *candidate = known; *candidate; candidate++)
            if (word_is_near(word, *candidate, allowed))
                return *candidate;
    return NULL;
}
