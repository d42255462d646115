/* Telling a cubex file, and reading it as a whole. */
#include "lib/formats/cubex.h"
#include "lib/formats/cubex/cube.h"
#include "lib/trace/anchor.h"

static bool is_cube_member(const char *name)
{
    const size_t digits = strspn(name, "0123456789");
    return digits ? strcmp(name + digits, ".data") == 0 || strcmp(name + digits, ".index") == 0
                  : strcmp(name, ANCHOR_MEMBER) == 0 || strcmp(name, "remapping.spec") == 0;
}

static gboolean is_cube_entry(void *name, void *member G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return is_cube_member(name);
}

static bool has_cube_member(const char *path)
{
    struct tar tar;
    tar_open(&tar, path, NULL);
    const bool has_one = g_hash_table_find(tar.members, is_cube_entry, NULL);
    tar_clear(&tar);
    return has_one;
}

/* Scalasca leaves other cubex files beside Score-P's. A trace says more than either. */
static bool is_experiment(const char *folder)
{
    g_autofree char *profile = g_build_filename(folder, CUBEX_FILE, NULL);
    g_autofree char *trace = g_build_filename(folder, OTF2_ANCHOR_FILE, NULL);
    return g_file_test(profile, G_FILE_TEST_IS_REGULAR) && !g_file_test(trace, G_FILE_TEST_EXISTS);
}

bool cubex_probe(const struct import_candidate *candidate)
{
    if (candidate->is_folder)
        return is_experiment(candidate->path);
    return (strlen(candidate->start) < candidate->size && is_cube_member(candidate->start)) ||
           (tar_has_magic(candidate->start, candidate->size) && has_cube_member(candidate->path));
}

static void read_attr(struct builder *builder, const char *key, const char *value)
{
    uint64_t ranks;
    if (strcmp(key, OWN_COMMAND) == 0)
        builder_set_command(builder, value);
    else if (strcmp(key, OWN_START) == 0)
        builder_set_start(builder, g_ascii_strtod(value, NULL));
    else if (strcmp(key, OWN_SUMMED_RANKS) == 0 && anchor_parse_number(value, &ranks))
        builder_sum_of_ranks(builder, (int64_t)ranks);
    else if (g_str_has_prefix(key, OWN_WARNING))
        builder_warn(builder, "%s", value);
    else if (!g_str_has_prefix(key, "CLUSTER MAPPING ") &&
             !g_str_has_prefix(key, "Score-P::DefinitionCounters::"))
        builder_metadata(builder, NULL, key, value);
    if (strcmp(key, "CLUSTERING") == 0 && strcmp(value, "ON") == 0)
        builder_warn(builder, "Score-P has clustered iterations: each instance is a cluster's sum");
}

static bool read_attrs(struct cube *cube, const struct element *root, struct error *err)
{
    for (const struct element *at = root->child; at; at = at->next) {
        if (element_is(at, "attr"))
            read_attr(cube->builder, element_attribute(at, "key"), element_attribute(at, "value"));
        if (!anchor_check(cube, at, err))
            return false;
    }
    return true;
}

static bool read_anchor(struct cube *cube, const struct element *root, struct error *err)
{
    static const struct {
        const char *tag;
        bool (*read)(struct cube *cube, const struct element *top, struct error *err);
    } parts[] = {
        {"program", cube_read_program},
        {"system", cube_read_system},
        {"metrics", cube_read_metrics},
    };
    if (!element_is(root, "cube") || !g_str_has_prefix(element_attribute(root, "version"), "4."))
        return anchor_fail(root, err, "expected <cube> of version 4");
    if (!read_attrs(cube, root, err))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const struct element *top = element_child(root, parts[i].tag);
        if (!top)
            return anchor_fail(root, err, "<cube> has no <%s>", parts[i].tag);
        if (!parts[i].read(cube, top, err))
            return false;
    }
    return true;
}

static bool read_archive(const char *path, struct builder *builder, struct progress *progress,
                         struct error *err)
{
    g_autoptr(GArray) cnodes = g_array_new(FALSE, FALSE, sizeof(struct cnode));
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
    struct cube cube = {
        .builder = builder, .progress = progress, .cnodes = cnodes, .locations = locations};
    g_autoptr(xml_t) xml = tar_open(&cube.tar, path, err) ? anchor_load(&cube.tar, err) : NULL;
    const bool is_read = xml && read_anchor(&cube, xml_root(xml), err);
    tar_clear(&cube.tar);
    return is_read || error_set(err, err->code, "%s: %s", path, err->message);
}

struct job *cubex_read(const char *path, const struct import_options *options, struct error *err)
{
    g_autofree char *file = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, CUBEX_FILE, NULL)
                                : g_strdup(path);
    g_autoptr(builder_t) builder = builder_create(file, options);
    return read_archive(file, builder, options->progress, err) ? builder_finish(builder, err)
                                                               : NULL;
}
