lib_LTLIBRARIES = libcount.la
libcount_la_SOURCES = count.c count.h
bin_PROGRAMS = app
app_SOURCES = app.cpp doubled.f90
app_LDADD = libcount.la $(FCLIBS)
