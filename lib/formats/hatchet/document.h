/* Either kind of Hatchet's JSON, as it is held between parsing and building. */
#ifndef PERFD_FORMATS_HATCHET_DOCUMENT_H
#define PERFD_FORMATS_HATCHET_DOCUMENT_H

#include "lib/formats/columns/globals.h"
#include "lib/formats/columns/sheet.h"
#include "lib/formats/hatchet/words.h"

struct frame {
    struct word *name; /* this and the next two may be NULL */
    const struct word *type;
    const struct word *file;
    uint32_t line;
    uint32_t parent;      /* of a literal: an earlier frame, or NO_INDEX */
    uint32_t row;         /* of a literal, or NO_INDEX */
    uint32_t first_child; /* of a graph: its ids lie in `children` from here to the next frame's */
    double id;            /* of a graph */
    bool has_frame;
};

struct document {
    struct builder *builder;
    bool is_literal;
    bool has_dataframe;
    struct frame *frames;
    uint32_t frame_count;
    GArray *children; /* double */
    struct sheet sheet;
    GArray *labels;      /* struct column_label, by column */
    GHashTable *columns; /* 1 + the column, by name */
    bool *has_numbers;   /* by column */
    bool lists_metrics;
    const char *unit; /* or NULL */
    struct globals globals;
    struct words *words;
    GStringChunk *texts; /* of the labels */
};

bool hatchet_parse(const char *path, struct progress *progress, struct document *document,
                   struct error *err);

static inline struct frame *frame_at(const struct document *document, uint32_t index)
{
    return &document->frames[index];
}

/* Or NO_INDEX. */
static inline uint32_t document_column(const struct document *document, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(document->columns, name)) - 1;
}

#endif
