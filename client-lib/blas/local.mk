blas_generator = client-lib/blas/generate_blas.py client-lib/blas/routines.py

BUILT_SOURCES += client-lib/blas/routines.generated.c
CLEANFILES += client-lib/blas/routines.generated.c
EXTRA_DIST += $(blas_generator) client-lib/blas/blas.map

client-lib/blas/routines.generated.c: $(blas_generator)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) -B $(srcdir)/client-lib/blas/generate_blas.py $@

lib_LTLIBRARIES += client-lib/libperfd-blas.la
client_lib_libperfd_blas_la_SOURCES = \
	client-lib/blas/blas.h \
	client-lib/blas/conventions.c \
	client-lib/blas/work.c
nodist_client_lib_libperfd_blas_la_SOURCES = client-lib/blas/routines.generated.c
# Link-time optimisation loses symbols that are defined in assembly.
client_lib_libperfd_blas_la_CFLAGS = $(CLIENT_CFLAGS) -fno-lto
client_lib_libperfd_blas_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/client-lib/blas/blas.map
client_lib_libperfd_blas_la_LIBADD = client-lib/libperfd-library.la client-lib/libperfd.la
EXTRA_client_lib_libperfd_blas_la_DEPENDENCIES = client-lib/blas/blas.map
