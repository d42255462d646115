#include "lib/filter/filter.h"

#include <errno.h>

#include "lib/filter/effort.h"
#include "lib/filter/scorep.h"
#include "lib/filter/statements.h"
#include "lib/filter/tools.h"

#define TYPICAL_PATTERN_BYTES 8

static struct compiled_filter *create(void)
{
    struct pool pool = {.limit_bytes = FILTER_MEMORY_MAX / 2};
    struct compiled_filter *compiled = pool_take(&pool, sizeof *compiled);
    if (!compiled)
        return NULL;
    compiled->pool = pool;
    compiled->filter.fences = true;
    atomic_init(&compiled->reserve_steps, EFFORT_RESERVE_STEPS);
    return compiled;
}

static bool read_text(struct parser *parser, struct span bytes,
                      const struct filter_options *options)
{
    struct compiled_filter *compiled = parser->compiled;
    struct pool scratch = {.limit_bytes = FILTER_MEMORY_MAX};
    char *room = pool_take(&scratch, 2 * bytes.length + 1);
    bool is_read = (room && patterns_init(&compiled->index, &compiled->pool,
                                          bytes.length / TYPICAL_PATTERN_BYTES)) ||
                   parser_fail_for_memory(parser);
    is_read = is_read && parser_load(parser, bytes, room) && tools_inherit(parser, options) &&
              (scorep_begins(parser) ? scorep_read(parser) : statements_read(parser));
    pool_release(&scratch);
    return is_read;
}

static bool parse(struct parser *parser, struct span bytes, const struct filter_options *options)
{
    if (bytes.length > FILTER_BYTES_MAX)
        return parser_fail(parser, NULL,
                           "a filter may have %u MiB (let one pattern stand for many names)",
                           FILTER_BYTES_MAX >> 20);
    if (!(parser->compiled = create()))
        return parser_fail_for_memory(parser);
    parser->regex_memory.pool = &parser->compiled->pool;
    if (!read_text(parser, bytes, options)) {
        pool_release(&parser->compiled->pool);
        return false;
    }
    parser->compiled->pool.limit_bytes = FILTER_MEMORY_MAX;
    return true;
}

struct filter *filter_parse(const char *text, size_t size, const struct filter_options *options,
                            struct filter_error *error)
{
    const int saved_errno = errno;
    struct parser parser = {.is_live = options && options->is_live,
                            .is_called_off = options ? options->is_called_off : NULL,
                            .error = error};
    const bool is_parsed = parse(&parser, (struct span){text, size}, options);
    errno = saved_errno;
    return is_parsed ? &parser.compiled->filter : NULL;
}

void filter_destroy(struct filter *filter)
{
    if (filter)
        pool_release(&compiled_of(filter)->pool);
}

void *filter_take(struct filter *filter, size_t size)
{
    return pool_take(&compiled_of(filter)->pool, size);
}
