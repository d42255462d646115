# The source is always installed, for compilers other than $(FC).
include_HEADERS += client-lib/fortran/perfd.f90

# An archive: a C program that links with the same flags takes nothing from it, and so needs no
# Fortran runtime.
if HAVE_FORTRAN
fortran_object = client-lib/fortran/perfd.$(OBJEXT)
lib_LIBRARIES = client-lib/libperfd-fortran.a
client_lib_libperfd_fortran_a_SOURCES =
client_lib_libperfd_fortran_a_LIBADD = $(fortran_object)

fortran_moduledir = $(pkglibdir)/fortran
nodist_fortran_module_HEADERS = client-lib/fortran/perfd.mod
CLEANFILES += $(fortran_object) client-lib/fortran/perfd.mod

# Compilers agree on no flag for where the module file goes, but all put it where they run.
$(fortran_object): client-lib/fortran/perfd.f90
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cd $(@D) && \
	    $(FC) $(FCFLAGS) -fPIC -c "$(abs_srcdir)/client-lib/fortran/perfd.f90" && touch perfd.mod

client-lib/fortran/perfd.mod: $(fortran_object)
endif
