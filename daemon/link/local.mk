daemon_perfd_SOURCES += \
	schema/link.h \
	daemon/link/gate.c \
	daemon/link/gate.h \
	daemon/link/link.c \
	daemon/link/link.h \
	daemon/link/listener.c \
	daemon/link/listener.h \
	daemon/link/peer.c \
	daemon/link/peer.h \
	daemon/link/plug.c \
	daemon/link/plug.h \
	daemon/link/tabs.c \
	daemon/link/tabs.h \
	daemon/link/tcp.c \
	daemon/link/tcp.h \
	daemon/link/ticket.c \
	daemon/link/ticket.h \
	daemon/link/uplink.c \
	daemon/link/uplink.h
