#include "python/native/stack.h"

#include <pthread.h>

#define FIRST_CAPACITY 32

FAST_TLS struct stack this_stack;
static pthread_key_t exit_key;

static void at_thread_exit(void *unused)
{
    (void)unused;
    free(this_stack.entries);
    this_stack = (struct stack){0};
}

bool stack_load(void)
{
    if (pthread_key_create(&exit_key, at_thread_exit) == 0)
        return true;
    PyErr_SetString(PyExc_ImportError, "no thread-specific key is left");
    return false;
}

bool stack_grow(struct stack *stack)
{
    uint32_t capacity = stack->capacity ? 2 * stack->capacity : FIRST_CAPACITY;
    struct entry *entries = realloc(stack->entries, capacity * sizeof *entries);
    if (!entries)
        return false;
    stack->entries = entries;
    stack->capacity = capacity;
    pthread_setspecific(exit_key, &exit_key);
    return true;
}

bool stack_is_in_library(struct stack *stack, const struct callee *callee)
{
    for (uint32_t i = 0; i < stack->depth; i++)
        if (stack->entries[i].callee && stack->entries[i].callee->is_library_body)
            return true;
    stack->may_be_in_library = callee->is_library_body;
    return false;
}

uint32_t stack_find(const struct stack *stack, const void *key)
{
    for (uint32_t i = stack->depth; i-- > 0;)
        if (stack->entries[i].key == key)
            return i;
    return STACK_ABSENT;
}

uint32_t stack_function_below(const struct stack *stack, uint32_t limit)
{
    for (uint32_t i = limit; i-- > 0;)
        if (stack->entries[i].callee)
            return i;
    return STACK_ABSENT;
}

void stack_suspend(struct stack *stack, uint32_t index)
{
    for (uint32_t i = stack->depth; i-- > index;)
        perfd_leave(stack->entries[i].node);
}

void stack_resume(struct stack *stack, uint32_t index)
{
    for (struct entry *entry = stack->entries + index; index < stack->depth; entry++, index++)
        if (entry->node)
            entry->node = perfd_resume(entry_region(entry), entry->node);
}

static bool goes(const struct stack *stack, uint32_t i, uint32_t index)
{
    return i == index || (stack->entries[index].callee && stack->entries[i].callee);
}

void stack_take_out(struct stack *stack, uint32_t index)
{
    uint32_t first_node = index;
    while (first_node < stack->depth &&
           !(goes(stack, first_node, index) && stack->entries[first_node].node))
        first_node++;
    stack_suspend(stack, first_node);

    const bool is_function = stack->entries[index].callee;
    uint32_t kept = index, undisturbed = index;
    for (uint32_t i = index; i < stack->depth; i++) {
        if (i == index || (is_function && stack->entries[i].callee))
            entry_count(&stack->entries[i], -1);
        else
            stack->entries[kept++] = stack->entries[i];
        if (i < first_node)
            undisturbed = kept;
    }
    stack->depth = kept;
    stack_resume(stack, undisturbed);
}

void stack_end_builtin(struct stack *stack, const PyObject *callable, const PyObject *code)
{
    uint32_t index = stack_function_below(stack, stack->depth);
    const struct entry *entry = index == STACK_ABSENT ? NULL : &stack->entries[index];
    if (!entry || entry->key != callable || !entry->caller || entry->caller->code != code)
        return;
    if (LIKELY(index + 1 == stack->depth))
        stack_pop(stack);
    else
        stack_take_out(stack, index);
}

void stack_insert(struct stack *stack, uint32_t index, struct entry entry)
{
    if (stack->depth == stack->capacity && !stack_grow(stack))
        return;
    memmove(&stack->entries[index + 1], &stack->entries[index],
            (stack->depth++ - index) * sizeof entry);
    stack->entries[index] = entry;
    entry_count(&entry, +1);
}
