#include "lib/formats/caliper.h"
#include "lib/formats/columns/globals.h"
#include "lib/formats/columns/sheet.h"

enum {
    IN_TOP = PLACE_FIRST,
    IN_DATA,
    IN_ROW,
    IN_COLUMNS,
    IN_DESCRIPTIONS,
    IN_DESCRIPTION,
    IN_NODES,
    IN_NODE,
};

static const char *const sections[] = {[IN_DATA] = "data",
                                       [IN_COLUMNS] = "columns",
                                       [IN_DESCRIPTIONS] = "column_metadata",
                                       [IN_NODES] = "nodes"};

struct description {
    const char *alias;
    const char *unit;
    bool is_value;
};

struct split_node {
    const char *label;
    double parent; /* NAN for a root */
    const struct path *path;
};

struct split {
    struct builder *builder;
    struct globals globals;
    struct sheet sheet;
    GStringChunk *texts;
    GPtrArray *names;
    GArray *descriptions;
    GArray *nodes;
    GArray *pending; /* pointers to the nodes on the way up to one that has a path */
    uint32_t width;  /* of the first row */
    uint32_t column; /* in this one */
    unsigned seen;   /* a bit for each section */
    uint32_t tree;   /* the column of paths, or NO_INDEX */
    bool is_sampled;
};

#define LAST(array, type) (&g_array_index((array), type, (array)->len - 1))

static int section_of(const struct item *item)
{
    for (int place = IN_DATA; place < (int)G_N_ELEMENTS(sections); place++)
        if (sections[place] && item_is(item, ITEM_ARRAY, sections[place]))
            return place;
    return PLACE_SKIP;
}

/* A "graph" is Hatchet's, and may be long. */
static int recognise(const struct item *item, bool *is_ours)
{
    int section = item->within == IN_TOP ? section_of(item) : PLACE_SKIP;
    *is_ours = section == IN_DESCRIPTIONS ||
               (item->within == IN_DATA && item->type == ITEM_ARRAY) ||
               (item->within == IN_NODE && item_is(item, ITEM_STRING, "column"));
    if (*is_ours || (item->within == IN_TOP && item_is(item, ITEM_ARRAY, "graph")))
        return PLACE_STOP;
    if (item->within == PLACE_FILE)
        return item->type == ITEM_OBJECT ? IN_TOP : PLACE_STOP;
    return item->within == IN_NODES ? IN_NODE : section;
}

bool json_split_probe(const struct import_candidate *candidate)
{
    return json_stream_probe(candidate, recognise);
}

static const char *keep(struct split *split, const struct item *item)
{
    g_autofree char *text = item_text(item);
    return text ? g_string_chunk_insert(split->texts, text) : NULL;
}

static int take_top(struct split *split, const struct item *item, struct error *err)
{
    int place = section_of(item);
    g_autofree char *text = item_text(item);
    if (text)
        globals_add(&split->globals, split->builder, NULL, item->key, text);
    if (place != PLACE_SKIP && split->seen & 1U << place)
        return item_refuse(err, "this array comes twice");
    split->seen |= 1U << place;
    return place;
}

static int take_cell(struct split *split, const struct item *item, struct error *err)
{
    if (item->type != ITEM_END)
        return columns_check_count(split->column + 1, err)
                   ? sheet_add_cell(&split->sheet, split->column++, item, err)
                   : PLACE_STOP;
    if (split->sheet.row_count > 0 && split->column != split->width)
        return item_refuse(err, "this row is not as long as the first");
    split->width = split->column;
    split->column = 0;
    return sheet_end_row(&split->sheet, err);
}

static int take_element(struct split *split, const struct item *item, struct error *err)
{
    if (item->within == IN_DATA)
        return item->type == ITEM_ARRAY ? IN_ROW : item_refuse(err, "a row is not an array");
    if (item->within == IN_COLUMNS) {
        if (item->type != ITEM_STRING)
            return item_refuse(err, "a column's name is not a string");
        g_ptr_array_add(split->names, (char *)keep(split, item));
        return columns_check_count(split->names->len, err) ? PLACE_SKIP : PLACE_STOP;
    }
    if (item->type != ITEM_OBJECT)
        return item_refuse(err, "an object is expected here");
    if (item->within == IN_DESCRIPTIONS) {
        g_array_set_size(split->descriptions, split->descriptions->len + 1);
        return columns_check_count(split->descriptions->len, err) ? IN_DESCRIPTION : PLACE_STOP;
    }
    const struct split_node node = {.parent = NAN};
    g_array_append_val(split->nodes, node);
    return split->nodes->len <= BUILDER_PATHS_MAX
               ? IN_NODE
               : item_refuse(err, "more nodes than the limit of " G_STRINGIFY(BUILDER_PATHS_MAX));
}

static void describe_column(struct split *split, const struct item *item)
{
    struct description *description = LAST(split->descriptions, struct description);
    if (item_has_key(item, "is_value"))
        description->is_value =
            item->number == 1 || (item->length == 4 && memcmp(item->text, "true", 4) == 0);
    else if (item_has_key(item, "attribute.alias"))
        description->alias = keep(split, item);
    else if (item_has_key(item, "attribute.unit") || item_has_key(item, "time.unit"))
        description->unit = keep(split, item);
}

static void describe_node(struct split *split, const struct item *item)
{
    struct split_node *node = LAST(split->nodes, struct split_node);
    if (item_has_key(item, "label"))
        node->label = keep(split, item);
    else if (item_has_key(item, "parent"))
        node->parent = cell_value(item);
}

