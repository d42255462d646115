lib_LTLIBRARIES += client-lib/libperfd-kokkos.la
client_lib_libperfd_kokkos_la_SOURCES = \
	client-lib/common/spelling.c \
	client-lib/common/workroom.c \
	client-lib/kokkos/calls.c client-lib/kokkos/calls.h \
	client-lib/kokkos/counters.c client-lib/kokkos/counters.h \
	client-lib/kokkos/events.c \
	client-lib/kokkos/interface.h \
	client-lib/kokkos/labels.c client-lib/kokkos/labels.h \
	client-lib/kokkos/library.c \
	client-lib/kokkos/lock.c client-lib/kokkos/lock.h \
	client-lib/kokkos/memory.c \
	client-lib/kokkos/regions.c \
	client-lib/kokkos/sections.c client-lib/kokkos/sections.h \
	client-lib/kokkos/table.c client-lib/kokkos/table.h \
	client-lib/kokkos/tools.c client-lib/kokkos/tools.h \
	client-lib/kokkos/tuning.c \
	schema/kokkos.h
client_lib_libperfd_kokkos_la_CFLAGS = $(CLIENT_CFLAGS)
# The demangler comes from a static library, and stays private.
client_lib_libperfd_kokkos_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0 \
	-Wl,--exclude-libs,ALL -Wl,-Bsymbolic-functions
client_lib_libperfd_kokkos_la_LIBADD = client-lib/libperfd.la $(IBERTY_LIBS) -ldl
