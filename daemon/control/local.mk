daemon_perfd_SOURCES += \
	daemon/control/access.c daemon/control/access.h \
	daemon/control/control.c daemon/control/control.h \
	daemon/control/control_connection.c daemon/control/control_connection.h \
	daemon/control/control_load.c daemon/control/control_load.h \
	daemon/control/reply.c \
	daemon/control/turns.c daemon/control/turns.h
