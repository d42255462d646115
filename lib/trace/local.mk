lib_libtool_common_a_SOURCES += \
    lib/base/progress.h \
    lib/trace/anchor.h \
    lib/trace/assemblies.c lib/trace/assemblies.h \
    lib/trace/causality.c lib/trace/causality.h \
    lib/trace/chain.c lib/trace/chain.h \
    lib/trace/channels.c lib/trace/channels.h \
    lib/trace/describe.c lib/trace/describe.h \
    lib/trace/collective_order.c lib/trace/collective_order.h \
    lib/trace/last_events.c lib/trace/last_events.h \
    lib/trace/merge.c lib/trace/merge.h \
    lib/trace/needs.c lib/trace/needs.h \
    lib/trace/numbers.c lib/trace/numbers.h \
    lib/trace/rosters.c lib/trace/rosters.h \
    lib/trace/shifts.c lib/trace/shifts.h \
    lib/trace/strays.c lib/trace/strays.h \
    lib/trace/steps.c lib/trace/steps.h \
    lib/trace/trace.c lib/trace/trace.h
