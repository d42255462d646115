mpi_generator = client-lib/mpi/generate.py client-lib/mpi/table.py
mpi_generated = client-lib/mpi/entries.generated.h client-lib/mpi/wrappers.generated.c

BUILT_SOURCES += $(mpi_generated)
CLEANFILES += $(mpi_generated)
EXTRA_DIST += $(mpi_generator) client-lib/mpi/front/entries.map

$(mpi_generated): $(mpi_generator)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) -B $(srcdir)/client-lib/mpi/generate.py $@

lib_LTLIBRARIES += client-lib/libperfd-mpi.la
client_lib_libperfd_mpi_la_SOURCES = \
	client-lib/common/objects.c client-lib/common/objects.h \
	client-lib/common/slots.c client-lib/common/slots.h \
	client-lib/mpi/backend.h \
	client-lib/mpi/front/backends.c \
	client-lib/mpi/front/backends.h \
	client-lib/mpi/front/dispatch.c \
	client-lib/mpi/front/entries.S \
	client-lib/mpi/front/entries.c \
	client-lib/mpi/front/entries.h \
	client-lib/mpi/front/handles.c \
	client-lib/mpi/front/handles.h
client_lib_libperfd_mpi_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_libperfd_mpi_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/client-lib/mpi/front/entries.map
client_lib_libperfd_mpi_la_LIBADD = client-lib/libperfd.la -ldl
EXTRA_client_lib_libperfd_mpi_la_DEPENDENCIES = client-lib/mpi/front/entries.map

mpi_backend_sources = \
	client-lib/mpi/backend.h \
	client-lib/mpi/backend/attach.c \
	client-lib/mpi/backend/call.h \
	client-lib/mpi/backend/channels.c \
	client-lib/mpi/backend/channels.h \
	client-lib/mpi/backend/collectives.c \
	client-lib/mpi/backend/collectives.h \
	client-lib/mpi/backend/comms.c \
	client-lib/mpi/backend/comms.h \
	client-lib/mpi/backend/completion.c \
	client-lib/mpi/backend/completion.h \
	client-lib/mpi/backend/events.c \
	client-lib/mpi/backend/events.h \
	client-lib/mpi/backend/handles.c \
	client-lib/mpi/backend/handles.h \
	client-lib/mpi/backend/library.c \
	client-lib/mpi/backend/library.h \
	client-lib/mpi/backend/members.c \
	client-lib/mpi/backend/members.h \
	client-lib/mpi/backend/messages.c \
	client-lib/mpi/backend/messages.h \
	client-lib/mpi/backend/polls.h \
	client-lib/mpi/backend/pool.c \
	client-lib/mpi/backend/pool.h \
	client-lib/mpi/backend/probes.c \
	client-lib/mpi/backend/probes.h \
	client-lib/mpi/backend/requests.c \
	client-lib/mpi/backend/requests.h \
	client-lib/mpi/backend/texts.c \
	client-lib/mpi/backend/texts.h \
	client-lib/mpi/backend/windows_files.h \
	client-lib/mpi/backend/wrappers.h
mpi_backend_ldflags = $(CLIENT_LINK) -module -avoid-version -Wl,--as-needed

if HAVE_OPENMPI
pkglib_LTLIBRARIES += client-lib/mpi-openmpi.la
client_lib_mpi_openmpi_la_SOURCES = $(mpi_backend_sources)
nodist_client_lib_mpi_openmpi_la_SOURCES = client-lib/mpi/wrappers.generated.c
client_lib_mpi_openmpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENMPI_CPPFLAGS)
client_lib_mpi_openmpi_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_mpi_openmpi_la_LDFLAGS = $(mpi_backend_ldflags)
client_lib_mpi_openmpi_la_LIBADD = client-lib/libperfd.la -ldl
endif

if HAVE_MPICH
pkglib_LTLIBRARIES += client-lib/mpi-mpich.la
client_lib_mpi_mpich_la_SOURCES = $(mpi_backend_sources)
nodist_client_lib_mpi_mpich_la_SOURCES = client-lib/mpi/wrappers.generated.c
client_lib_mpi_mpich_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPICH_CPPFLAGS)
client_lib_mpi_mpich_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_mpi_mpich_la_LDFLAGS = $(mpi_backend_ldflags)
client_lib_mpi_mpich_la_LIBADD = client-lib/libperfd.la -ldl
endif

# Libtool links a backend again as it installs it, against the installed libperfd. Automake would
# drop its own rule if it saw the target's name here.
mpi_install_backends = install-pkglibLTLIBRARIES
$(mpi_install_backends): install-libLTLIBRARIES
