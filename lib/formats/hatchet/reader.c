/* Hatchet's graph may give a node several callers and yet one set of values. Such a node is put
 * under the first, so that its time counts once. */
#include "lib/formats/hatchet.h"
#include "lib/formats/hatchet/document.h"

struct placement {
    const struct path *path; /* NULL until it is placed, and for one that is left out */
    bool is_child;
    bool has_values;
};

struct tree {
    const struct document *document;
    struct columns *columns;
    struct placement *places; /* by frame */
    GHashTable *ids;          /* 1 + the first frame that has the id */
    bool has_shared_nodes;
};

static void *id_key(double id)
{
    return GSIZE_TO_POINTER(id >= 0 && id < 0x1p53 && id == floor(id) ? (size_t)id + 1 : 0);
}

/* Or NO_INDEX. */
static uint32_t frame_with_id(const struct tree *tree, double id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(tree->ids, id_key(id))) - 1;
}

/* False if an earlier frame has it. Hatchet gives -1 to nodes that it has not numbered. */
static bool claim_id(struct tree *tree, double id, uint32_t frame)
{
    void *key = id_key(id);
    return !key || (!g_hash_table_contains(tree->ids, key) &&
                    g_hash_table_insert(tree->ids, key, GUINT_TO_POINTER(frame + 1)));
}

/* Statements and loops have a place in the source for a name. */
static const struct region *make_region(struct builder *builder, const struct frame *frame)
{
    const char *file = word_text(frame->file);
    g_autofree char *source =
        !frame->name && file ? g_strdup_printf("%s:%u", file, frame->line) : NULL;
    const char *name = frame->name ? frame->name->text : source ? source : NAMELESS_REGION;
    const struct region *region =
        builder_region(builder, builder_kind(word_text(frame->type), name), name);
    builder_origin(builder, region, file, frame->line);
    return region;
}

static const struct region *region_of(struct builder *builder, const struct frame *frame)
{
    struct word *name = frame->name;
    if (!name || frame->file)
        return make_region(builder, frame);
    if (!name->region || name->type != frame->type) {
        name->region = make_region(builder, frame);
        name->type = frame->type;
    }
    return name->region;
}

static void place(struct tree *tree, uint32_t index, const struct path *parent)
{
    struct builder *builder = tree->document->builder;
    tree->places[index].path =
        builder_path(builder, parent, region_of(builder, frame_at(tree->document, index)));
}

static bool add_row(struct tree *tree, uint32_t frame, struct row *row, struct error *err)
{
    row->path = tree->places[frame].path;
    enum row_outcome outcome = columns_add_row(tree->columns, row, err);
    tree->places[frame].has_values |= outcome == ROW_ADDED && row->cell_count > 0;
    return outcome != ROW_REFUSED;
}

/* Proton's last element describes devices, and has no frame. */
static bool build_literal(struct tree *tree, struct error *err)
{
    const struct document *document = tree->document;
    uint32_t id_column = document_column(document, "_hatchet_nid");
    for (uint32_t i = 0; i < document->frame_count; i++) {
        const struct frame *frame = frame_at(document, i);
        const struct path *parent =
            frame->parent == NO_INDEX ? NULL : tree->places[frame->parent].path;
        if (!frame->has_frame || (frame->parent != NO_INDEX && !parent))
            continue;
        struct row row =
            frame->row == NO_INDEX ? (struct row){0} : sheet_row(&document->sheet, frame->row);
        if (!claim_id(tree, row_value(&row, id_column), i)) {
            tree->has_shared_nodes = true;
            continue;
        }
        place(tree, i, parent);
        if (!add_row(tree, i, &row, err))
            return error_set(err, err->code, "node %u (%.200s): %s", i + 1,
                             frame->name ? frame->name->text : NAMELESS_REGION, err->message);
    }
    return true;
}

static uint32_t children_end(const struct document *document, uint32_t frame)
{
    return frame + 1 < document->frame_count ? frame_at(document, frame + 1)->first_child
                                             : document->children->len;
}

static uint32_t child_at(const struct tree *tree, uint32_t edge)
{
    return frame_with_id(tree, g_array_index(tree->document->children, double, edge));
}

static void place_from(struct tree *tree, uint32_t root, GArray *queue)
{
    const struct document *document = tree->document;
    place(tree, root, NULL);
    g_array_append_val(queue, root);
    for (guint next = 0; next < queue->len && !builder_fault(document->builder); next++) {
        uint32_t frame = g_array_index(queue, uint32_t, next);
        for (uint32_t edge = frame_at(document, frame)->first_child;
             edge < children_end(document, frame); edge++) {
            uint32_t child = child_at(tree, edge);
            tree->has_shared_nodes |= tree->places[child].path != NULL;
            if (!tree->places[child].path) {
                place(tree, child, tree->places[frame].path);
                g_array_append_val(queue, child);
            }
        }
    }
    g_array_set_size(queue, 0);
}

