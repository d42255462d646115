#include "client-lib/library/call.h"

#include "client-lib/library/frames.h"
#include "client-lib/library/routes.h"

#define PLACED(field, offset) _Static_assert(offsetof(struct call, field) == (offset), #field)
PLACED(vectors, CALL_VECTORS);
PLACED(results, CALL_RESULTS);
PLACED(wrapper, CALL_WRAPPER);
PLACED(entry, CALL_ENTRY);
PLACED(caller, CALL_CALLER);
PLACED(stack, CALL_STACK);
PLACED(target, CALL_TARGET);
PLACED(stack_bytes, CALL_STACK_BYTES);
_Static_assert(sizeof(struct call) == CALL_SIZE, "trampoline.S makes room for it");

#define STACK_ALIGNMENT 16u

static const struct perfd_name *region_of(struct function function)
{
    struct function_state *state = function_state(function);
    const struct perfd_name *region = state->region;
    if (!region)
        state->region = region = perfd_intern(WIRE_LIBRARY, function_facts(function)->region);
    return region;
}

bool call_begin(struct call *call)
{
    const struct function function = call_function(call);
    /* A wrapped function that ends in a jump to another leaves no trace of itself as the caller. */
    const bool is_tail_call = call->caller == call_return_point;
    const void *caller = is_tail_call ? frames_innermost_target() : call->caller;
    const struct route route = route_find(function, call->entry % PERFD_WRAP_WAYS, caller);
    call->target = route.target;
    if (!route.is_recorded || (call->wrapper->extension && frames_inside(call->wrapper)) ||
        !perfd_library_may_record(caller))
        return false;
    call->stack_bytes =
        (function_facts(function)->stack_bytes + STACK_ALIGNMENT - 1) & -STACK_ALIGNMENT;
    frames_push(&call->frame, call->wrapper, route.target);
    frames_record(&call->frame, region_of(function), is_tail_call ? NULL : caller);
    return true;
}

void call_end(const struct call *call)
{
    const struct extension *extension = call->wrapper->extension;
    if (extension && call->frame.node)
        extension->account(call);
    perfd_library_leave(&call->frame);
}

/* It asks nothing of the unwinder, so it works with whichever one the program has. */
_Unwind_Reason_Code call_unwind(int version, _Unwind_Action actions)
{
    if (version == 1 && (actions & _UA_CLEANUP_PHASE))
        frames_unwind_one();
    return _URC_CONTINUE_UNWIND;
}
