ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir) -I$(srcdir)/client-lib/include
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(SANITIZER_FLAGS)
AM_LDFLAGS = $(SANITIZER_FLAGS)

# For everything that runs outside the user's process.
TOOL_CFLAGS = $(AM_CFLAGS) $(GLIB_CFLAGS) $(JANSSON_CFLAGS) $(SQLITE_CFLAGS) $(ZSTD_CFLAGS)
TOOL_LIBS = lib/libtool-common.a lib/libfilter.la $(PCRE2_LIBS) lib/libwire.la \
	$(GLIB_LIBS) $(JANSSON_LIBS) $(SQLITE_LIBS) $(ZSTD_LIBS) -lm

# For everything that runs inside it. A library that owns a thread or a handler is never unloaded.
CLIENT_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
CLIENT_LINK = $(AM_LDFLAGS) -Wl,-z,nodelete -Wl,-z,now

bin_PROGRAMS =
check_PROGRAMS =
include_HEADERS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
pkglib_LTLIBRARIES =
pkgconfig_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md
TESTS =

include schema/local.mk
include lib/local.mk
include lib/filter/local.mk
include lib/keys/local.mk
include lib/store/local.mk
include lib/trace/local.mk
include lib/clock/local.mk
include lib/spool/local.mk
include lib/formats/local.mk
include lib/metrics/local.mk
include lib/anomaly/local.mk
include lib/analysis/local.mk
include lib/analysis/anomalies/local.mk
include lib/analysis/compare/local.mk
include lib/analysis/core/local.mk
include lib/analysis/suggest/local.mk
include lib/diagnosis/local.mk
include lib/waits/local.mk
include lib/roofline/local.mk
include lib/prometheus/local.mk
include lib/http/local.mk
include client-lib/local.mk
include client-lib/compiler/local.mk
include client-lib/mpi/local.mk
include client-lib/openmp/local.mk
include client-lib/kokkos/local.mk
include client-lib/fortran/local.mk
include client-lib/sampler/local.mk
include client-lib/papi/local.mk
include client-lib/library/local.mk
include client-lib/blas/local.mk
include client-lib/io/local.mk
include daemon/local.mk
include daemon/base/local.mk
include daemon/config/local.mk
include daemon/control/local.mk
include daemon/jobs/local.mk
include daemon/metrics/local.mk
include daemon/pruning/local.mk
include daemon/reports/local.mk
include daemon/requests/local.mk
include daemon/sockets/local.mk
include daemon/spooler/local.mk
include daemon/link/local.mk
include daemon/relay/local.mk
include cli/local.mk
include cli/adapters/local.mk
include cli/admin/local.mk
include cli/anomalies/local.mk
include cli/base/local.mk
include cli/compare/local.mk
include cli/counters/local.mk
include cli/doctor/local.mk
include cli/export/local.mk
include cli/filter/local.mk
include cli/launchers/local.mk
include cli/report/local.mk
include cli/roofline/local.mk
include cli/run/local.mk
include cli/source/local.mk
include cli/symbols/local.mk
include cli/trace/local.mk
include cli/views/local.mk
include cli/wrap/local.mk
include cli/top/local.mk
include cli/nodes/local.mk
include cli/web/local.mk
include lib/timeline/local.mk
include web/local.mk
include lib/anomaly/learned/local.mk
include cli/compilers/local.mk
include cli/draw/local.mk
include cli/headers/local.mk
include etc/local.mk
include etc/completion/local.mk
include etc/systemd/local.mk
include man/local.mk
include python/local.mk
include packaging/local.mk
include tests/local.mk
