# A program of its own, so that perfctl neither loads libclang nor crashes with it.
if HAVE_LIBCLANG
header_readerdir = $(pkglibdir)
header_reader_PROGRAMS = cli/headers/read-headers
cli_headers_read_headers_SOURCES = \
	cli/headers/declaration.c cli/headers/declaration.h \
	cli/headers/main.c
cli_headers_read_headers_CPPFLAGS = $(AM_CPPFLAGS) $(LIBCLANG_CPPFLAGS)
cli_headers_read_headers_CFLAGS = $(TOOL_CFLAGS)
cli_headers_read_headers_LDADD = $(TOOL_LIBS) $(LIBCLANG_LIBS)
endif
