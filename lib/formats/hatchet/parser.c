#include "lib/formats/decimal.h"
#include "lib/formats/doubling.h"
#include "lib/formats/hatchet.h"
#include "lib/formats/hatchet/document.h"

enum {
    IN_TOP = PLACE_FIRST,
    IN_GRAPH,
    IN_TREE,
    IN_VERTEX,
    IN_CHILD_IDS,
    IN_DATAFRAME,
    IN_INDICES,
    IN_INCLUSIVE,
    IN_EXCLUSIVE,
    IN_METADATA,
    IN_NODES, /* from here on a literal's, or of both */
    IN_NODE,
    IN_FRAME,
    IN_ROW,
    PLACE_COUNT
};

static const struct step {
    int from;
    enum item_type type;
    const char *key; /* NULL for any */
    int to;
} steps[] = {
    {IN_DATAFRAME, ITEM_OBJECT, NULL, IN_ROW},
    {IN_NODES, ITEM_OBJECT, NULL, IN_NODE},
    {IN_NODE, ITEM_OBJECT, "frame", IN_FRAME},
    {IN_NODE, ITEM_OBJECT, "metrics", IN_ROW},
    {IN_NODE, ITEM_ARRAY, "children", IN_NODES},
    {IN_NODE, ITEM_OBJECT, "attributes", IN_METADATA},
    {IN_TREE, ITEM_OBJECT, NULL, IN_VERTEX},
    {IN_VERTEX, ITEM_OBJECT, "data", IN_FRAME},
    {IN_VERTEX, ITEM_ARRAY, "children", IN_CHILD_IDS},
    {IN_GRAPH, ITEM_OBJECT, NULL, IN_TREE},
    {IN_TOP, ITEM_ARRAY, "graph", IN_GRAPH},
    {IN_TOP, ITEM_ARRAY, "dataframe", IN_DATAFRAME},
    {IN_TOP, ITEM_ARRAY, "dataframe_indices", IN_INDICES},
    {IN_TOP, ITEM_ARRAY, "inclusive_metrics", IN_INCLUSIVE},
    {IN_TOP, ITEM_ARRAY, "exclusive_metrics", IN_EXCLUSIVE},
    {IN_TOP, ITEM_OBJECT, "metadata", IN_METADATA},
    {PLACE_FILE, ITEM_OBJECT, NULL, IN_TOP},
    {PLACE_FILE, ITEM_ARRAY, NULL, IN_NODES},
};

struct parser {
    struct document *document;
    uint32_t frame;       /* the one being read, or NO_INDEX */
    uint32_t next_column; /* the likely one: rows mostly have their keys in one order */
};

/* Unrolled, the table's keys are constants. */
static int place_of(const struct item *item)
{
#pragma GCC unroll 32
    for (const struct step *step = steps; step < steps + G_N_ELEMENTS(steps); step++)
        if (step->from == item->within && step->type == item->type &&
            (!step->key || item_has_key(item, step->key)))
            return step->to;
    return PLACE_SKIP;
}

static int recognise(const struct item *item, bool *is_ours)
{
    int place = place_of(item);
    *is_ours = place == IN_FRAME || place == IN_CHILD_IDS || place == IN_DATAFRAME ||
               (place == IN_ROW && item->within == IN_NODE);
    return *is_ours ? PLACE_STOP : place;
}

bool hatchet_probe(const struct import_candidate *candidate)
{
    return json_stream_probe(candidate, recognise);
}

static struct column_label *label_at(const struct document *document, uint32_t column)
{
    return &g_array_index(document->labels, struct column_label, column);
}

/* NO_INDEX past the limit. */
static uint32_t column_named(struct document *document, const char *name, struct error *err)
{
    uint32_t column = document_column(document, name);
    if (column != NO_INDEX || !columns_check_count(document->labels->len + 1, err))
        return column;
    char *copy = g_string_chunk_insert(document->texts, name);
    g_array_append_vals(document->labels, &(struct column_label){.name = copy}, 1);
    g_hash_table_insert(document->columns, copy, GUINT_TO_POINTER(document->labels->len));
    return document->labels->len - 1;
}

static int take_cell(struct parser *parser, const struct item *item, struct error *err)
{
    struct document *document = parser->document;
    uint32_t column = parser->next_column;
    if (column >= document->labels->len || strcmp(label_at(document, column)->name, item->key) != 0)
        column = column_named(document, item->key, err);
    if (column == NO_INDEX)
        return PLACE_STOP;
    parser->next_column = column + 1;
    if (item->type == ITEM_STRING && item_has_key(item, "name"))
        return PLACE_SKIP;
    if (!document->has_numbers[column])
        document->has_numbers[column] = isfinite(cell_value(item));
    return sheet_add_cell(&document->sheet, column, item, err);
}

static int take_metric(struct parser *parser, const struct item *item, struct error *err)
{
    struct document *document = parser->document;
    g_autofree char *name = item_text(item);
    if (!name)
        return PLACE_SKIP;
    uint32_t column = column_named(document, name, err);
    if (column == NO_INDEX)
        return PLACE_STOP;
    document->lists_metrics = label_at(document, column)->is_metric = true;
    label_at(document, column)->is_inclusive |= item->within == IN_INCLUSIVE;
    return PLACE_SKIP;
}

