/* Builds with 32-bit and with 64-bit integers often have the same symbols. So the library is asked,
 * by a harmless call whose answer differs between the two. */
#include <errno.h>
#include <stdio.h>

#include "client-lib/blas/blas.h"

/* 2 as a 32-bit integer, and negative as a 64-bit one. */
#define TWO_OR_NEGATIVE (-(INT64_C(1) << 32) + 2)
#define NOTE_CONVENTIONS 7u
#define NOTE_UNLOADS_SHIFT 3
#define NOTE_TARGET_SHIFT 16

static const double rising[2] = {1, 2};

static void *sibling(const struct call *call, const char *name)
{
    const unsigned detail = function_facts(call_function(call))->detail;
    const struct spelling *spelling = &spellings[detail % SPELLINGS_MAX];
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s%s", spelling->prefix, name, spelling->suffix);
    return perfd_library_sibling(call->target, symbol);
}

static unsigned integers_of(const struct call *call)
{
    void *probe;
    if (routine_of(call)->is_cblas) {
        if (!(probe = sibling(call, "cblas_idamax")))
            return 0;
        const int index =
            ((int (*)(int64_t, const double *, int64_t))probe)(TWO_OR_NEGATIVE, rising, 1);
        return index == 1 ? INTEGERS_32 : INTEGERS_64;
    }
    if ((probe = sibling(call, "idamax_"))) {
        const int64_t n = TWO_OR_NEGATIVE, stride = 1;
        const int index =
            ((int (*)(const int64_t *, const double *, const int64_t *))probe)(&n, rising, &stride);
        return index == 2 ? INTEGERS_32 : INTEGERS_64;
    }
    if ((probe = sibling(call, "ilaver_"))) {
        int64_t major = -1, minor = -1, patch = -1;
        ((void (*)(int64_t *, int64_t *, int64_t *))probe)(&major, &minor, &patch);
        return major < 0 ? INTEGERS_32 : INTEGERS_64;
    }
    return 0;
}

/* Either way this is a dot product of no elements; but only one writes to its first argument. */
static bool has_result_in_argument(const struct call *call)
{
    const int64_t zeros[2] = {0};
    int64_t first[2] = {0, -1};
    void (*probe)(void *, const void *, const void *, const void *, const void *, const void *) =
        routine_of(call)->real_bytes == sizeof(double) ? call->target : sibling(call, "zdotu_");
    if (probe)
        probe(first, zeros, zeros, zeros, zeros, zeros);
    return first[1] != -1;
}

unsigned conventions_of(const struct call *call)
{
    _Atomic uint64_t *note = &function_state(call_function(call))->note;
    const uint64_t key = (uintptr_t)call->target << NOTE_TARGET_SHIFT |
                         (uint16_t)(perfd_library_unloads() << NOTE_UNLOADS_SHIFT);
    const uint64_t known = *note;
    if ((known & ~(uint64_t)NOTE_CONVENTIONS) == key)
        return known & NOTE_CONVENTIONS;

    const int saved_errno = errno;
    unsigned conventions = integers_of(call);
    if (!conventions)
        perfd_warn("blas-integers",
                   "the library with %s has no idamax or ilaver to tell the size of its integers, "
                   "so its calls have no FLOPs",
                   function_facts(call_function(call))->symbol);
    else if (routine_of(call)->returns_complex && has_result_in_argument(call))
        conventions |= RESULT_IN_ARGUMENT;
    *note = key | conventions;
    errno = saved_errno;
    return conventions;
}
