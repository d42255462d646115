include_HEADERS += client-lib/include/perfd.h
pkgconfig_DATA += client-lib/perfd.pc client-lib/perfd-mpi.pc
lib_LTLIBRARIES += client-lib/libperfd.la client-lib/libperfd-process.la

client_lib_libperfd_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_libperfd_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0
client_lib_libperfd_la_LIBADD = lib/libfilter.la lib/libwire.la -ldl $(CLIENT_PCRE2_LIBS)
client_lib_libperfd_la_SOURCES = \
	client-lib/common/fast_tls.h \
	client-lib/common/nap.h \
	client-lib/common/segments.h \
	client-lib/core/adapter.h \
	client-lib/core/annotations.c \
	client-lib/core/annotations.h \
	client-lib/core/arena.c \
	client-lib/core/arena.h \
	client-lib/core/background.c \
	client-lib/core/background.h \
	client-lib/core/backtraces.c \
	client-lib/core/backtraces.h \
	client-lib/core/budget.c \
	client-lib/core/budget.h \
	client-lib/core/bystanders.c \
	client-lib/core/bystanders.h \
	client-lib/core/calls.c \
	client-lib/core/calls.h \
	client-lib/core/chunks.c \
	client-lib/core/chunks.h \
	client-lib/core/client.c \
	client-lib/core/client.h \
	client-lib/core/clock.c \
	client-lib/core/clock.h \
	client-lib/core/context.c \
	client-lib/core/context.h \
	client-lib/core/counters.h \
	client-lib/core/counters_booking.c \
	client-lib/core/counters_choice.c \
	client-lib/core/counters_inputs.c \
	client-lib/core/counters_meter.c \
	client-lib/core/counters_meter.h \
	client-lib/core/counters_plan.c \
	client-lib/core/counters_plan.h \
	client-lib/core/counters_report.c \
	client-lib/core/counters_spelling.c \
	client-lib/core/counters_taps.c \
	client-lib/core/counters_threads.c \
	client-lib/core/delivery.c \
	client-lib/core/delivery.h \
	client-lib/core/detours.c \
	client-lib/core/detours.h \
	client-lib/core/drops.c \
	client-lib/core/drops.h \
	client-lib/core/estimates.c \
	client-lib/core/estimates.h \
	client-lib/core/first_filter.c \
	client-lib/core/first_filter.h \
	client-lib/core/float_traps.h \
	client-lib/core/fork_gate.c \
	client-lib/core/fork_gate.h \
	client-lib/core/forks.c \
	client-lib/core/forks.h \
	client-lib/core/frames.c \
	client-lib/core/frames.h \
	client-lib/core/function_detours.c \
	client-lib/core/function_detours.h \
	client-lib/core/functions.c \
	client-lib/core/futex.h \
	client-lib/core/identity.c \
	client-lib/core/identity.h \
	client-lib/core/judge.c \
	client-lib/core/judge.h \
	client-lib/core/kept_files.c \
	client-lib/core/kept_files.h \
	client-lib/core/lines.c \
	client-lib/core/lines.h \
	client-lib/core/lines_adapter.h \
	client-lib/core/lines_choice.c \
	client-lib/core/lines_report.c \
	client-lib/core/machine_stack.c \
	client-lib/core/machine_stack.h \
	client-lib/core/metrics.c \
	client-lib/core/modules.c \
	client-lib/core/modules.h \
	client-lib/core/names.c \
	client-lib/core/names.h \
	client-lib/core/orders.c \
	client-lib/core/orders.h \
	client-lib/core/pace.c \
	client-lib/core/pace.h \
	client-lib/core/pages_writer.c \
	client-lib/core/pages_writer.h \
	client-lib/core/parameters.c \
	client-lib/core/parking.c \
	client-lib/core/parking.h \
	client-lib/core/pending.c \
	client-lib/core/pending.h \
	client-lib/core/places.c \
	client-lib/core/places.h \
	client-lib/core/plugins.c \
	client-lib/core/plugins.h \
	client-lib/core/policy.c \
	client-lib/core/policy.h \
	client-lib/core/polls.h \
	client-lib/core/readings.c \
	client-lib/core/readings.h \
	client-lib/core/recent_names.c \
	client-lib/core/recent_names.h \
	client-lib/core/regions.c \
	client-lib/core/report.c \
	client-lib/core/report.h \
	client-lib/core/report_filter.c \
	client-lib/core/report_samples.c \
	client-lib/core/report_tree.c \
	client-lib/core/reporter.c \
	client-lib/core/reporter.h \
	client-lib/core/reporter_mark.c \
	client-lib/core/reporter_mark.h \
	client-lib/core/rulings.c \
	client-lib/core/rulings.h \
	client-lib/core/sample_totals.c \
	client-lib/core/sample_totals.h \
	client-lib/core/sampling.c \
	client-lib/core/sampling.h \
	client-lib/core/sampling_start.c \
	client-lib/core/skips.c \
	client-lib/core/skips.h \
	client-lib/core/source_sites.c \
	client-lib/core/source_sites.h \
	client-lib/core/stream.c \
	client-lib/core/stream.h \
	client-lib/core/surroundings.c \
	client-lib/core/surroundings.h \
	client-lib/core/threads.c \
	client-lib/core/threads.h \
	client-lib/core/trace_definitions.c \
	client-lib/core/trace_link.c \
	client-lib/core/trace_link.h \
	client-lib/core/trace_records.c \
	client-lib/core/trace_sender.c \
	client-lib/core/trace_sender.h \
	client-lib/core/tracing.c \
	client-lib/core/tracing.h \
	client-lib/core/tree.c \
	client-lib/core/tree.h \
	client-lib/core/unframed.c \
	client-lib/core/unframed.h \
	client-lib/core/memory_left.c \
	client-lib/core/memory_left.h \
	client-lib/core/usage.c \
	client-lib/core/usage.h \
	client-lib/core/usage_io.c \
	client-lib/core/warnings.c \
	client-lib/core/warnings.h \
	client-lib/core/zmtp.c \
	client-lib/core/zmtp.h

client_lib_libperfd_process_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_libperfd_process_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0
client_lib_libperfd_process_la_LIBADD = client-lib/libperfd.la lib/libwire.la -ldl
client_lib_libperfd_process_la_SOURCES = \
	client-lib/common/objects.c client-lib/common/objects.h \
	client-lib/common/slots.c client-lib/common/slots.h \
	client-lib/process/births.c \
	client-lib/process/death.c \
	client-lib/process/death.h \
	client-lib/process/exits.c \
	client-lib/process/kokkos_option.c \
	client-lib/process/launchers.c \
	client-lib/process/namespaces.c \
	client-lib/process/next.c \
	client-lib/process/next.h \
	client-lib/process/python_fork.c \
	client-lib/process/signals.c \
	client-lib/process/spare_stack.c \
	client-lib/process/spare_stack.h \
	client-lib/process/unloading.c
