#include "client-lib/mpi/front/entries.h"

#include <stdlib.h>
#include <string.h>

void *_Atomic entry_slots[ENTRY_COUNT];

/* Not pointers: every process of a job would pay for relocating them. */
#define ENTRY(index, name) #name,
static const char names[ENTRY_COUNT][ENTRY_NAME_SIZE] = {ENTRIES(ENTRY)};

const char *entry_name(unsigned entry)
{
    return names[entry];
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

int entry_of_function(const char *name)
{
    const char *found = bsearch(name, names, FUNCTION_COUNT, ENTRY_NAME_SIZE, compare_names);
    return found ? (int)((found - (const char *)names) / ENTRY_NAME_SIZE) : -1;
}
