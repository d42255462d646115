/* Sampled and evented profiles. Keys come in any order, so a profile counts only at its end. */
#include "lib/formats/json_stream.h"
#include "lib/formats/speedscope.h"
#include "lib/formats/speedscope_frames.h"
#include "lib/formats/time_unit.h"

#define ASSUMED_UNIT_S 1e-9 /* as for folded stacks, from which such files are made */

enum {
    IN_TOP = PLACE_FIRST,
    IN_PROFILES,
    IN_PROFILE,
    IN_SAMPLES,
    IN_SAMPLE,
    IN_WEIGHTS,
    IN_CALLS,
    IN_EVENTS,
    IN_EVENT,
};

struct sample {
    const struct path *path;
    const char *function; /* or NULL */
};

struct event {
    char type;
    double at;
    const struct speedscope_frame *frame;
};

struct profile {
    GArray *samples; /* struct sample; an event adds one to all three */
    GArray *weights; /* double, as is the next */
    GArray *calls;
    char *unit;
    double rank;
    double thread;
    char *name;
    char *host;
    struct sample open;
    double latest_at; /* NAN before the first event */
};

struct reading {
    struct builder *builder;
    GArray *frames;
    struct profile profile;
    struct event event;
    uint32_t profiles;
    bool has_times;
    bool has_counts;
};

static int find_mark(const struct item *item, bool *is_ours)
{
    if (item->within == PLACE_FILE)
        return item->type == ITEM_OBJECT ? IN_TOP : PLACE_STOP;
    g_autofree char *schema = item_is(item, ITEM_STRING, "$schema") ? item_text(item) : NULL;
    if (item->within == IN_TOP && item_is(item, ITEM_ARRAY, "profiles"))
        return IN_PROFILES;
    if (item->within == IN_PROFILES)
        return IN_PROFILE;
    *is_ours = (item->within == IN_PROFILE && item_is(item, ITEM_NUMBER, "startValue")) ||
               g_strcmp0(schema, SPEEDSCOPE_SCHEMA) == 0;
    return *is_ours ? PLACE_STOP : PLACE_SKIP;
}

bool speedscope_probe(const struct import_candidate *candidate)
{
    return json_stream_probe(candidate, find_mark);
}

static bool is_index(double number, double count)
{
    return number >= 0 && number < count && number == trunc(number);
}

static const struct speedscope_frame *frame_at(const struct reading *reading,
                                               const struct item *item)
{
    return item->type == ITEM_NUMBER && is_index(item->number, reading->frames->len)
               ? &g_array_index(reading->frames, struct speedscope_frame, (guint)item->number)
               : NULL;
}

static int take_frame(struct reading *reading, const struct item *item, struct error *err)
{
    struct sample *open = &reading->profile.open;
    const struct speedscope_frame *frame = frame_at(reading, item);
    if (item->type == ITEM_END) {
        g_array_append_val(reading->profile.samples, *open);
        *open = (struct sample){0};
    } else if (!frame) {
        return item_refuse(err, "this is the number of no frame");
    } else if (frame->function) {
        open->function = frame->function;
    } else {
        open->path = builder_path(reading->builder, open->path, frame->region);
    }
    return PLACE_SKIP;
}

static void add_sample(struct profile *profile, double weight, double calls)
{
    g_array_append_val(profile->samples, profile->open);
    g_array_append_val(profile->weights, weight);
    g_array_append_val(profile->calls, calls);
}

static int end_event(struct reading *reading, struct error *err)
{
    struct profile *profile = &reading->profile;
    const struct event event = reading->event;
    const struct path *open = profile->open.path;
    if (!event.frame || !event.frame->region || isnan(event.at) ||
        (event.type != 'O' && event.type != 'C'))
        return item_refuse(err, "an event needs the type O or C, \"at\" and the number of a frame");
    if (event.at < profile->latest_at)
        return item_refuse(err, "an event is earlier than the one before it");
    if (!isnan(profile->latest_at))
        add_sample(profile, event.at - profile->latest_at, NAN);
    profile->latest_at = event.at;
    if (event.type == 'O') {
        profile->open.path = builder_path(reading->builder, open, event.frame->region);
        add_sample(profile, 0, 1);
    } else if (open && strcmp(open->region->name, event.frame->region->name) == 0) {
        profile->open.path = open->parent;
    } else {
        return item_refuse(err, "an event closes a frame that is not the innermost open one");
    }
    return PLACE_SKIP;
}

