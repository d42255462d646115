daemon_perfd_SOURCES += \
	daemon/sockets/admission.c daemon/sockets/admission.h \
	daemon/sockets/gathering.c daemon/sockets/gathering.h \
	daemon/sockets/lanes.c daemon/sockets/lanes.h \
	daemon/sockets/router.c daemon/sockets/router.h \
	daemon/sockets/sender.h \
	daemon/sockets/toll.c daemon/sockets/toll.h
