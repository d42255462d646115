cli_perfctl_SOURCES += \
	cli/counters/counters.c cli/counters/counters.h \
	cli/counters/counters_list.c \
	cli/counters/counters_set.c \
	cli/counters/counters_text.c