/* Thicket has this layout too, with an index that tells its runs apart. */
static int check_index(struct parser *parser G_GNUC_UNUSED, const struct item *item,
                       struct error *err)
{
    g_autofree char *name = item_text(item);
    return g_strcmp0(name, "profile") == 0
               ? item_refuse(err, "this is an ensemble of several runs; save each by itself")
               : PLACE_SKIP;
}

/* Of a literal's attributes, only those of the root that perfd writes are the run's. */
static int take_metadatum(struct parser *parser, const struct item *item,
                          struct error *err G_GNUC_UNUSED)
{
    struct document *document = parser->document;
    g_autofree char *text = item_text(item);
    if (text && item_has_key(item, HATCHET_UNIT_KEY))
        document->unit = words_add(document->words, item)->text;
    else if (text && (!document->is_literal || (document->unit && document->frame_count == 1)))
        globals_add(&document->globals, document->builder, NULL, item->key, text);
    return PLACE_SKIP;
}

static int describe_frame(struct parser *parser, const struct item *item,
                          struct error *err G_GNUC_UNUSED)
{
    struct frame *frame = frame_at(parser->document, parser->frame);
    struct words *words = parser->document->words;
    double line;
    if (!item->text)
        return PLACE_SKIP;
    if (item_has_key(item, "name") && item->length > 0 &&
        (item->within == IN_FRAME || !frame->name))
        frame->name = words_add(words, item);
    else if (item_has_key(item, "type"))
        frame->type = words_add(words, item);
    else if (item_has_key(item, "file"))
        frame->file = words_add(words, item);
    else if (item_has_key(item, "line") && decimal_read(item->text, item->length, &line))
        frame->line = line >= 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
    return PLACE_SKIP;
}

static int begin_frame(struct parser *parser, const struct item *item, int place, struct error *err)
{
    struct document *document = parser->document;
    struct frame frame = {.parent = place == IN_NODE ? parser->frame : NO_INDEX,
                          .row = NO_INDEX,
                          .first_child = document->children->len};
    if (place == IN_VERTEX && !decimal_read(item->key, item->key_length, &frame.id))
        return item_refuse(err, "a node's id is not a number");
    if (document->frame_count == BUILDER_PATHS_MAX)
        return item_refuse(err, "more nodes than the limit of " G_STRINGIFY(BUILDER_PATHS_MAX));
    document->frames = with_room(document->frames, document->frame_count, sizeof frame);
    parser->frame = document->frame_count++;
    document->frames[parser->frame] = frame;
    return place;
}

static int take_child_id(struct parser *parser, const struct item *item, struct error *err)
{
    struct document *document = parser->document;
    double id = cell_value(item);
    if (!isfinite(id))
        return item_refuse(err, "a child's id is not a number");
    if (document->children->len == BUILDER_VALUES_MAX)
        return item_refuse(err, "more edges than the limit of " G_STRINGIFY(BUILDER_VALUES_MAX));
    g_array_append_val(document->children, id);
    return PLACE_SKIP;
}

static int enter(struct parser *parser, const struct item *item, struct error *err)
{
    struct document *document = parser->document;
    int place = place_of(item);
    bool holds_objects = item->within == IN_NODES || item->within == IN_DATAFRAME ||
                         item->within == IN_GRAPH || item->within == IN_TREE;
    if (place == PLACE_SKIP && holds_objects)
        return item_refuse(err, "an object is expected here");
    if (place == IN_NODE || place == IN_VERTEX)
        return begin_frame(parser, item, place, err);
    document->is_literal |= place == IN_NODES;
    document->has_dataframe |= place == IN_DATAFRAME;
    if (item->within == IN_NODE && place == IN_ROW)
        frame_at(document, parser->frame)->row = document->sheet.row_count;
    if (item->within == IN_NODE && place != PLACE_SKIP)
        frame_at(document, parser->frame)->has_frame = true;
    return place;
}

static int leave(struct parser *parser, const struct item *item, struct error *err)
{
    if (item->within == IN_NODE)
        parser->frame = frame_at(parser->document, parser->frame)->parent;
    if (item->within != IN_ROW)
        return PLACE_SKIP;
    parser->next_column = 0;
    return sheet_end_row(&parser->document->sheet, err);
}

static int take_in_node(struct parser *parser, const struct item *item, struct error *err)
{
    return (item->text ? describe_frame : enter)(parser, item, err);
}

/* By place. The others hold only further places. */
static int (*const takers[PLACE_COUNT])(struct parser *, const struct item *, struct error *) = {
    [IN_CHILD_IDS] = take_child_id, [IN_INDICES] = check_index,     [IN_INCLUSIVE] = take_metric,
    [IN_EXCLUSIVE] = take_metric,   [IN_METADATA] = take_metadatum, [IN_NODE] = take_in_node,
    [IN_FRAME] = describe_frame,    [IN_ROW] = take_cell,
};

static int take(void *parser, const struct item *item, struct error *err)
{
    if (item->type == ITEM_END)
        return leave(parser, item, err);
    return (takers[item->within] ? takers[item->within] : enter)(parser, item, err);
}

bool hatchet_parse(const char *path, struct progress *progress, struct document *document,
                   struct error *err)
{
    struct parser parser = {document, .frame = NO_INDEX};
    return json_stream_read(path, progress, take, &parser, err);
}
