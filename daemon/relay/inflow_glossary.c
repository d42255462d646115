/* A child's definitions, as those of the job. */
#include "daemon/relay/inflow.h"
#include "daemon/reports/applier.h"

static struct applier applier_of(const struct inflow *inflow)
{
    return (struct applier){.definitions = inflow->live->job->definitions, .names = inflow->names};
}

/* 0 if the reader has failed. */
static uint32_t get_name(const struct inflow *inflow, struct wire_reader *fields)
{
    const uint32_t id = (uint32_t)wire_get_below(fields, (uint64_t)inflow->names->len + 1);
    fields->failed |= id == 0;
    return id;
}

void inflow_take_name(struct inflow *inflow, struct wire_reader *fields)
{
    struct applier applier = applier_of(inflow);
    struct record record = {.type = WIRE_NAME};
    const uint64_t kind = wire_get_uint(fields);
    record.name.kind =
        kind < WIRE_KIND_COUNT && kind != WIRE_ROOT ? (enum wire_kind)kind : WIRE_REGION;
    record.name.text = wire_get_string(fields);
    record.name.file = (struct wire_string){"", 0};
    apply_name(&applier, &record);
}

void inflow_take_origin(struct inflow *inflow, struct wire_reader *fields)
{
    const struct applier applier = applier_of(inflow);
    const uint32_t region = get_name(inflow, fields), file = get_name(inflow, fields);
    const uint32_t line = (uint32_t)wire_get_uint(fields);
    if (!fields->failed)
        definitions_origin(applier.definitions,
                           &(struct origin){.region = applier_region(&applier, region),
                                            .file = applier_optional_text(&applier, file),
                                            .line = line});
}

void inflow_take_site(struct inflow *inflow, struct wire_reader *fields)
{
    const struct applier applier = applier_of(inflow);
    const uint32_t module = get_name(inflow, fields), build_id = get_name(inflow, fields);
    const uint64_t offset = wire_get_uint(fields);
    if (!fields->failed)
        g_ptr_array_add(inflow->sites, (void *)applier_site(&applier, module, build_id, offset));
}

const struct site *inflow_get_site(const struct inflow *inflow, struct wire_reader *fields)
{
    const uint64_t number = wire_get_below(fields, (uint64_t)inflow->sites->len + 1);
    return number ? inflow->sites->pdata[number - 1] : NULL;
}

void inflow_take_path(struct inflow *inflow, struct wire_reader *fields)
{
    const struct applier applier = applier_of(inflow);
    const struct path *parent = inflow->paths->pdata[wire_get_below(fields, inflow->paths->len)];
    const uint32_t region = get_name(inflow, fields);
    const struct site *site = inflow_get_site(inflow, fields);
    if (!fields->failed)
        g_ptr_array_add(inflow->paths,
                        (void *)definitions_path(applier.definitions, parent,
                                                 applier_region(&applier, region), site));
}
