cli_perfctl_SOURCES += \
	cli/roofline/roofline.c cli/roofline/roofline.h \
	cli/roofline/roofline_choice.c \
	cli/roofline/roofline_kept.c \
	cli/roofline/roofline_measure.c \
	cli/roofline/roofline_text.c
