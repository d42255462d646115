/* A JSON file as a series of items, so that its tree is never in memory.
 * Python's NaN and Infinity are read as null. */
#ifndef PERFD_FORMATS_JSON_STREAM_H
#define PERFD_FORMATS_JSON_STREAM_H

#include "lib/formats/builder.h"

/* A tree takes an object and an array for each level. */
#define JSON_STREAM_DEPTH_MAX (2 * BUILDER_DEPTH_MAX + 10)

enum item_type {
    ITEM_NULL,
    ITEM_BOOLEAN,
    ITEM_NUMBER,
    ITEM_STRING,
    ITEM_ARRAY,
    ITEM_OBJECT,
    ITEM_END, /* of the array or object that it is `within` */
};

/* A reader numbers the places of its format from PLACE_FIRST. */
enum {
    PLACE_STOP = -1, /* ends the reading; the cause is in `err` */
    PLACE_SKIP,      /* the reader is told nothing more of this array or object */
    PLACE_FILE,      /* holds the outermost value */
    PLACE_FIRST,
};

struct item {
    enum item_type type;
    int within;
    const char *key; /* "" outside an object, and for ITEM_END */
    size_t key_length;
    const char *text; /* of a string, number or boolean, with no NUL after it */
    size_t length;
    double number; /* of a number or a boolean; else NAN */
};

/* Returns the place that an array or object is; of other items only PLACE_STOP matters. */
typedef int item_taker(void *data, const struct item *item, struct error *err);

/* Errors begin with FILE:LINE:COLUMN. */
bool json_stream_read(const char *path, struct progress *progress, item_taker *take, void *data,
                      struct error *err);

/* Says PLACE_STOP once it can tell, and then sets `is_ours`. */
typedef int item_recogniser(const struct item *item, bool *is_ours);

/* Looks at no more than the first megabytes, of a file that begins like JSON. */
bool json_stream_probe(const struct import_candidate *candidate, item_recogniser *recognise);

/* With a constant `key`, this compiles to a few comparisons. */
static inline bool item_has_key(const struct item *item, const char *key)
{
    return item->key_length == strlen(key) && memcmp(item->key, key, strlen(key)) == 0;
}

static inline bool item_is(const struct item *item, enum item_type type, const char *key)
{
    return item->type == type && item_has_key(item, key);
}

/* Its text, to be freed; NULL if it has none. */
char *item_text(const struct item *item);

/* For `return item_refuse(...)`. */
int item_refuse(struct error *err, const char *cause);

#endif