static int take_event_field(struct reading *reading, const struct item *item, struct error *err)
{
    if (item_is(item, ITEM_STRING, "type"))
        reading->event.type = (char)(item->length == 1 ? item->text[0] : 0);
    else if (item_is(item, ITEM_NUMBER, "at"))
        reading->event.at = item->number;
    else if (item_is(item, ITEM_NUMBER, "frame"))
        reading->event.frame = frame_at(reading, item);
    return item->type == ITEM_END ? end_event(reading, err) : PLACE_SKIP;
}

static void add_samples(struct reading *reading, struct builder_thread *thread)
{
    const struct profile *profile = &reading->profile;
    const bool is_time = strcmp(profile->unit, "bytes") != 0;
    const uint32_t metric = is_time ? BUILDER_TIME : builder_metric(reading->builder, "bytes");
    const double unit_s = time_unit_named(profile->unit), scale = unit_s > 0 ? unit_s : 1;
    reading->has_times |= unit_s > 0;
    reading->has_counts |= is_time && unit_s == 0;
    for (guint i = 0; i < profile->samples->len; i++) {
        const struct sample *sample = &g_array_index(profile->samples, struct sample, i);
        const double weight = g_array_index(profile->weights, double, i) * scale;
        builder_add(thread, sample->path, metric, NAN, weight);
        if (i < profile->calls->len)
            builder_add_calls(thread, sample->path, g_array_index(profile->calls, double, i));
        if (sample->function && is_time)
            builder_add_samples(thread, sample->path, sample->function, NULL, 0, 0, weight);
    }
}

/* Other tools' profiles become the threads of rank 0. */
static int end_profile(struct reading *reading, struct error *err)
{
    const struct profile *profile = &reading->profile;
    if (!(time_unit_named(profile->unit) > 0) && g_strcmp0(profile->unit, "none") != 0 &&
        g_strcmp0(profile->unit, "bytes") != 0)
        return item_refuse(err, "a profile has no unit that speedscope knows");
    if (profile->samples->len != profile->weights->len)
        return item_refuse(err, "a profile does not have one weight for each sample");
    if (profile->open.path && profile->open.path->parent)
        return item_refuse(err, "a profile ends with frames that are still open");
    const bool is_own = is_index(profile->thread, INT32_MAX);
    struct builder_thread *thread = builder_thread(
        reading->builder, is_own && is_index(profile->rank, INT32_MAX) ? (int64_t)profile->rank : 0,
        is_own ? (uint64_t)profile->thread : reading->profiles++);
    if (profile->name && !is_own)
        builder_name_thread(thread, profile->name);
    if (profile->host)
        builder_set_host(thread, profile->host);
    add_samples(reading, thread);
    return reading->has_times && reading->has_counts
               ? item_refuse(err, "some profiles have a unit of time, and others have none")
               : PLACE_SKIP;
}

static int begin_profile(struct profile *profile)
{
    g_free(profile->unit);
    g_free(profile->name);
    g_free(profile->host);
    *profile = (struct profile){
        g_array_set_size(profile->samples, 0), g_array_set_size(profile->weights, 0),
        g_array_set_size(profile->calls, 0), .thread = NAN, .latest_at = NAN};
    return IN_PROFILE;
}

static void take_profile_text(struct profile *profile, const struct item *item)
{
    g_autofree char *text = item_text(item);
    if (item_has_key(item, "unit") && !profile->unit)
        profile->unit = g_steal_pointer(&text);
    else if (item_has_key(item, "name") && !profile->name)
        profile->name = g_steal_pointer(&text);
    else if (item_has_key(item, "host") && !profile->host)
        profile->host = g_steal_pointer(&text);
}

