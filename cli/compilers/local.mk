bin_PROGRAMS += cli/compilers/perfd-instrument

cli_compilers_perfd_instrument_SOURCES = \
	cli/compilers/additions.c cli/compilers/additions.h \
	cli/compilers/command_line.c cli/compilers/command_line.h \
	cli/compilers/exclusions.c cli/compilers/exclusions.h \
	cli/compilers/filter_option.c cli/compilers/filter_option.h \
	cli/compilers/finishing.c cli/compilers/finishing.h \
	cli/compilers/main.c \
	cli/compilers/product.c cli/compilers/product.h \
	cli/compilers/survey.c cli/compilers/survey.h \
	cli/compilers/verdicts.c cli/compilers/verdicts.h \
	client-lib/compiler/dwarf.c client-lib/compiler/dwarf.h \
	client-lib/compiler/elf_file.c client-lib/compiler/elf_file.h \
	client-lib/compiler/lines.c client-lib/compiler/lines.h \
	client-lib/common/spelling.c client-lib/common/spelling.h \
	cli/base/filter_file.c cli/base/filter_file.h \
	cli/base/installation.c cli/base/installation.h
cli_compilers_perfd_instrument_CPPFLAGS = $(cli_perfctl_CPPFLAGS)
cli_compilers_perfd_instrument_CFLAGS = $(TOOL_CFLAGS)
cli_compilers_perfd_instrument_LDFLAGS = $(AM_LDFLAGS) -Wl,--as-needed
cli_compilers_perfd_instrument_LDADD = $(TOOL_LIBS) $(IBERTY_LIBS)

# The program chooses its compiler by the name that it is called under.
compiler_wrappers = perfd-cc perfd-c++ perfd-fc perfd-mpicc perfd-mpicxx perfd-mpifort

install-exec-hook:
	cd '$(DESTDIR)$(bindir)' && for name in $(compiler_wrappers); do \
		ln -sf perfd-instrument "$$name" || exit; done

uninstall-hook:
	for name in $(compiler_wrappers); do rm -f '$(DESTDIR)$(bindir)'/"$$name"; done
