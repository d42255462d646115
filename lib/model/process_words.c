/* The words for what process.h has as numbers. */
#include "lib/model/process.h"

static const char *const ending_names[WIRE_ENDING_COUNT] = {
    [WIRE_RUNNING] = "running", [WIRE_EXITED] = "exited", [WIRE_SIGNALLED] = "signalled",
    [WIRE_ABORTED] = "aborted", [WIRE_EXECED] = "execed", [WIRE_VANISHED] = "vanished",
};

static const char *const operation_names[WIRE_OPERATION_COUNT] = {
    [WIRE_SEND] = "send",           [WIRE_RECEIVE] = "receive", [WIRE_COLLECTIVE] = "collective",
    [WIRE_ONE_SIDED] = "one_sided", [WIRE_FILE] = "file",
};

static const char *const counter_kind_names[WIRE_COUNTER_KIND_COUNT] = {
    [WIRE_CUMULATIVE] = "cumulative",
    [WIRE_GAUGE] = "gauge",
    [WIRE_SAMPLED] = "sampled",
    [WIRE_CHOSEN] = "chosen",
};

const char *ending_name(enum wire_ending ending)
{
    return ending_names[ending];
}

const char *operation_name(enum wire_operation operation)
{
    return operation_names[operation];
}

const char *counter_kind_name(enum wire_counter_kind kind)
{
    return counter_kind_names[kind];
}

const char *counter_scope_name(enum wire_scope scope)
{
    static const char *const names[WIRE_SCOPE_COUNT] = {"thread", "process", "host"};
    return names[scope];
}

const char *halt_name(enum halt halt)
{
    static const char *const names[] = {"none", "signal", "debugger"};
    return names[halt];
}
