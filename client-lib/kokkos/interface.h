/* The Kokkos Tools interface. Its structures have had one layout since they appeared, and are
 * passed by value, so their sizes matter even where their contents do not. */
#ifndef PERFD_KOKKOS_INTERFACE_H
#define PERFD_KOKKOS_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "perfd.h"

#define SPACE_NAME_MAX 63

struct space {
    char name[SPACE_NAME_MAX + 1]; /* Kokkos leaves the last byte unset */
};

struct actions {
    void (*fence)(uint32_t device);
    void (*unused[31])(void);
};

struct tool_settings {
    bool requires_global_fencing;
    bool unused[255];
};

struct variable_info {
    uint64_t description[27];
    void *tool_data;
};

struct variable_value {
    size_t type;
    uint64_t value[8];
    struct variable_info *info;
};

struct optimization_goal {
    size_t type;
    int direction;
};

typedef void kernel_beginner(const char *label, uint32_t device, uint64_t *id);
typedef void kernel_ender(uint64_t id);
typedef void type_declarer(const char *name, size_t type, struct variable_info *info);

/* X(name, parameters) for each kokkosp_NAME. */
#define ENTRY_POINTS(X)                                                                            \
    X(init_library, (int position, uint64_t version, uint32_t device_count, void *devices))        \
    X(finalize_library, (void))                                                                    \
    X(parse_args, (int argc, char **argv))                                                         \
    X(print_help, (char *program))                                                                 \
    X(request_tool_settings, (uint32_t count, struct tool_settings * settings))                    \
    X(provide_tool_programming_interface, (uint32_t count, struct actions actions))                \
    X(begin_parallel_for, (const char *label, uint32_t device, uint64_t *id))                      \
    X(begin_parallel_reduce, (const char *label, uint32_t device, uint64_t *id))                   \
    X(begin_parallel_scan, (const char *label, uint32_t device, uint64_t *id))                     \
    X(begin_fence, (const char *label, uint32_t device, uint64_t *id))                             \
    X(end_parallel_for, (uint64_t id))                                                             \
    X(end_parallel_reduce, (uint64_t id))                                                          \
    X(end_parallel_scan, (uint64_t id))                                                            \
    X(end_fence, (uint64_t id))                                                                    \
    X(begin_deep_copy,                                                                             \
      (struct space to, const char *to_label, const void *to_data, struct space from,              \
       const char *from_label, const void *from_data, uint64_t bytes))                             \
    X(end_deep_copy, (void))                                                                       \
    X(push_profile_region, (const char *name))                                                     \
    X(pop_profile_region, (void))                                                                  \
    X(allocate_data, (struct space space, const char *label, const void *data, uint64_t bytes))    \
    X(deallocate_data, (struct space space, const char *label, const void *data, uint64_t bytes))  \
    X(create_profile_section, (const char *name, uint32_t *id))                                    \
    X(start_profile_section, (uint32_t id))                                                        \
    X(stop_profile_section, (uint32_t id))                                                         \
    X(destroy_profile_section, (uint32_t id))                                                      \
    X(profile_event, (const char *name))                                                           \
    X(dual_view_sync, (const char *label, const void *data, bool is_device))                       \
    X(dual_view_modify, (const char *label, const void *data, bool is_device))                     \
    X(declare_metadata, (const char *key, const char *value))                                      \
    X(declare_input_type, (const char *name, size_t type, struct variable_info *info))             \
    X(declare_output_type, (const char *name, size_t type, struct variable_info *info))            \
    X(request_values, (size_t context, size_t input_count, const struct variable_value *inputs,    \
                       size_t output_count, struct variable_value *outputs))                       \
    X(begin_context, (size_t context))                                                             \
    X(end_context, (size_t context, struct variable_value result))                                 \
    X(declare_optimization_goal, (size_t context, struct optimization_goal goal))

#define DECLARE_ENTRY_POINT(name, parameters) PERFD_API void kokkosp_##name parameters;
ENTRY_POINTS(DECLARE_ENTRY_POINT)

#endif
