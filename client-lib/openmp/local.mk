if HAVE_OMPT
lib_LTLIBRARIES += client-lib/libperfd-openmp.la
client_lib_libperfd_openmp_la_CPPFLAGS = $(AM_CPPFLAGS) $(OMPT_CPPFLAGS)
client_lib_libperfd_openmp_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_libperfd_openmp_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0
client_lib_libperfd_openmp_la_LIBADD = client-lib/libperfd.la -ldl
client_lib_libperfd_openmp_la_SOURCES = \
	client-lib/common/objects.c client-lib/common/objects.h \
	client-lib/openmp/constructs.c \
	client-lib/openmp/constructs.h \
	client-lib/openmp/gomp.c \
	client-lib/openmp/gomp.h \
	client-lib/openmp/imports.c \
	client-lib/openmp/imports.h \
	client-lib/openmp/loaded.c \
	client-lib/openmp/loaded.h \
	client-lib/openmp/origins.c \
	client-lib/openmp/origins.h \
	client-lib/openmp/other_tools.c \
	client-lib/openmp/other_tools.h \
	client-lib/openmp/runtime.c \
	client-lib/openmp/runtime.h \
	client-lib/openmp/tasks.c \
	client-lib/openmp/tasks.h \
	client-lib/openmp/teams.c \
	client-lib/openmp/teams.h \
	client-lib/openmp/tool.c \
	client-lib/openmp/waits.c \
	client-lib/openmp/waits.h
endif
