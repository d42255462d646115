/* The names, types and files of a document's nodes. Equal ones are one object. */
#ifndef PERFD_FORMATS_HATCHET_WORDS_H
#define PERFD_FORMATS_HATCHET_WORDS_H

#include "lib/formats/json_stream.h"

struct word {
    /* The reader's: a region of this name, or NULL, and the type that gave it. */
    const struct region *region;
    const struct word *type;
    size_t length;
    char text[];
};

struct words *words_create(void);
void words_destroy(struct words *words);

/* Finds or adds the text of an item that has one. */
struct word *words_add(struct words *words, const struct item *item);

static inline const char *word_text(const struct word *word)
{
    return word ? word->text : NULL;
}

#endif
