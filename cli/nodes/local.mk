cli_perfctl_SOURCES += \
	cli/nodes/handover.c cli/nodes/handover.h \
	cli/nodes/launch.c \
	cli/nodes/node.c \
	cli/nodes/outpost.c cli/nodes/outpost.h \
	cli/nodes/slurm.c
