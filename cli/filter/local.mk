cli_perfctl_SOURCES += \
	cli/filter/filter.c cli/filter/filter.h \
	cli/filter/filter_check.c \
	cli/filter/filter_decision.c cli/filter/filter_decision.h \
	cli/filter/filter_set.c cli/filter/filter_set.h \
	cli/filter/filter_set_command.c \
	cli/filter/filter_show.c \
	cli/filter/filter_suggest.c cli/filter/filter_suggest.h \
	cli/filter/filter_suggest_clocks.c \
	cli/filter/filter_suggest_compose.c \
	cli/filter/filter_suggest_options.c \
	cli/filter/filter_suggest_report.c \
	cli/filter/filter_warnings.c cli/filter/filter_warnings.h
