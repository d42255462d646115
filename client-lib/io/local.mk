lib_LTLIBRARIES += client-lib/libperfd-io.la
client_lib_libperfd_io_la_SOURCES = \
	client-lib/io/descriptors.c \
	client-lib/io/entry.c client-lib/io/entry.h \
	client-lib/io/io.c client-lib/io/io.h \
	client-lib/io/routes.c \
	client-lib/io/streams.c
client_lib_libperfd_io_la_CFLAGS = $(CLIENT_CFLAGS) -fno-builtin -fno-lto
client_lib_libperfd_io_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0
client_lib_libperfd_io_la_LIBADD = client-lib/libperfd-library.la client-lib/libperfd.la -ldl
