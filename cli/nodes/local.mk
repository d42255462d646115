cli_perfctl_SOURCES += \
	cli/nodes/handover.c cli/nodes/handover.h \
	cli/nodes/hydra.c \
	cli/nodes/launch.c \
	cli/nodes/launcher.c cli/nodes/launcher.h \
	cli/nodes/node.c \
	cli/nodes/openmpi.c \
	cli/nodes/outpost.c cli/nodes/outpost.h \
	cli/nodes/parcel.c cli/nodes/parcel.h \
	cli/nodes/places.c cli/nodes/places.h \
	cli/nodes/slurm.c \
	cli/nodes/srun.c \
	cli/nodes/ticket.c cli/nodes/ticket.h \
	cli/nodes/unfinished.c cli/nodes/unfinished.h
