# Apart from the rest of lib/, so that only those who serve HTTP load libevent's part for it.
noinst_LIBRARIES += lib/libhttp.a
lib_libhttp_a_CFLAGS = $(TOOL_CFLAGS) $(EVENT_HTTP_CFLAGS)
lib_libhttp_a_SOURCES = \
	lib/http/guard.c lib/http/guard.h \
	lib/http/server.c lib/http/server.h
