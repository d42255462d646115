pkgconfig_DATA += client-lib/compiler/perfd-compiler.pc
EXTRA_DIST += client-lib/compiler/exports.map

lib_LTLIBRARIES += client-lib/libperfd-compiler.la
client_lib_libperfd_compiler_la_SOURCES = \
	client-lib/common/hash.h \
	client-lib/common/jump_buffer.h client-lib/common/lookup.h \
	client-lib/common/objects.c client-lib/common/objects.h \
	client-lib/common/spelling.c client-lib/common/spelling.h \
	client-lib/common/workroom.c client-lib/common/workroom.h \
	client-lib/compiler/bindings.c client-lib/compiler/bindings.h \
	client-lib/compiler/dwarf.c client-lib/compiler/dwarf.h \
	client-lib/compiler/elf_file.c client-lib/compiler/elf_file.h \
	client-lib/compiler/hooks.c \
	client-lib/compiler/image.c client-lib/compiler/image.h \
	client-lib/compiler/jumps.c \
	client-lib/compiler/lines.c client-lib/compiler/lines.h \
	client-lib/compiler/modules.c client-lib/compiler/modules.h \
	client-lib/compiler/naming.c client-lib/compiler/naming.h \
	client-lib/compiler/other_hooks.c client-lib/compiler/other_hooks.h \
	client-lib/compiler/sources.c client-lib/compiler/sources.h \
	client-lib/compiler/symbols.c client-lib/compiler/symbols.h \
	client-lib/compiler/unwinding.c
client_lib_libperfd_compiler_la_CFLAGS = $(CLIENT_CFLAGS)
# The demangler comes from a static library, and stays private.
client_lib_libperfd_compiler_la_LDFLAGS = $(CLIENT_LINK) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/client-lib/compiler/exports.map -Wl,--exclude-libs,ALL
client_lib_libperfd_compiler_la_LIBADD = client-lib/libperfd.la $(IBERTY_LIBS) -ldl
EXTRA_client_lib_libperfd_compiler_la_DEPENDENCIES = client-lib/compiler/exports.map

# The wrappers link these into what clang builds, so they get no sanitizer.
perfd_linkdir = $(pkglibdir)
perfd_link_LIBRARIES = client-lib/compiler/libperfd-link.a
client_lib_compiler_libperfd_link_a_SOURCES = \
	client-lib/compiler/link/catch.c \
	client-lib/compiler/link/marker.c client-lib/compiler/link/marker.h
client_lib_compiler_libperfd_link_a_CFLAGS = -std=c11 $(WARNING_CFLAGS) -fPIC -fvisibility=hidden