static int take_profile_field(struct reading *reading, const struct item *item, struct error *err)
{
    if (item->type == ITEM_STRING)
        take_profile_text(&reading->profile, item);
    else if (item_is(item, ITEM_NUMBER, "rank"))
        reading->profile.rank = item->number;
    else if (item_is(item, ITEM_NUMBER, "thread"))
        reading->profile.thread = item->number;
    else if (item_is(item, ITEM_NUMBER, "ranks") && is_index(item->number, INT32_MAX))
        builder_sum_of_ranks(reading->builder, (int64_t)item->number);
    return item->type == ITEM_END                 ? end_profile(reading, err)
           : item_is(item, ITEM_ARRAY, "samples") ? IN_SAMPLES
           : item_is(item, ITEM_ARRAY, "weights") ? IN_WEIGHTS
           : item_is(item, ITEM_ARRAY, "calls")   ? IN_CALLS
           : item_is(item, ITEM_ARRAY, "events")  ? IN_EVENTS
                                                  : PLACE_SKIP;
}

static int take_element(struct reading *reading, const struct item *item, struct error *err)
{
    switch (item->within) {
    case IN_PROFILES:
        return item->type == ITEM_OBJECT ? begin_profile(&reading->profile)
                                         : item_refuse(err, "a profile must be an object");
    case IN_SAMPLES:
        return item->type == ITEM_ARRAY ? IN_SAMPLE : item_refuse(err, "a sample must be an array");
    case IN_WEIGHTS:
        g_array_append_val(reading->profile.weights, item->number);
        return item->type == ITEM_NUMBER ? PLACE_SKIP
                                         : item_refuse(err, "a weight must be a number");
    case IN_CALLS:
        g_array_append_val(reading->profile.calls, item->number);
        return PLACE_SKIP;
    default:
        reading->event = (struct event){.at = NAN};
        return item->type == ITEM_OBJECT ? IN_EVENT
                                         : item_refuse(err, "an event must be an object");
    }
}

static int dispatch(struct reading *reading, const struct item *item, struct error *err)
{
    switch (item->within) {
    case PLACE_FILE:
        return IN_TOP;
    case IN_TOP:
        return item_is(item, ITEM_ARRAY, "profiles") ? IN_PROFILES : PLACE_SKIP;
    case IN_PROFILE:
        return take_profile_field(reading, item, err);
    case IN_SAMPLE:
        return take_frame(reading, item, err);
    case IN_EVENT:
        return take_event_field(reading, item, err);
    default:
        return item->type == ITEM_END ? PLACE_SKIP : take_element(reading, item, err);
    }
}

static int take_item(void *context, const struct item *item, struct error *err)
{
    struct reading *reading = context;
    const int place = dispatch(reading, item, err);
    if (reading->profile.samples->len > BUILDER_VALUES_MAX ||
        MAX(reading->profile.weights->len, reading->profile.calls->len) > BUILDER_VALUES_MAX)
        return item_refuse(err, "more than " G_STRINGIFY(BUILDER_VALUES_MAX) " values");
    return builder_fault(reading->builder) ? item_refuse(err, builder_fault(reading->builder))
                                           : place;
}

struct job *speedscope_read(const char *path, const struct import_options *options,
                            struct error *err)
{
    g_autoptr(builder_t) builder = builder_create(path, options);
    g_autoptr(GArray) frames = speedscope_frames(path, builder, err);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(double));
    struct reading reading = {builder, frames, .profile = {samples, weights, .calls = calls}};
    const bool is_read =
        frames && json_stream_read(path, options->progress, take_item, &reading, err);
    begin_profile(&reading.profile);
    if (reading.has_times)
        builder_state_unit(builder, 1);
    else if (reading.has_counts)
        builder_assume_unit(builder, ASSUMED_UNIT_S);
    return is_read ? builder_finish(builder, err) : NULL;
}
