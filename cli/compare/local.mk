cli_perfctl_SOURCES += \
	cli/compare/diff.c \
	cli/compare/diff_csv.c \
	cli/compare/diff_regions.c \
	cli/compare/diff_text.c cli/compare/diff_text.h \
	cli/compare/digest.c cli/compare/digest.h \
	cli/compare/earlier.c cli/compare/earlier.h \
	cli/compare/scaling.c \
	cli/compare/scaling_text.c cli/compare/scaling_text.h
