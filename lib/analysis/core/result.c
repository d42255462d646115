#include "lib/analysis/core/result.h"

#include <inttypes.h>

#include "lib/analysis/core/lost_hosts.h"
#include "lib/base/text.h"

bool result_fits(uint64_t rows, const char *advice, struct error *err)
{
    if (rows <= RESULT_ROWS_MAX)
        return true;
    return error_set(err, ERROR_LIMIT, "the answer has %" PRIu64 " rows, and the limit is %d; %s",
                     rows, RESULT_ROWS_MAX, advice);
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value ? value : json_null());
}

void put_text(json_t *object, const char *key, const char *text)
{
    put(object, key, text && *text ? text_json(text) : NULL);
}

void put_count(json_t *object, const char *key, uint64_t count)
{
    put(object, key,
        count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count));
}

void put_real(json_t *object, const char *key, double value)
{
    put(object, key, isfinite(value) ? json_real(value) : NULL);
}

void put_amount(json_t *object, const char *key, double value)
{
    if (fabs(value) < 0x1p63 && value == trunc(value))
        put(object, key, json_integer((json_int_t)value));
    else
        put_real(object, key, value);
}

void put_rank(json_t *object, const char *key, int32_t rank)
{
    put(object, key, rank == NO_RANK ? NULL : json_integer(rank));
}

void put_id(json_t *object, const char *key, int64_t id)
{
    put(object, key, id ? json_integer(id) : NULL);
}

char *rank_key(int32_t rank)
{
    return rank == NO_RANK ? g_strdup("none") : g_strdup_printf("%d", rank);
}

void put_site(json_t *object, const struct site *site)
{
    json_t *place = site ? json_object() : NULL;
    put(object, "site", place);
    if (!site)
        return;
    put_text(place, "function", site->function);
    put_text(place, "file", site->file);
    put(place, "line", site->line ? json_integer(site->line) : NULL);
    put_text(place, "module", site->module);
    put_text(place, "build_id", site->build_id);
    put_count(place, "offset", site->offset);
}

void put_ending(json_t *object, const struct job *job, const struct process *process)
{
    bool has_status = job->state != JOB_IMPORTED &&
                      (process->ending == WIRE_EXITED || process->ending == WIRE_ABORTED);
    put_text(object, "state", ending_name(process->ending));
    put(object, "host_lost", json_boolean(process_is_lost(job, process)));
    put(object, "exit_status", has_status ? json_integer(process->status) : NULL);
    put(object, "signal", process->ending == WIRE_SIGNALLED ? json_integer(process->status) : NULL);
}

json_t *add_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

json_t *put_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    put(object, key, array);
    return array;
}
