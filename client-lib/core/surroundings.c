#include "client-lib/core/surroundings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client-lib/core/client.h"
#include "lib/wire/variables.h"

static void append(struct lines_buffer *buffer, const char *text, char ending)
{
    const size_t length = strlen(text);
    buffer->is_whole &= length + 1 < sizeof buffer->text - buffer->length;
    if (!buffer->is_whole)
        return;
    for (; *text; text++)
        buffer->text[buffer->length++] = (char)(*text == '\n' ? ' ' : *text);
    buffer->text[buffer->length++] = ending;
    buffer->text[buffer->length] = '\0';
}

/* The executable comes first, and has no name. The kernel's vdso has no path. */
static int add_module(struct dl_phdr_info *info, size_t size, void *data)
{
    struct lines_buffer *modules = data;
    const char *slash = strrchr(info->dlpi_name, '/');
    char build_id[MODULES_BUILD_ID_SIZE];
    (void)size;
    if (!slash && modules->length)
        return 0;
    modules_read_build_id(info, build_id);
    append(modules, modules->length ? slash + 1 : "", '=');
    append(modules, build_id, '\n');
    return 0;
}

void surroundings_init(struct surroundings *surroundings)
{
    const char *added = client_setting("PERFD_RECORD_ENV");
    scheduler_ids_find(surroundings->scheduler_ids);
    surroundings->modules.is_whole = true;
    dl_iterate_phdr(add_module, &surroundings->modules);
    surroundings->environment.is_whole = environ != NULL;
    for (char **at = environ; at && *at; at++)
        if (variable_is_recorded(*at, added))
            append(&surroundings->environment, *at, '\n');
}

/* "0-3,8" */
static void describe_cpus(const cpu_set_t *cpus, size_t size, struct lines_buffer *binding)
{
    binding->length = 0;
    binding->is_whole = true;
    size_t left = (size_t)CPU_COUNT_S(size, cpus);
    for (size_t first = 0, end; left > 0; first = end + 1) {
        char range[48];
        for (end = first; CPU_ISSET_S(end, size, cpus);)
            end++;
        if (end == first)
            continue;
        left -= end - first;
        snprintf(range, sizeof range, end - first > 1 ? "%zu-%zu" : "%zu", first, end - 1);
        append(binding, range, ',');
    }
    if (binding->length)
        binding->text[--binding->length] = '\0';
}

/* MPI_Init, a runtime or the program itself may bind the first thread at any time. */
static bool binding_has_changed(struct surroundings *surroundings)
{
    cpu_set_t cpus[SURROUNDINGS_CPUS_MAX / CPU_SETSIZE];
    if (sched_getaffinity(client.identity.pid, sizeof cpus, cpus) != 0 ||
        memcmp(cpus, surroundings->reported_cpus, sizeof cpus) == 0)
        return false;
    memcpy(surroundings->reported_cpus, cpus, sizeof cpus);
    describe_cpus(cpus, sizeof cpus, &surroundings->binding);
    return true;
}

static void put_text(struct wire_writer *out, const char *key, const char *text)
{
    size_t record = wire_record_begin(out, WIRE_SURROUNDING);
    wire_put_string(out, key);
    wire_put_string(out, text);
    wire_record_end(out, record);
}

static void put(struct wire_writer *out, const char *key, const struct lines_buffer *buffer)
{
    if (buffer->is_whole)
        put_text(out, key, buffer->text);
}

void surroundings_report(struct surroundings *surroundings, struct report *report)
{
    if (binding_has_changed(surroundings) || report->is_full)
        put(&report->writer, WIRE_BINDING, &surroundings->binding);
    if (!report->is_full)
        return;
    if (surroundings->scheduler_ids[0])
        put_text(&report->writer, WIRE_SCHEDULER_IDS, surroundings->scheduler_ids);
    put(&report->writer, WIRE_MODULES, &surroundings->modules);
    put(&report->writer, WIRE_ENVIRONMENT, &surroundings->environment);
}
