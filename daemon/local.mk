bin_PROGRAMS += daemon/perfd

daemon_perfd_CPPFLAGS = $(AM_CPPFLAGS) -DSYSCONFDIR='"$(sysconfdir)"' \
	-DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
daemon_perfd_CFLAGS = $(TOOL_CFLAGS) $(ZMQ_CFLAGS) $(EVENT_CFLAGS) $(SYSTEMD_CFLAGS)
daemon_perfd_LDADD = lib/libhttp.a $(TOOL_LIBS) $(ZMQ_LIBS) $(EVENT_HTTP_LIBS) $(EVENT_LIBS) \
	$(SYSTEMD_LIBS)
daemon_perfd_SOURCES = \
	daemon/daemon.c daemon/daemon.h \
	daemon/detach.c daemon/detach.h \
	daemon/main.c \
	daemon/parts.c daemon/parts.h \
	daemon/reload.c daemon/reload.h
