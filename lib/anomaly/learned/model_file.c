/* A model as JSON. A file may come from anyone, so every count and number is checked. */
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <unistd.h>

#include "lib/anomaly/learned/model.h"
#include "lib/base/text_file.h"

#define FORMAT "perfd anomaly model"
#define FORMAT_VERSION 1
#define RANKS_MAX (1 << 24)
#define NUMBER_MAX 1e4
#define FLOAT_DIGITS 9

/* A count of 0 stands for a number that is in no array. */
struct field {
    const char *key;
    const float *values;
    size_t count;
    double least, most;
};

struct fields {
    struct field at[16]; /* ends with a NULL key */
};

static struct fields fields_of(const struct model *model)
{
    const size_t inputs = model->network.inputs, paths = model->path_count;
    return (struct fields){{
        {"shares", model->shares, paths, 0, 1},
        {"coverage", &model->coverage, 0, 0, 1},
        {"mix_limit", &model->mix_limit, 0, 1e-3, NUMBER_MAX},
        {"job_usual", &model->job_usual, 0, -100, 100},
        {"job_margin", &model->job_margin, 0, 1e-3, 100},
        {"rank_usual", model->rank_usual, POST_COUNT, 0, 100},
        {"rank_margin", &model->rank_margin, 0, 1e-3, 100},
        {"wait_usual", &model->wait_usual, 0, 0, 100},
        {"wait_margin", &model->wait_margin, 0, 1e-3, 100},
        {"input_low", model->input_low, inputs, -NUMBER_MAX, NUMBER_MAX},
        {"input_high", model->input_high, inputs, -NUMBER_MAX, NUMBER_MAX},
        {"input_mean", model->input_mean, inputs, -NUMBER_MAX, NUMBER_MAX},
        {"input_scale", model->input_scale, inputs, 1e-3, NUMBER_MAX},
        {"cost_mean", model->cost_mean, paths, -100, 100},
        {"weights", model->network.weights, network_size(&model->network), -NUMBER_MAX, NUMBER_MAX},
    }};
}

/* Of the values and not the text, so that a file may be laid out anew. */
static char *checksum_of(const struct model *model)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_string_printf(bytes, "%" G_GINT64_FORMAT "\n%u\n%u\n%u\n", model->slice_ns,
                    model->block_slices, model->least_ranks, model->most_ranks);
    for (unsigned i = 0; i < model->path_count; i++)
        g_string_append_printf(bytes, "%s\n", model->paths[i]);
    const struct fields fields = fields_of(model);
    for (const struct field *field = fields.at; field->key; field++) {
        for (size_t i = 0; i < MAX(field->count, 1); i++) {
            const float value = field->values[i] == 0 ? 0 : field->values[i]; /* never -0 */
            uint32_t bits;
            memcpy(&bits, &value, sizeof bits);
            bits = GUINT32_TO_LE(bits);
            g_string_append_len(bytes, (const char *)&bits, sizeof bits);
        }
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes->str, bytes->len);
}

static json_t *field_json(const struct field *field)
{
    json_t *json = field->count ? json_array() : json_real(*field->values);
    for (size_t i = 0; i < field->count; i++)
        json_array_append_new(json, json_real(field->values[i]));
    return json;
}

static json_t *model_json(const struct model *model)
{
    g_autofree char *checksum = checksum_of(model);
    json_t *paths = json_array();
    for (unsigned i = 0; i < model->path_count; i++)
        json_array_append_new(paths, json_string(model->paths[i]));
    json_t *json =
        json_pack("{ss si ss sI si si si so}", "format", FORMAT, "version", FORMAT_VERSION,
                  "checksum", checksum, "slice_ns", (json_int_t)model->slice_ns, "block_slices",
                  (int)model->block_slices, "least_ranks", (int)model->least_ranks, "most_ranks",
                  (int)model->most_ranks, "paths", paths);
    const struct fields fields = fields_of(model);
    for (const struct field *field = fields.at; field->key; field++)
        json_object_set_new(json, field->key, field_json(field));
    return json;
}

bool model_may_replace(const char *file, struct error *err)
{
    g_autofree char *folder = g_path_get_dirname(file);
    if (access(folder, W_OK | X_OK) != 0)
        return error_set(err, ERROR_INVALID, "cannot write %s: %s", file, g_strerror(errno));
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text =
        g_file_test(file, G_FILE_TEST_IS_REGULAR) ? text_file_read(file, err) : NULL;
    return (text && (!*text || strstr(text, FORMAT))) ||
           error_set(err, ERROR_INVALID, "%s exists and is not a model; give -o another name",
                     file);
}

char *model_text(const struct model *model)
{
    json_auto_t *json = model_json(model);
    char *dump =
        json_dumps(json, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(FLOAT_DIGITS));
    char *text = g_strconcat(dump, "\n", NULL);
    free(dump);
    return text;
}

bool model_save(const struct model *model, const char *file, struct error *err)
{
    g_autofree char *text = model_text(model);
    g_autoptr(GError) error = NULL;
    return g_file_set_contents(file, text, -1, &error) ||
           error_set(err, ERROR_FAILED, "cannot write %s: %s", file, error->message);
}

