/* The wrappers in this process, and what is kept about each of their functions. */
#ifndef PERFD_LIBRARY_WRAPPERS_H
#define PERFD_LIBRARY_WRAPPERS_H

#include "client-lib/library/library.h"
#include "client-lib/library/perfd-wrap.h"
#include "client-lib/library/symbols.h"

struct function {
    const struct perfd_wrapper *wrapper; /* NULL for no function */
    unsigned index;
};

struct function_state {
    _Atomic uint64_t fixed_route; /* to a library that came with the program */
    void *_Atomic targets[PERFD_WRAP_WAYS - 1];
    const struct perfd_name *_Atomic region;
    _Atomic uint64_t id;   /* in the table of routes */
    _Atomic uint64_t note; /* the extension's */
};

_Static_assert(sizeof(struct function_state) <= PERFD_WRAP_STATE_WORDS * sizeof(void *),
               "wrappers that users have built have no more room");

static inline const struct perfd_wrap_function *function_facts(struct function function)
{
    return &function.wrapper->functions[function.index];
}

static inline struct function_state *function_state(struct function function)
{
    return (void *)function.wrapper->states[function.index];
}

void *function_entry(struct function function, unsigned way);
struct definitions function_definitions(struct function function);

/* Whether the wrapper was made for this library, and not for another that uses the same names. */
bool function_belongs_to(struct function function, const struct object *library);

/* The newest; `next` leads to the others. */
const struct perfd_wrapper *wrappers_first(void);

struct function wrappers_function_named(const char *symbol);

/* The function whose exported entry is at `address`. */
struct function wrappers_function_at(const void *address);

/* Whether the code at `address` is part of perfd. */
bool wrappers_is_own_code(const void *address);

#endif
