bin_PROGRAMS += cli/perfctl

cli_perfctl_SOURCES = \
	cli/anomalies.c \
	cli/anomalies_text.c cli/anomalies_text.h \
	cli/anomalies_frames.c cli/anomalies_frames.h \
	cli/anomalies_map.c cli/anomalies_map.h \
	cli/anomalies_tree.c cli/anomalies_tree.h \
	cli/anomalies_tree_text.c \
	cli/anomalies_views.c cli/anomalies_views.h \
	cli/arguments.c cli/arguments.h \
	cli/comm.c \
	cli/command.h \
	cli/complete.c cli/complete.h \
	cli/complete_values.c cli/complete_values.h \
	cli/connection.c cli/connection.h \
	cli/counter_catalog.c cli/counter_catalog.h \
	cli/counters.c cli/counters.h \
	cli/counters_list.c \
	cli/counters_set.c \
	cli/counters_text.c \
	cli/diff.c \
	cli/diff_csv.c \
	cli/diff_regions.c \
	cli/diff_text.c cli/diff_text.h \
	cli/digest.c cli/digest.h \
	cli/earlier.c cli/earlier.h \
	cli/doctor.c cli/doctor.h \
	cli/doctor_building.c \
	cli/doctor_counters.c \
	cli/doctor_daemon.c \
	cli/doctor_machine.c \
	cli/doctor_mpi.c \
	cli/doctor_recording.c \
	cli/doctor_trial.c cli/doctor_trial.h \
	cli/export.c cli/export.h \
	cli/family.c cli/family.h \
	cli/fields.h \
	cli/filter.c cli/filter.h \
	cli/filter_check.c \
	cli/filter_decision.c cli/filter_decision.h \
	cli/filter_file.c cli/filter_file.h \
	cli/filter_phrases.c cli/filter_phrases.h \
	cli/filter_set.c cli/filter_set.h \
	cli/filter_set_command.c \
	cli/filter_show.c \
	cli/filter_suggest.c cli/filter_suggest.h \
	cli/filter_suggest_clocks.c \
	cli/filter_suggest_compose.c \
	cli/filter_suggest_options.c \
	cli/filter_suggest_report.c \
	cli/filter_warnings.c cli/filter_warnings.h \
	cli/foreign.c cli/foreign.h \
	cli/frames.c \
	cli/functions.c cli/functions.h \
	cli/job_spool.c cli/job_spool.h \
	cli/graphs.c cli/graphs.h \
	cli/heat_scale.h \
	cli/import.c \
	cli/job_list.c cli/job_list.h \
	cli/job_options.c cli/job_options.h \
	cli/jobs.c \
	cli/keepers.c cli/keepers.h \
	cli/keygen.c \
	cli/kokkos.c cli/kokkos.h \
	cli/libomp.c cli/libomp.h \
	cli/lines.c cli/lines.h \
	cli/lines_switch.c \
	cli/main.c \
	cli/metrics.c cli/metrics.h \
	cli/module.c cli/module.h \
	cli/naming.c cli/naming.h \
	cli/order.c cli/order.h \
	cli/output.c cli/output.h \
	cli/phrases.c cli/phrases.h \
	cli/progress.c cli/progress.h \
	cli/plot.c cli/plot.h \
	cli/python.c cli/python.h \
	cli/prune.c \
	cli/prune_text.c cli/prune_text.h \
	cli/ranks.c \
	cli/report.c cli/report.h \
	cli/report_annotations.c \
	cli/report_data.c \
	cli/report_kokkos.c cli/report_kokkos.h \
	cli/report_filtered.c \
	cli/report_samples.c cli/report_samples.h \
	cli/report_text.c \
	cli/roofline.c cli/roofline.h \
	cli/roofline_choice.c \
	cli/roofline_kept.c \
	cli/roofline_measure.c \
	cli/roofline_text.c \
	cli/save.c cli/save.h \
	cli/save_trace.c cli/save_trace.h \
	cli/run.c \
	cli/run_anomaly.c cli/run_anomaly.h \
	cli/run_apart.c cli/run_apart.h \
	cli/run_child.c cli/run_child.h \
	cli/run_copy.c cli/run_copy.h \
	cli/run_environment.c cli/run_environment.h \
	cli/run_errand.c cli/run_errand.h \
	cli/run_export.c cli/run_export.h \
	cli/run_filter.c cli/run_filter.h \
	cli/run_hang.c cli/run_hang.h \
	cli/run_job.c cli/run_job.h \
	cli/run_settings.c cli/run_settings.h \
	cli/run_trace.c cli/run_trace.h \
	cli/installation.c cli/installation.h \
	cli/private_daemon.c cli/private_daemon.h \
	cli/scaling.c \
	cli/scaling_text.c cli/scaling_text.h \
	cli/scheduled.c cli/scheduled.h \
	cli/sites.c cli/sites.h \
	cli/slices.c \
	cli/source.c cli/source.h \
	cli/source_open.c \
	cli/source_state.h \
	cli/source_text.c cli/source_text.h \
	cli/source_trace.c \
	cli/sql.c \
	cli/stacks.c \
	cli/statement.c cli/statement.h \
	cli/status_tree.c cli/status_tree.h \
	cli/status.c \
	cli/subcommands.c cli/subcommands.h \
	cli/suggest.c cli/suggest.h \
	cli/summary.c cli/summary.h \
	cli/python_code.c cli/python_code.h \
	cli/symbols.c cli/symbols.h \
	cli/table.c cli/table.h \
	cli/tail.c \
	cli/tail_text.c cli/tail_text.h \
	cli/trace.c cli/trace.h \
	cli/trace_archive.c cli/trace_archive.h \
	cli/trace_dump.c \
	cli/trace_status.c \
	cli/trace_switch.c \
	cli/users.c \
	cli/users.h \
	cli/view.c cli/view.h \
	cli/waits.c \
	cli/waits_text.c cli/waits_text.h \
	cli/why.c \
	cli/why_text.c cli/why_text.h \
	cli/witness.c cli/witness.h \
	cli/wrap.c cli/wrap.h \
	cli/wrap_build.c \
	cli/wrap_check.c \
	cli/wrap_create.c \
	cli/wrap_library.c \
	cli/wrap_plan.c \
	cli/wrap_store.c cli/wrap_store.h \
	cli/wrap_tool.c
cli_perfctl_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DLIBDIR='"$(libdir)"' \
	-DINCLUDEDIR='"$(includedir)"' -DFORTRAN_COMPILER='"$(FC)"'
cli_perfctl_CFLAGS = $(TOOL_CFLAGS) $(SMARTCOLS_CFLAGS) $(CURSES_CFLAGS) $(DW_CFLAGS)
cli_perfctl_LDADD = $(FORMATS_LIBS) $(TOOL_LIBS) $(SMARTCOLS_LIBS) $(CURSES_LIBS) $(DW_LIBS) $(IBERTY_LIBS)

doctor_probedir = $(pkglibdir)
doctor_probe_PROGRAMS = cli/probe
cli_probe_SOURCES = cli/doctor_probe.c cli/doctor_probe.h
# The run path serves an installation that was moved.
cli_probe_LDFLAGS = $(AM_LDFLAGS) -export-dynamic -Wl,-rpath,'$$ORIGIN/..'
cli_probe_LDADD = client-lib/libperfd.la -ldl

pkglibexec_PROGRAMS = cli/write-otf2
cli_write_otf2_SOURCES = cli/write_otf2.c
cli_write_otf2_CFLAGS = $(TOOL_CFLAGS)
cli_write_otf2_LDADD = $(FORMATS_LIBS) $(TOOL_LIBS)
