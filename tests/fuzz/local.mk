# The fuzz targets, linked with the objects of the real programs. The first main counts: libFuzzer's
# where scripts/fuzz builds them, and that of replay.c in `make check`.
FUZZ_LINK = $(AM_LDFLAGS) $(FUZZER_FLAGS) -Wl,--allow-multiple-definition

check_LIBRARIES = tests/fuzz/libfuzz.a
tests_fuzz_libfuzz_a_CFLAGS = $(TOOL_CFLAGS)
tests_fuzz_libfuzz_a_SOURCES = tests/fuzz/aftermath.c tests/fuzz/aftermath.h \
	tests/fuzz/fuzz.c tests/fuzz/fuzz.h

check_PROGRAMS += tests/fuzz/fuzz-daemon
tests_fuzz_fuzz_daemon_CFLAGS = $(daemon_perfd_CFLAGS)
tests_fuzz_fuzz_daemon_LDFLAGS = $(FUZZ_LINK)
tests_fuzz_fuzz_daemon_LDADD = tests/fuzz/libfuzz.a $(daemon_perfd_OBJECTS) \
	$(FORMATS_LIBS) $(daemon_perfd_LDADD)
tests_fuzz_fuzz_daemon_DEPENDENCIES = tests/fuzz/libfuzz.a \
	$(daemon_perfd_OBJECTS) lib/libformats.a $(daemon_perfd_DEPENDENCIES)
tests_fuzz_fuzz_daemon_SOURCES = tests/fuzz/replay.c \
	tests/unit/random_job.c \
	tests/fuzz/daemon/child.c \
	tests/fuzz/daemon/config.c \
	tests/fuzz/daemon/control.c \
	tests/fuzz/daemon/filter.c \
	tests/fuzz/daemon/formula.c \
	tests/fuzz/daemon/index.c \
	tests/fuzz/daemon/keys.c \
	tests/fuzz/daemon/model.c \
	tests/fuzz/daemon/parent.c \
	tests/fuzz/daemon/played.c \
	tests/fuzz/daemon/played.h \
	tests/fuzz/daemon/reports.c \
	tests/fuzz/daemon/roofline.c \
	tests/fuzz/daemon/store.c \
	tests/fuzz/daemon/targets.c \
	tests/fuzz/daemon/targets.h \
	tests/fuzz/daemon/trace.c \
	tests/fuzz/daemon/words.c

check_PROGRAMS += tests/fuzz/fuzz-perfctl
tests_fuzz_fuzz_perfctl_CFLAGS = $(cli_perfctl_CFLAGS)
tests_fuzz_fuzz_perfctl_LDFLAGS = $(FUZZ_LINK)
tests_fuzz_fuzz_perfctl_LDADD = tests/fuzz/libfuzz.a $(cli_perfctl_OBJECTS) \
	$(cli_perfctl_LDADD)
tests_fuzz_fuzz_perfctl_DEPENDENCIES = tests/fuzz/libfuzz.a \
	$(cli_perfctl_OBJECTS) $(cli_perfctl_DEPENDENCIES)
tests_fuzz_fuzz_perfctl_SOURCES = tests/fuzz/replay.c \
	tests/fuzz/perfctl/importers.c \
	tests/fuzz/perfctl/parcel.c \
	tests/fuzz/perfctl/targets.c \
	tests/fuzz/perfctl/targets.h \
	tests/fuzz/perfctl/web.c

check_PROGRAMS += tests/fuzz/fuzz-client
tests_fuzz_fuzz_client_CFLAGS = $(TOOL_CFLAGS)
tests_fuzz_fuzz_client_LDFLAGS = $(FUZZ_LINK)
tests_fuzz_fuzz_client_LDADD = $(client_lib_libperfd_la_OBJECTS) \
	tests/fuzz/libfuzz.a $(TOOL_LIBS) -ldl
tests_fuzz_fuzz_client_DEPENDENCIES = tests/fuzz/libfuzz.a \
	$(client_lib_libperfd_la_OBJECTS) lib/libtool-common.a \
	$(client_lib_libperfd_la_DEPENDENCIES)
tests_fuzz_fuzz_client_SOURCES = tests/fuzz/replay.c \
	client-lib/compiler/dwarf.c \
	client-lib/compiler/elf_file.c \
	client-lib/compiler/lines.c \
	tests/fuzz/client/elf.c \
	tests/fuzz/client/orders.c \
	tests/fuzz/client/targets.c \
	tests/fuzz/client/targets.h
