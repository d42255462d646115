/* A user's own OMPT tool, which says when it is started. It declines if TOOL_DECLINES is set. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct tool {
    int (*initialize)(void *lookup, int device, void *data);
    void (*finalize)(void *data);
    uint64_t data;
};

static int initialize(void *lookup, int device, void *data)
{
    (void)lookup, (void)device, (void)data;
    puts("own tool started");
    return 1;
}

static void finalize(void *data)
{
    (void)data;
}

struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool tool = {initialize, finalize, 0};
    (void)version, (void)runtime;
    return getenv("TOOL_DECLINES") ? NULL : &tool;
}