static int take(void *data, const struct item *item, struct error *err)
{
    struct split *split = data;
    if (item->within == IN_ROW)
        return take_cell(split, item, err);
    if (item->within == PLACE_FILE)
        return item->type == ITEM_OBJECT ? IN_TOP : item_refuse(err, "json-split is an object");
    if (item->within == IN_TOP)
        return take_top(split, item, err);
    if (item->within == IN_DESCRIPTION)
        describe_column(split, item);
    else if (item->within == IN_NODE)
        describe_node(split, item);
    else if (item->type != ITEM_END)
        return take_element(split, item, err);
    return PLACE_SKIP;
}

static struct split_node *node_at(const struct split *split, double index, struct error *err)
{
    if (index >= 0 && index < split->nodes->len && index == floor(index))
        return &g_array_index(split->nodes, struct split_node, (guint)index);
    error_set(err, ERROR_INVALID, "a path or its parent is not one of the %u nodes",
              split->nodes->len);
    return NULL;
}

/* An `index` of NAN is no path. Parents may come after their children. */
static bool find_path(struct split *split, double index, const struct path **path,
                      struct error *err)
{
    *path = NULL;
    while (!isnan(index) && !*path) {
        struct split_node *node = node_at(split, index, err);
        if (!node)
            return false;
        if (split->pending->len > BUILDER_DEPTH_MAX)
            return error_set(err, ERROR_LIMIT, "a path is a cycle, or deeper than the limit of %d",
                             BUILDER_DEPTH_MAX);
        *path = node->path;
        index = node->parent;
        if (!*path)
            g_array_append_val(split->pending, node);
    }
    for (; split->pending->len > 0; g_array_set_size(split->pending, split->pending->len - 1)) {
        struct split_node *node = *LAST(split->pending, struct split_node *);
        const char *name = node->label && *node->label ? node->label : NAMELESS_REGION;
        enum wire_kind kind = builder_kind(NULL, name);
        kind = kind == WIRE_REGION && split->is_sampled ? WIRE_FUNCTION : kind;
        *path = node->path =
            builder_path(split->builder, *path, builder_region(split->builder, kind, name));
    }
    return true;
}

static bool check_shape(const struct split *split, struct error *err)
{
    for (size_t place = 0; place < G_N_ELEMENTS(sections); place++)
        if (sections[place] && !(split->seen & 1U << place))
            return error_set(err, ERROR_INVALID, "not Caliper's json-split: it has no array \"%s\"",
                             sections[place]);
    if (split->descriptions->len != split->names->len)
        return error_set(err, ERROR_INVALID, "column_metadata: %u entries for %u columns",
                         split->descriptions->len, split->names->len);
    return split->sheet.row_count == 0 || split->width == split->names->len ||
           error_set(err, ERROR_INVALID, "data[0]: %u cells for %u columns", split->width,
                     split->names->len);
}

static const struct description *description_at(const struct split *split, guint index)
{
    return &g_array_index(split->descriptions, struct description, index);
}

/* Without a path or stacks, the rows were grouped by some attribute, such as `function`. */
static void choose_tree(struct split *split)
{
    int best = 0;
    split->tree = NO_INDEX;
    for (guint i = 0; i < split->names->len; i++) {
        const char *name = split->names->pdata[i];
        int merit = strcmp(name, CALLPATH_COLUMN) == 0 ? 3 : strcmp(name, "path") == 0 ? 2 : 1;
        if (!description_at(split, i)->is_value && merit > best) {
            best = merit;
            split->tree = i;
        }
    }
    split->is_sampled = best == 3;
}

/* A column that has an inclusive twin adds up. */
static void add_columns(const struct split *split, struct columns *columns)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < split->names->len; i++)
        g_hash_table_add(names, split->names->pdata[i]);
    for (guint i = 0; i < split->names->len; i++) {
        const struct description *description = description_at(split, i);
        const char *name = split->names->pdata[i];
        g_autofree char *twin = g_strconcat(name, COLUMN_INCLUSIVE, NULL);
        const struct column_label label = {name, description->alias, description->unit,
                                           .is_metric = g_str_has_suffix(name, COLUMN_INCLUSIVE) ||
                                                        g_hash_table_contains(names, twin)};
        columns_add(columns, description->is_value ? &label : NULL);
    }
    bool is_old = !split->globals.has_any || split->globals.is_before_2;
    columns_settle(columns,
                   &(struct columns_hints){is_old ? 1e-6 : 1, .is_sampled = split->is_sampled,
                                           .null_is_unknown = split->globals.null_is_unknown});
}

static bool build(struct split *split, struct error *err)
{
    g_autoptr(columns_t) columns = columns_create(split->builder);
    choose_tree(split);
    add_columns(split, columns);
    if (columns_find(columns, ROLE_RANK) == NO_INDEX)
        columns_sum_ranks(columns, split->globals.ranks);
    for (uint32_t i = 0; i < split->sheet.row_count; i++) {
        struct row row = sheet_row(&split->sheet, i);
        if (!find_path(split, row_value(&row, split->tree), &row.path, err) ||
            !columns_add_row(columns, &row, err))
            return error_set(err, err->code, "data[%u]: %s", i, err->message);
    }
    return true;
}

struct job *json_split_read(const char *path, const struct import_options *options,
                            struct error *err)
{
    g_autoptr(builder_t) builder = builder_create(path, options);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) descriptions = g_array_new(FALSE, TRUE, sizeof(struct description));
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(struct split_node));
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct split_node *));
    struct split split = {builder, .texts = texts, names, descriptions, nodes, pending};
    struct error cause;
    bool ok = json_stream_read(path, options->progress, take, &split, err) &&
              ((check_shape(&split, &cause) && build(&split, &cause)) ||
               error_set(err, cause.code, "%s: %s", path, cause.message));
    sheet_clear(&split.sheet);
    return ok ? builder_finish(builder, err) : NULL;
}
