/* Ceilings as perfd's JSON, and as the roofline.json of the Empirical Roofline Tool. */
#include "lib/analysis/core/result.h"
#include "lib/roofline/ceilings.h"

#define FORMAT_VERSION 1

static const char *list_of(enum roof_kind kind)
{
    return kind == ROOF_MEMORY ? "gbytes_per_s" : "gflops";
}

static json_t *put_rate(json_t *object, struct rate rate)
{
    put_real(object, "one_core", rate.one_core > 0 ? rate.one_core : NAN);
    put_real(object, "all_cores", rate.all_cores);
    return object;
}

static void put_roof(json_t *object, const struct roof *roof)
{
    put_text(object, "name", roof->name);
    if (roof->kind != ROOF_MEMORY)
        put_text(object, "precision", roof_precision(roof->kind));
    put_rate(object, roof->rate);
    for (enum access access = 0; access < ACCESS_COUNT; access++)
        if (roof->by_access[access].all_cores > 0)
            put(object, access_name(access), put_rate(json_object(), roof->by_access[access]));
}

json_t *ceilings_to_json(const struct ceilings *ceilings)
{
    json_t *json = json_object();
    put_count(json, "version", FORMAT_VERSION);
    put_text(json, "source", ceilings->source);
    put_text(json, "machine", ceilings->machine);
    put_text(json, "vector_unit", ceilings->vector_unit);
    put_amount(json, "time", ceilings->time_s > 0 ? ceilings->time_s : NAN);
    put(json, "cores", ceilings->cores ? json_integer(ceilings->cores) : NULL);
    put(json, "disturbed", json_boolean(ceilings->was_disturbed));
    put_array(json, list_of(ROOF_DOUBLE));
    put_array(json, list_of(ROOF_MEMORY));
    for (const struct roof *roof = ceilings->roofs; roof < ceilings->roofs + ceilings->count;
         roof++)
        put_roof(add_object(json_object_get(json, list_of(roof->kind))), roof);
    return json;
}

static void copy_text(char *to, size_t size, const json_t *text)
{
    g_strlcpy(to, json_is_string(text) ? json_string_value(text) : "", size);
}

static double number_of(const json_t *object, const char *key)
{
    return fmax(json_number_value(json_object_get(object, key)), 0);
}

static struct rate rate_of(const json_t *object)
{
    return (struct rate){number_of(object, "one_core"), number_of(object, "all_cores")};
}

static struct roof *add_roof(struct ceilings *ceilings, enum roof_kind kind, const char *name,
                             struct rate rate, struct error *err)
{
    struct roof *roof = NULL;
    if (!name || !*name || !(rate.all_cores >= 1e-6 && rate.all_cores <= 1e12))
        error_set(err, ERROR_INVALID, "each ceiling needs a name, and a figure from 1e-6 to 1e12");
    else if (!(roof = ceilings_roof(ceilings, kind, name)))
        error_set(err, ERROR_LIMIT, "there may be %d ceilings", ROOFS_MAX);
    else
        roof->rate = rate;
    return roof;
}

static bool read_own_roofs(struct ceilings *ceilings, const json_t *json, enum roof_kind kind,
                           struct error *err)
{
    size_t i;
    const json_t *item;
    json_array_foreach(json_object_get(json, list_of(kind)), i, item)
    {
        const char *precision = json_string_value(json_object_get(item, "precision"));
        const bool is_single = kind != ROOF_MEMORY && g_strcmp0(precision, "single") == 0;
        struct roof *roof =
            add_roof(ceilings, is_single ? ROOF_SINGLE : kind,
                     json_string_value(json_object_get(item, "name")), rate_of(item), err);
        if (!roof)
            return false;
        for (enum access access = 0; access < ACCESS_COUNT; access++)
            roof->by_access[access] = rate_of(json_object_get(item, access_name(access)));
    }
    return true;
}

