cli_perfctl_SOURCES += \
	cli/run/family.c cli/run/family.h \
	cli/run/run.c \
	cli/run/run_anomaly.c cli/run/run_anomaly.h \
	cli/run/run_apart.c cli/run/run_apart.h \
	cli/run/run_child.c cli/run/run_child.h \
	cli/run/run_copy.c cli/run/run_copy.h \
	cli/run/run_environment.c cli/run/run_environment.h \
	cli/run/run_errand.c cli/run/run_errand.h \
	cli/run/run_export.c cli/run/run_export.h \
	cli/run/run_filter.c cli/run/run_filter.h \
	cli/run/run_hang.c cli/run/run_hang.h \
	cli/run/run_job.c cli/run/run_job.h \
	cli/run/run_model.c cli/run/run_model.h \
	cli/run/run_options.c cli/run/run_options.h \
	cli/run/run_settings.c cli/run/run_settings.h \
	cli/run/run_trace.c cli/run/run_trace.h \
	cli/run/run_words.c cli/run/run_words.h \
	cli/run/unfinished.c cli/run/unfinished.h \
	cli/run/witness.c cli/run/witness.h
