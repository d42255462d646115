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
#define PERFD_BEGIN(name) PERFD_WITH_LITERAL_(perfd_begin_literal, name)
#define PERFD_END(name) PERFD_WITH_LITERAL_(perfd_end_literal, name)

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

/* The parts of the macros and of the scope guard. */
struct perfd_literal {
    const char *text;
    const void *name;
};
PERFD_API void perfd_begin_literal(struct perfd_literal *literal);
PERFD_API void perfd_end_literal(struct perfd_literal *literal);
PERFD_API const void *perfd_begin_handle(const char *name);
PERFD_API void perfd_end_handle(const void *handle);

#define PERFD_WITH_LITERAL_(function, name)                                                        \
    do {                                                                                           \
        static struct perfd_literal perfd_literal_ = {"" name, PERFD_NULL_};                       \
        function(&perfd_literal_);                                                                 \
    } while (0)

#ifndef __cplusplus
#define PERFD_NULL_ ((void *)0)
#else
#define PERFD_NULL_ nullptr
}

/* The guard is no function of the program's, so -finstrument-functions leaves it out. */
#define PERFD_UNHOOKED_ __attribute__((no_instrument_function))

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
        perfd_begin_literal(&literal);
        handle_ = __atomic_load_n(&literal.name, __ATOMIC_ACQUIRE);
    }
    PERFD_UNHOOKED_ ~scope()
    {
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
