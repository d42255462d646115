lib_libtool_common_a_SOURCES += \
	lib/analysis/compare/diff.c lib/analysis/compare/diff.h \
	lib/analysis/compare/diff_cause.c \
	lib/analysis/compare/diff_changes.c \
	lib/analysis/compare/diff_gate.c \
	lib/analysis/compare/diff_parts.h \
	lib/analysis/compare/lineup.c lib/analysis/compare/lineup.h \
	lib/analysis/compare/scaling.c lib/analysis/compare/scaling.h \
	lib/analysis/compare/scaling_runs.c lib/analysis/compare/scaling_runs.h
