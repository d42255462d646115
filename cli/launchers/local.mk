cli_perfctl_SOURCES += \
	cli/launchers/hydra.c \
	cli/launchers/launcher.c cli/launchers/launcher.h \
	cli/launchers/openmpi.c \
	cli/launchers/parcel.c cli/launchers/parcel.h \
	cli/launchers/places.c cli/launchers/places.h \
	cli/launchers/srun.c \
	cli/launchers/ticket.c cli/launchers/ticket.h