/* The second round enters cycles that no root leads to. */
static bool place_graph(struct tree *tree, struct error *err)
{
    const struct document *document = tree->document;
    for (uint32_t i = 0; i < document->frame_count; i++)
        claim_id(tree, frame_at(document, i)->id, i);
    for (uint32_t edge = 0; edge < document->children->len; edge++) {
        if (child_at(tree, edge) == NO_INDEX)
            return error_set(err, ERROR_INVALID, "graph: the child %.17g is no node",
                             g_array_index(document->children, double, edge));
        tree->places[child_at(tree, edge)].is_child = true;
    }
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 0; i < document->frame_count; i++)
            if (!tree->places[i].path && (round || !tree->places[i].is_child) &&
                frame_with_id(tree, frame_at(document, i)->id) == i)
                place_from(tree, i, queue);
    return !builder_fault(document->builder) ||
           error_set(err, ERROR_LIMIT, "graph: %s", builder_fault(document->builder));
}

/* Hatchet fills in zeros for the ranks that never ran a node. */
static bool build_graph(struct tree *tree, struct error *err)
{
    const struct document *document = tree->document;
    if (!document->has_dataframe)
        return error_set(err, ERROR_INVALID, "not Hatchet's JSON: it has no array \"dataframe\"");
    if (!place_graph(tree, err))
        return false;
    uint32_t node_column = document_column(document, "node");
    bool has_ranks = columns_find(tree->columns, ROLE_RANK) != NO_INDEX;
    for (uint32_t i = 0; i < document->sheet.row_count; i++) {
        struct row row = sheet_row(&document->sheet, i);
        uint32_t frame = frame_with_id(tree, row_value(&row, node_column));
        row.may_be_blank = has_ranks;
        if (frame == NO_INDEX)
            return error_set(err, ERROR_INVALID, "dataframe[%u]: its node is not in the graph", i);
        if (!add_row(tree, frame, &row, err))
            return error_set(err, err->code, "dataframe[%u]: %s", i, err->message);
    }
    return true;
}

/* What is left out of the lists of metrics only describes a row. */
static void add_columns(const struct document *document, struct columns *columns)
{
    for (guint i = 0; i < document->labels->len; i++) {
        struct column_label label = g_array_index(document->labels, struct column_label, i);
        label.is_metric |= !document->lists_metrics;
        label.unit = document->unit;
        columns_add(columns, document->has_numbers[i] ? &label : NULL);
    }
    bool is_proton = document_column(document, "time (ns)") != NO_INDEX;
    columns_settle(columns,
                   &(struct columns_hints){.unit_s = 1,
                                           .has_all_calls = is_proton,
                                           .null_is_unknown = document->globals.null_is_unknown});
    if (columns_find(columns, ROLE_RANK) == NO_INDEX)
        columns_sum_ranks(columns, document->globals.ranks);
}

/* A node with no values, or only zeros, still belongs to the tree. */
static void keep_empty_nodes(const struct tree *tree)
{
    for (uint32_t i = 0; i < tree->document->frame_count; i++)
        if (tree->places[i].path && !tree->places[i].has_values)
            columns_keep_path(tree->columns, tree->places[i].path);
}

static bool build(const struct document *document, struct error *err)
{
    g_autoptr(columns_t) columns = columns_create(document->builder);
    g_autofree struct placement *places = g_new0(struct placement, document->frame_count + 1);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    struct tree tree = {document, columns, places, .ids = ids};
    builder_expect_paths(document->builder, document->frame_count);
    add_columns(document, columns);
    if (!(document->is_literal ? build_literal(&tree, err) : build_graph(&tree, err)))
        return false;
    keep_empty_nodes(&tree);
    if (tree.has_shared_nodes)
        builder_warn(document->builder, "a node that has several callers counts under only one");
    return true;
}

static bool read_into(struct builder *builder, const char *path, struct progress *progress,
                      struct error *err)
{
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(struct column_label));
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *has_numbers = g_new0(bool, COLUMNS_MAX);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    struct document document = {builder,     .children = children,    .labels = labels, columns,
                                has_numbers, .words = words_create(), .texts = texts};
    struct error cause;
    bool ok =
        hatchet_parse(path, progress, &document, err) &&
        (build(&document, &cause) || error_set(err, cause.code, "%s: %s", path, cause.message));
    sheet_clear(&document.sheet);
    g_free(document.frames);
    words_destroy(document.words);
    return ok;
}

struct job *hatchet_read(const char *path, const struct import_options *options, struct error *err)
{
    g_autoptr(builder_t) builder = builder_create(path, options);
    return read_into(builder, path, options->progress, err) ? builder_finish(builder, err) : NULL;
}
