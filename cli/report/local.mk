cli_perfctl_SOURCES += \
	cli/report/metrics.c cli/report/metrics.h \
	cli/report/ranks.c \
	cli/report/report.c cli/report/report.h \
	cli/report/report_annotations.c \
	cli/report/report_data.c \
	cli/report/report_filtered.c \
	cli/report/report_kokkos.c cli/report/report_kokkos.h \
	cli/report/report_samples.c cli/report/report_samples.h \
	cli/report/report_text.c \
	cli/report/summary.c cli/report/summary.h
