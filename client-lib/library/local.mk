include_HEADERS += client-lib/library/perfd-wrap.h
lib_LTLIBRARIES += client-lib/libperfd-library.la

# Without -fno-builtin, loops become calls of the C library, which may itself be wrapped.
client_lib_libperfd_library_la_CFLAGS = $(CLIENT_CFLAGS) -fno-builtin
client_lib_libperfd_library_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0
client_lib_libperfd_library_la_LIBADD = client-lib/libperfd.la -ldl
client_lib_libperfd_library_la_SOURCES = \
	client-lib/common/jump_buffer.h client-lib/common/lookup.h \
	client-lib/common/objects.c client-lib/common/objects.h \
	client-lib/common/slots.c client-lib/common/slots.h \
	client-lib/library/call.c client-lib/library/call.h \
	client-lib/library/frames.c client-lib/library/frames.h \
	client-lib/library/imports.c client-lib/library/imports.h \
	client-lib/library/jumps.c \
	client-lib/library/library.h \
	client-lib/library/loader.c client-lib/library/loader.h \
	client-lib/library/routes.c client-lib/library/routes.h \
	client-lib/library/symbols.c client-lib/library/symbols.h \
	client-lib/library/trampoline.S \
	client-lib/library/wrappers.c client-lib/library/wrappers.h
