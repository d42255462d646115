/* Where code keeps its caller's registers, by the tables that C++ exceptions use (.eh_frame). */
#ifndef PERFD_SAMPLER_FRAME_RULES_H
#define PERFD_SAMPLER_FRAME_RULES_H

#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers for x86-64. */
#define REGISTER_STACK 7
#define REGISTER_RETURN 16
#define REGISTER_COUNT 17

#define BASE_FRAME REGISTER_COUNT

enum rule_kind {
    RULE_UNKNOWN,
    RULE_VALUE, /* base + offset */
    RULE_SAVED, /* the word at base + offset */
};

struct rule {
    uint8_t kind;
    uint8_t base; /* a register, or BASE_FRAME for what the rule `frame` gives */
    int32_t offset;
};

struct frame_rules {
    struct rule frame; /* the caller's stack pointer */
    struct rule registers[REGISTER_COUNT];
    bool is_signal_frame;
};

/* The rules at `address`, in the module whose .eh_frame_hdr is at `index`. False if it has none, or
 * ones of a kind that compilers do not write. Async-signal-safe. */
bool frame_rules_find(const void *index, uintptr_t address, struct frame_rules *rules);

#endif