static bool read_own(struct ceilings *ceilings, const json_t *json, struct error *err)
{
    if (number_of(json, "version") > FORMAT_VERSION)
        return error_set(
            err, ERROR_INVALID,
            "it has version %g, and this perfd knows only versions up to %d; use a newer perfd",
            number_of(json, "version"), FORMAT_VERSION);
    copy_text(ceilings->source, sizeof ceilings->source, json_object_get(json, "source"));
    copy_text(ceilings->machine, sizeof ceilings->machine, json_object_get(json, "machine"));
    copy_text(ceilings->vector_unit, sizeof ceilings->vector_unit,
              json_object_get(json, "vector_unit"));
    ceilings->time_s = fmin(number_of(json, "time"), 1e11);
    ceilings->cores = (unsigned)fmin(number_of(json, "cores"), CEILINGS_CORES_MAX);
    ceilings->was_disturbed = json_is_true(json_object_get(json, "disturbed"));
    return read_own_roofs(ceilings, json, ROOF_DOUBLE, err) &&
           read_own_roofs(ceilings, json, ROOF_MEMORY, err);
}

/* ERT 1.1 has "GFLOPs", of doubles; later versions "FP64 GFLOPs", "FP32 GFLOPs", "FP16 GFLOPs". */
static bool add_ert_peak(struct ceilings *ceilings, const char *label, struct rate rate,
                         struct error *err)
{
    if (label && strstr(label, "FP16"))
        return true;
    const enum roof_kind kind = label && strstr(label, "FP32") ? ROOF_SINGLE : ROOF_DOUBLE;
    const bool is_plain = label && g_str_has_suffix(label, "GFLOPs");
    return add_roof(ceilings, kind, is_plain ? "peak" : label, rate, err) != NULL;
}

static bool read_ert_roofs(struct ceilings *ceilings, const json_t *part, bool is_memory,
                           struct error *err)
{
    size_t i;
    const json_t *pair;
    json_array_foreach(json_object_get(part, "data"), i, pair)
    {
        const char *label = json_string_value(json_array_get(pair, 0));
        const struct rate rate = {0, json_number_value(json_array_get(pair, 1))};
        if (is_memory ? !add_roof(ceilings, ROOF_MEMORY, label, rate, err)
                      : !add_ert_peak(ceilings, label, rate, err))
            return false;
    }
    return true;
}

/* ERT lifts what its two results have in common into the outer metadata. */
static double ert_setting(const json_t *empirical, const char *key)
{
    const json_t *own = json_object_get(json_object_get(empirical, "gflops"), "metadata");
    return fmax(number_of(own, key), number_of(json_object_get(empirical, "metadata"), key));
}

static bool read_ert(struct ceilings *ceilings, const json_t *empirical, struct error *err)
{
    const json_t *host = json_object_get(json_object_get(empirical, "metadata"), "HOSTNAME");
    const double ranks = ert_setting(empirical, "MPI_PROCS");
    const double threads = ert_setting(empirical, "OPENMP_THREADS");
    g_strlcpy(ceilings->source, "ERT", sizeof ceilings->source);
    copy_text(ceilings->machine, sizeof ceilings->machine,
              json_is_array(host) ? json_array_get(host, 0) : host);
    if (ranks + threads > 0)
        ceilings->cores = (unsigned)fmin(fmax(ranks, 1) * fmax(threads, 1), CEILINGS_CORES_MAX);
    return read_ert_roofs(ceilings, json_object_get(empirical, "gflops"), false, err) &&
           read_ert_roofs(ceilings, json_object_get(empirical, "gbytes"), true, err);
}

bool ceilings_from_json(struct ceilings *ceilings, const json_t *json, struct error *err)
{
    const json_t *empirical = json_object_get(json, "empirical");
    *ceilings = (struct ceilings){0};
    if (!(empirical ? read_ert(ceilings, empirical, err) : read_own(ceilings, json, err)))
        return false;
    return ceilings->count ||
           error_set(err, ERROR_INVALID,
                     "it has no ceilings; name the Empirical Roofline Tool's roofline.json, or the "
                     "output of perfctl roofline ceilings --json");
}
