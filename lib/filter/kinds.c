#include "lib/filter/filter.h"
#include "lib/filter/words.h"
#include "schema/kind_names.h"

enum wire_kind filter_kind_named(const char *word, size_t length)
{
    for (enum wire_kind kind = WIRE_REGION; kind < WIRE_KIND_COUNT; kind++)
        if (word_is((struct span){word, length}, kind_names[kind]))
            return kind;
    return WIRE_TEXT;
}

const char *filter_kind_name(enum wire_kind kind)
{
    return kind >= WIRE_REGION && kind < WIRE_KIND_COUNT ? kind_names[kind] : NULL;
}
