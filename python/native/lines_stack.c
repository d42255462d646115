/* Each thread's open calls of chosen functions. Whenever the stack may be wrong it is built again
 * from the frames, which is also how a function that is already running gets on it. */
#include "python/native/hook.h"
#include "python/native/lines_parts.h"

_Thread_local struct line_stack this_line_stack;

/* Calls are never freed, so another thread can reach them even if theirs has gone. */
static struct line_call *newest, *unused;

static struct line_call *take_call(void)
{
    struct line_call *call = unused;
    if (call) {
        unused = call->outer;
    } else if ((call = calloc(1, sizeof *call))) {
        call->older = newest;
        newest = call;
    }
    return call;
}

/* A frame that has not begun stands on its `def`, or on a decorator. */
static uint32_t line_under_way(PyObject *frame, const struct callee *callee)
{
    const int line = frame ? PyFrame_GetLineNumber((PyFrameObject *)frame) : 0;
    return line > 0 && (uint32_t)line != callee->first_line ? (uint32_t)line : 0;
}

void lines_push(const void *key, const struct callee *callee, PyObject *frame)
{
    struct line_call *call = take_call();
    if (!call)
        return;
    call->key = key;
    call->outer = this_line_stack.top;
    call->cursor.listing = callee && callee->lines.is_chosen ? callee->lines.listing : NULL;
    this_line_stack.top = call;
    if (!call->cursor.listing)
        return;
    call->function = callee->region;
    call->is_marked = callee->lines.is_marked;
    /* A plain call's time begins with its first line, which saves a reading of the clock. */
    if (frame)
        perfd_lines_resume(&call->cursor, line_under_way(frame, callee));
}

void lines_pop(void)
{
    struct line_call *call = this_line_stack.top;
    perfd_lines_leave(&call->cursor);
    this_line_stack.top = call->outer;
    call->outer = unused;
    unused = call;
}

void lines_clear(void)
{
    while (this_line_stack.top)
        lines_pop();
    this_line_stack.epoch = 0;
}

/* Innermost first, and borrowed. Free the list. */
static PyObject **running_frames(size_t *count)
{
    *count = 0;
    for (PyObject *frame = interpreter_frame(); frame; frame = interpreter_caller(frame))
        ++*count;
    PyObject **frames = calloc(*count + 1, sizeof(PyObject *)), *frame = interpreter_frame();
    size_t index = 0;
    for (; frames && frame && index < *count; frame = interpreter_caller(frame))
        frames[index++] = frame;
    *count = index;
    return frames;
}

void lines_rebuild(void)
{
    const uint32_t epoch = lines_current_epoch();
    size_t count;
    this_line_stack.is_busy = true;
    PyObject **frames = running_frames(&count);
    /* Reading a function's source takes a while, and lines that are open go on meanwhile. */
    for (size_t i = 0; i < count; i++)
        lines_choose(callees_of_frame(frames[i]), interpreter_code(frames[i]));
    lines_clear();
    while (count--) {
        const struct callee *callee = callees_of_frame(frames[count]);
        if ((callee && callee->lines.is_chosen) || (python.minor < 12 && lines_top_is_chosen()))
            lines_push(hook()->key(frames[count]), callee, frames[count]);
    }
    free((void *)frames);
    PyErr_Clear();
    this_line_stack.is_busy = false;
    this_line_stack.epoch = epoch;
}

void lines_leave_unchosen(void)
{
    for (struct line_call *call = newest; call; call = call->older)
        if (call->cursor.sheet && !lines_may_go_on(call->function, call->is_marked))
            perfd_lines_leave(&call->cursor);
}
