/* A private copy of PAPI, in a linker namespace of its own. */
#ifndef PERFD_PAPI_LIBRARY_H
#define PERFD_PAPI_LIBRARY_H

#include <papi.h>

#include "client-lib/papi/events.h"

/* clang-format off */
#define PAPI_CALLS(X)                                                                              \
    X(add_event) X(cleanup_eventset) X(create_eventset) X(destroy_eventset) X(disable_component)   \
    X(enum_cmp_event) X(event_name_to_code) X(get_component_index)                                 \
    X(get_component_info) X(get_event_component) X(get_event_info) X(library_init) X(read)         \
    X(register_thread) X(start) X(stop) X(strerror) X(thread_init)
/* clang-format on */

struct papi {
    void *handle;
    char trouble[TROUBLE_BYTES]; /* "" if it works */
#define MEMBER(name) __typeof__(PAPI_##name) *(name);
    PAPI_CALLS(MEMBER)
#undef MEMBER
};

/* Loaded and initialised at first use, and ready for the calling thread. */
const struct papi *papi_of(enum bank bank);

bool papi_serves(const char *component, enum bank bank);

/* The component before the ":::" of a name, enabled or not; NULL if there is none. */
const PAPI_component_info_t *papi_component_of(const struct papi *papi, const char *name);

/* Makes the recipe unavailable. */
void recipe_refuse(struct recipe *recipe, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void events_describe(struct recipe *recipe);
void events_start(enum bank bank, struct recipe *recipes, size_t count);
void events_read(enum bank bank, double *values);

#endif
