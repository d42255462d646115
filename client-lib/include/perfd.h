/* perfd: mark regions of a program, and see them live with perfctl.
 *
 * Nothing needs initialising. Every function may be called from any thread, keeps errno, never
 * fails and prints nothing. Strings are copied. With no daemon the program runs as it would
 * without perfd. */
#ifndef PERFD_H
#define PERFD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls go straight through the GOT, which saves a jump on the hot path. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define PERFD_API __attribute__((visibility("default"), noplt))
#endif
#endif
#ifndef PERFD_API
#define PERFD_API __attribute__((visibility("default")))
#endif

/* Enter and leave a region on this thread. Regions nest. Ending an outer region also ends those
 * still open inside it, and an end with no begin is ignored; the job gets a warning for both. */
PERFD_API void perfd_begin(const char *name);
PERFD_API void perfd_end(const char *name);

/* The same for a string literal, which is looked up only once: the fast path. */
#define PERFD_BEGIN(name) PERFD_WITH_LITERAL_(perfd_begin_inline_, name)
#define PERFD_END(name) PERFD_WITH_LITERAL_(perfd_end_inline_, name)

/* Split the rest of this visit of the open region by a value: it is booked on a child such as
 * "solve [n=64]", which ends with the region or when the same key is set again. */
PERFD_API void perfd_parameter_int(const char *key, int64_t value);
PERFD_API void perfd_parameter_string(const char *key, const char *value);

/* Add to the work done by the open region. Amounts that are negative or not finite are ignored. */
PERFD_API void perfd_work(double flops, double bytes);

/* One sample of a quantity of the program's own. Values that are not finite are ignored. */
PERFD_API void perfd_counter(const char *name, double value);

/* Describe this process. The latest value of a key wins. */
PERFD_API void perfd_metadata(const char *key, const char *value);

/* Switch recording off (0) or on for the whole process; returns the state before. What is decided
 * at a region's entry holds until its end. Time that is not recorded stays with the parent. */
PERFD_API int perfd_recording(int on);

/* Mark a stretch of this thread's trace, and later keep its events or have one region of that name
 * in their place. The profile keeps them either way. Stretches nest; with no trace they do nothing.
 */
PERFD_API void perfd_rewind_begin(const char *name);
PERFD_API void perfd_rewind_keep(const char *name);
PERFD_API void perfd_rewind_discard(const char *name);

#ifdef __cplusplus
#define PERFD_NULL_ nullptr
#define PERFD_AS_GATE_(name) static_cast<const uint32_t *>(name)
#else
#define PERFD_NULL_ ((void *)0)
#define PERFD_AS_GATE_(name) ((const uint32_t *)(name))
#endif

/* The parts of the macros and of the scope guard. */
struct perfd_literal {
    const char *text;
    const void *name;
};
PERFD_API void perfd_begin_literal(struct perfd_literal *literal);
PERFD_API void perfd_end_literal(struct perfd_literal *literal);
PERFD_API const void *perfd_begin_handle(const char *name);
PERFD_API void perfd_end_handle(const void *handle);

/* A region that the filter drops costs no call into the library. Its name begins with a number,
 * which is then the place, from 1, where each thread counts its calls. */
struct perfd_lane_ {
    const void *open; /* the innermost open region, if it was dropped this way */
    uint64_t *counts;
    uint32_t last_slot;
    void *thread; /* the library's; programs rely on the places of the others */
};
#define PERFD_LANE_STORAGE_                                                                        \
    __attribute__((visibility("default"), tls_model("initial-exec"))) __thread
extern PERFD_LANE_STORAGE_ struct perfd_lane_ perfd_lane_;

/* These are no functions of the program's, so -finstrument-functions leaves them out. */
#define PERFD_UNHOOKED_ __attribute__((no_instrument_function))
#define PERFD_INLINE_ PERFD_UNHOOKED_ __attribute__((always_inline)) static __inline__

PERFD_INLINE_ uint32_t perfd_gate_(const void *name)
{
    return __atomic_load_n(PERFD_AS_GATE_(name), __ATOMIC_RELAXED);
}

/* Another thread reads it meanwhile. GCC makes three instructions of the portable form. */
PERFD_INLINE_ void perfd_add_one_(uint64_t *count) /* NOLINT(readability-non-const-parameter) */
{
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
    __asm__("{addq $1, %0|add %0, 1}" : "+m"(*count));
#else
    __atomic_store_n(count, __atomic_load_n(count, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
#endif
}

PERFD_INLINE_ int perfd_count_dropped_(uint32_t slot)
{
    if (slot > perfd_lane_.last_slot)
        return 0;
    perfd_add_one_(&perfd_lane_.counts[slot]);
    return 1;
}

PERFD_INLINE_ int perfd_end_dropped_(const void *name)
{
    if (!perfd_gate_(name) || perfd_lane_.open != name)
        return 0;
    perfd_lane_.open = PERFD_NULL_;
    return 1;
}

PERFD_INLINE_ void perfd_begin_inline_(struct perfd_literal *literal)
{
    const void *name = __atomic_load_n(&literal->name, __ATOMIC_ACQUIRE);
    const uint32_t slot = name ? perfd_gate_(name) : 0;
    if (slot && !perfd_lane_.open && perfd_count_dropped_(slot))
        perfd_lane_.open = name;
    else
        perfd_begin_literal(literal);
}

PERFD_INLINE_ void perfd_end_inline_(struct perfd_literal *literal)
{
    const void *name = __atomic_load_n(&literal->name, __ATOMIC_ACQUIRE);
    if (!name || !perfd_end_dropped_(name))
        perfd_end_literal(literal);
}

#define PERFD_WITH_LITERAL_(function, name)                                                        \
    do {                                                                                           \
        static struct perfd_literal perfd_literal_ = {"" name, PERFD_NULL_};                       \
        function(&perfd_literal_);                                                                 \
    } while (0)

#ifdef __cplusplus
}

namespace perfd
{

/* A region that lasts as long as this object, exceptions or not. */
class scope
{
  public:
    PERFD_UNHOOKED_ explicit scope(const char *name) noexcept : handle_(perfd_begin_handle(name))
    {
    }
    PERFD_UNHOOKED_ explicit scope(perfd_literal &literal) noexcept
    {
        perfd_begin_inline_(&literal);
        handle_ = __atomic_load_n(&literal.name, __ATOMIC_ACQUIRE);
    }
    PERFD_UNHOOKED_ ~scope()
    {
        if (!perfd_end_dropped_(handle_))
            perfd_end_handle(handle_);
    }
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    const void *handle_;
};

} // namespace perfd

/* A region, named by a literal, that lasts to the end of the enclosing block. */
#define PERFD_SCOPE(name) PERFD_SCOPE_EXPAND_(name, __COUNTER__)
#define PERFD_SCOPE_EXPAND_(name, id) PERFD_SCOPE_DECLARE_(name, id)
#define PERFD_SCOPE_DECLARE_(name, id)                                                             \
    static perfd_literal perfd_literal_##id = {"" name, nullptr};                                  \
    const ::perfd::scope perfd_scope_##id(perfd_literal_##id)
#endif

#endif
