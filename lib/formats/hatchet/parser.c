#include "lib/formats/decimal.h"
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
    const char *type;     /* of the latest frame, which most share */
};

static int place_of(const struct item *item)
{
    for (const struct step *step = steps; step < steps + G_N_ELEMENTS(steps); step++)
        if (step->from == item->within && step->type == item->type &&
            (!step->key || (*step->key == *item->key && strcmp(step->key, item->key) == 0)))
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

static const char *keep(struct document *document, const struct item *item)
{
    if (item->text && !memchr(item->text, '\0', item->length))
        return g_string_chunk_insert_len(document->texts, item->text, (gssize)item->length);
    g_autofree char *text = item_text(item);
    return text ? g_string_chunk_insert(document->texts, text) : NULL;
}

static const char *keep_type(struct parser *parser, const struct item *item)
{
    const char *latest = parser->type;
    if (!latest || strlen(latest) != item->length || memcmp(latest, item->text, item->length) != 0)
        parser->type = keep(parser->document, item);
    return parser->type;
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
    parser->next_column = 0;
    if (item->type == ITEM_END)
        return sheet_end_row(&document->sheet, err);
    if (column >= document->labels->len || strcmp(label_at(document, column)->name, item->key) != 0)
        column = column_named(document, item->key, err);
    if (column == NO_INDEX)
        return PLACE_STOP;
    parser->next_column = column + 1;
    if (item->type == ITEM_STRING && strcmp(item->key, "name") == 0)
        return PLACE_SKIP;
    if (!document->has_numbers[column])
        document->has_numbers[column] = isfinite(cell_value(item));
    return sheet_add_cell(&document->sheet, column, item, err);
}

static int take_metric(struct document *document, const struct item *item, struct error *err)
{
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
static int check_index(const struct item *item, struct error *err)
{
    g_autofree char *name = item_text(item);
    return g_strcmp0(name, "profile") == 0
               ? item_refuse(err, "this is an ensemble of several runs; save each by itself")
               : PLACE_SKIP;
}

/* Of a literal's attributes, only those of the root that perfd writes are the run's. */
static void take_metadatum(struct document *document, const struct item *item)
{
    g_autofree char *text = item_text(item);
    if (text && strcmp(item->key, HATCHET_UNIT_KEY) == 0)
        document->unit = keep(document, item);
    else if (text && (!document->is_literal || (document->unit && document->frames->len == 1)))
        globals_add(&document->globals, document->builder, NULL, item->key, text);
}

static void describe_frame(struct parser *parser, const struct item *item)
{
    struct frame *frame = frame_at(parser->document, parser->frame);
    double line;
    if (!item->text)
        return;
    if (strcmp(item->key, "name") == 0 && item->length > 0 &&
        (item->within == IN_FRAME || !frame->name))
        frame->name = keep(parser->document, item);
    else if (strcmp(item->key, "type") == 0)
        frame->type = keep_type(parser, item);
    else if (strcmp(item->key, "file") == 0)
        frame->file = keep(parser->document, item);
    else if (strcmp(item->key, "line") == 0 && decimal_read(item->text, item->length, &line))
        frame->line = line >= 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static int begin_frame(struct parser *parser, const struct item *item, int place, struct error *err)
{
    struct document *document = parser->document;
    struct frame frame = {.parent = place == IN_NODE ? parser->frame : NO_INDEX,
                          .row = NO_INDEX,
                          .first_child = document->children->len};
    if (place == IN_VERTEX && !decimal_read(item->key, strlen(item->key), &frame.id))
        return item_refuse(err, "a node's id is not a number");
    if (document->frames->len == BUILDER_PATHS_MAX)
        return item_refuse(err, "more nodes than the limit of " G_STRINGIFY(BUILDER_PATHS_MAX));
    parser->frame = document->frames->len;
    g_array_append_val(document->frames, frame);
    return place;
}

static int take_child_id(struct document *document, const struct item *item, struct error *err)
{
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

static int take(void *data, const struct item *item, struct error *err)
{
    struct parser *parser = data;
    if (item->within == IN_ROW)
        return take_cell(parser, item, err);
    if (item->type == ITEM_END) {
        if (item->within == IN_NODE)
            parser->frame = frame_at(parser->document, parser->frame)->parent;
        return PLACE_SKIP;
    }
    if (item->within == IN_CHILD_IDS)
        return take_child_id(parser->document, item, err);
    if (item->within == IN_INDICES)
        return check_index(item, err);
    if (item->within == IN_INCLUSIVE || item->within == IN_EXCLUSIVE)
        return take_metric(parser->document, item, err);
    if (item->within == IN_METADATA)
        take_metadatum(parser->document, item);
    else if (item->within == IN_FRAME || (item->within == IN_NODE && item->text))
        describe_frame(parser, item);
    else
        return enter(parser, item, err);
    return PLACE_SKIP;
}

bool hatchet_parse(const char *path, struct progress *progress, struct document *document,
                   struct error *err)
{
    struct parser parser = {document, .frame = NO_INDEX};
    return json_stream_read(path, progress, take, &parser, err);
}
