/* The calls and regions that Python has open on a thread, in the order of the core's nodes.
 *
 * Functions nest by themselves and regions need not nest with them. When an entry goes from the
 * middle, those above it are left and resumed without it. */
#ifndef PERFD_PYTHON_STACK_H
#define PERFD_PYTHON_STACK_H

#include "python/native/callees.h"

struct entry {
    /* A Python function's frame (the profile hook) or code (monitoring); a C function's object; or
     * a region's name. */
    const void *key;
    struct callee *callee;   /* NULL for a region */
    struct callee *caller;   /* set for a C function only */
    struct perfd_node *node; /* NULL if it is not recorded */
};

struct stack {
    struct entry *entries;
    uint32_t depth;
    uint32_t capacity;
    bool may_be_in_library; /* the body of a library has begun, and is not known to have ended */
};

#define STACK_ABSENT UINT32_MAX

extern FAST_TLS struct stack this_stack;

bool stack_load(void);
bool stack_grow(struct stack *stack);

/* Whether `callee` is about to be called during the import of a library. Thousands of call paths
 * that are taken once would bury the program's own. */
bool stack_is_in_library(struct stack *stack, const struct callee *callee);

static inline const struct perfd_name *entry_region(const struct entry *entry)
{
    return entry->callee ? entry->callee->region : entry->key;
}

static inline void entry_count(const struct entry *entry, int change)
{
    if (entry->callee)
        entry->callee->open_calls += change;
    if (entry->caller)
        entry->caller->open_builtins += change;
}

/* Put `entry` on top, and with `is_wanted` enter its region from `site`, which may be NULL. */
static inline void stack_push_at(struct stack *stack, struct entry entry, bool is_wanted,
                                 const void *site)
{
    if (!LIKELY(stack->depth < stack->capacity) && !stack_grow(stack))
        return;
    if (entry.callee && !LIKELY(!stack->may_be_in_library && !entry.callee->is_library_body))
        is_wanted = !stack_is_in_library(stack, entry.callee) && is_wanted;
    /* Field by field: copied whole, it goes through memory and stalls the processor. */
    struct entry *top = &stack->entries[stack->depth++];
    top->key = entry.key;
    top->callee = entry.callee;
    top->caller = entry.caller;
    entry_count(top, +1);
    top->node = LIKELY(is_wanted) ? perfd_enter(entry_region(top), site) : entry.node;
}

static inline void stack_push(struct stack *stack, struct entry entry, bool is_wanted)
{
    stack_push_at(stack, entry, is_wanted, NULL);
}

static inline void stack_pop(struct stack *stack)
{
    const struct entry *top = &stack->entries[--stack->depth];
    entry_count(top, -1);
    if (LIKELY(top->node))
        perfd_leave(top->node);
}

/* The usual end of a call. False, with nothing done, unless the top entry has this key. */
static inline bool stack_pop_if(struct stack *stack, const void *key)
{
    if (!LIKELY(stack->depth && stack->entries[stack->depth - 1].key == key))
        return false;
    stack_pop(stack);
    return true;
}

/* The index of the innermost entry with this key, or of the innermost function below `limit`. */
uint32_t stack_find(const struct stack *stack, const void *key);
uint32_t stack_function_below(const struct stack *stack, uint32_t limit);

/* End one entry. The regions above it go on; so do the functions above a region, whereas those
 * above a function have ended unnoticed. */
void stack_take_out(struct stack *stack, uint32_t index);

/* `callable`, which `code` called, has returned. */
void stack_end_builtin(struct stack *stack, const PyObject *callable, const PyObject *code);

/* Put in an entry with no node. */
void stack_insert(struct stack *stack, uint32_t index, struct entry entry);

/* Leave the nodes from `index` up but keep the entries; and open them again, with no new call. */
void stack_suspend(struct stack *stack, uint32_t index);
void stack_resume(struct stack *stack, uint32_t index);

#endif
