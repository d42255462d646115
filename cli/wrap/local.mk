cli_perfctl_SOURCES += \
	cli/wrap/wrap.c cli/wrap/wrap.h \
	cli/wrap/wrap_build.c \
	cli/wrap/wrap_check.c \
	cli/wrap/wrap_create.c \
	cli/wrap/wrap_library.c \
	cli/wrap/wrap_plan.c \
	cli/wrap/wrap_tool.c
