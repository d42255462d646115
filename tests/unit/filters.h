/* What the tests of lib/filter share. */
#ifndef PERFD_TESTS_FILTERS_H
#define PERFD_TESTS_FILTERS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "lib/filter/filter.h"

#define REGIONS "SCOREP_REGION_NAMES_BEGIN "

static inline struct filter *parsed(const char *text)
{
    struct filter_error error;
    struct filter *filter = filter_parse(text, strlen(text), NULL, &error);
    if (!filter)
        fail_msg("%.200s: %u:%u: %s", text, error.line, error.column, error.message);
    return filter;
}

static inline struct filter_error refusal(const char *text, size_t size)
{
    struct filter_error error = {0};
    if (filter_parse(text, size, NULL, &error))
        fail_msg("%.200s is accepted", text);
    return error;
}

static inline const struct filter_match *match_of(struct filter *filter, const char *name)
{
    return filter_match(filter, &(struct filter_subject){.kind = WIRE_FUNCTION, .name = name});
}

/* Up to `most` of the pieces, of which the last is NULL. */
static inline char *random_text(GRand *random, const char *const *pieces, int most)
{
    const int piece_count = (int)g_strv_length((char **)pieces);
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, most + 1); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, piece_count)]);
    return g_string_free(text, FALSE);
}

#endif