static bool is_within(const json_t *value, double least, double most)
{
    return json_is_number(value) && json_number_value(value) >= least &&
           json_number_value(value) <= most;
}

static bool read_whole(const json_t *json, const char *key, int64_t least, int64_t most,
                       int64_t *whole, struct error *err)
{
    const json_t *value = json_object_get(json, key);
    if (!is_within(value, (double)least, (double)most) || fmod(json_number_value(value), 1) != 0)
        return error_set(err, ERROR_INVALID,
                         "\"%s\" must be a whole number from %" G_GINT64_FORMAT
                         " to %" G_GINT64_FORMAT,
                         key, least, most);
    *whole = (int64_t)json_number_value(value);
    return true;
}

static bool read_sizes(const json_t *json, struct model *model, struct error *err)
{
    int64_t block = 0, least = 0, most = 0;
    const bool is_read =
        read_whole(json, "slice_ns", 1000000, INT64_C(3600000000000), &model->slice_ns, err) &&
        read_whole(json, "block_slices", BLOCK_SLICES_MIN, BLOCK_SLICES_MAX, &block, err) &&
        read_whole(json, "least_ranks", 1, RANKS_MAX, &least, err) &&
        read_whole(json, "most_ranks", least, RANKS_MAX, &most, err);
    model->block_slices = (unsigned)block;
    model->least_ranks = (unsigned)least;
    model->most_ranks = (unsigned)most;
    return is_read;
}

static bool read_paths(const json_t *paths, struct model *model, struct error *err)
{
    if (json_array_size(paths) < 1 || json_array_size(paths) > MODEL_PATHS_MAX)
        return error_set(err, ERROR_INVALID, "\"paths\" must have 1 to %d names", MODEL_PATHS_MAX);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *name = json_string_value(json_array_get(paths, i));
        if (!name || strlen(name) > MODEL_NAME_MAX)
            return error_set(err, ERROR_INVALID, "each of \"paths\" must be text of up to %d bytes",
                             MODEL_NAME_MAX);
        model->paths[model->path_count++] = g_strdup(name);
    }
    return true;
}

static bool read_field(const json_t *json, const struct field *field, struct error *err)
{
    if (json_array_size(json) != field->count && field->count)
        return error_set(err, ERROR_INVALID, "\"%s\" must have %zu numbers, and has %zu",
                         field->key, field->count, json_array_size(json));
    for (size_t i = 0; i < MAX(field->count, 1); i++) {
        const json_t *value = field->count ? json_array_get(json, i) : json;
        if (!is_within(value, field->least, field->most))
            return error_set(err, ERROR_INVALID, "\"%s\" takes only numbers from %g to %g",
                             field->key, field->least, field->most);
        ((float *)field->values)[i] = (float)json_number_value(value);
    }
    return true;
}

static bool read_model(const json_t *json, struct model *model, struct error *err)
{
    if (!read_sizes(json, model, err) || !read_paths(json_object_get(json, "paths"), model, err))
        return false;
    model_add_network(model);
    const struct fields fields = fields_of(model);
    for (const struct field *field = fields.at; field->key; field++)
        if (!read_field(json_object_get(json, field->key), field, err))
            return false;
    g_autofree char *checksum = checksum_of(model);
    return g_strcmp0(checksum, json_string_value(json_object_get(json, "checksum"))) == 0 ||
           error_set(err, ERROR_INVALID, "its values do not match its checksum");
}

static bool damaged(const char *file, const char *why, struct error *err)
{
    return error_set(err, ERROR_INVALID, "the model %s is damaged: %s; copy or train it again",
                     file, why);
}

static bool is_readable(const char *file, const json_t *json, struct error *err)
{
    const json_t *version = json_object_get(json, "version");
    if (g_strcmp0(json_string_value(json_object_get(json, "format")), FORMAT) != 0)
        return error_set(err, ERROR_INVALID,
                         "%s is not an anomaly model; perfctl anomalies train makes one", file);
    if (!json_is_number(version))
        return damaged(file, "it has no version", err);
    return json_number_value(version) == FORMAT_VERSION ||
           error_set(err, ERROR_INVALID,
                     "the model %s has version %g, and this perfd knows only versions up to %d; "
                     "use a newer perfd, or train it again",
                     file, json_number_value(version), FORMAT_VERSION);
}

struct model *model_load(const char *file, struct error *err)
{
    g_autofree char *text = text_file_read(file, err);
    return text ? model_parse(text, file, err) : NULL;
}

struct model *model_parse(const char *text, const char *file, struct error *err)
{
    json_error_t error;
    json_auto_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!json && strstr(text, FORMAT)) {
        g_autofree char *why = g_strdup_printf("line %d: %s", error.line, error.text);
        damaged(file, why, err);
        return NULL;
    }
    if (!is_readable(file, json, err))
        return NULL;
    struct model *model = g_new0(struct model, 1);
    struct error why;
    if (read_model(json, model, &why))
        return model;
    damaged(file, why.message, err);
    model_destroy(model);
    return NULL;
}
