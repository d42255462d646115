noinst_LTLIBRARIES += lib/libfilter.la

# Also part of the client, so it needs nothing but libc and PCRE2.
lib_libfilter_la_CFLAGS = $(CLIENT_CFLAGS) $(PCRE2_CFLAGS)
lib_libfilter_la_SOURCES = \
	lib/filter/clauses.c lib/filter/clauses.h \
	lib/filter/compiled.h \
	lib/filter/cpu_time.h \
	lib/filter/effort.c lib/filter/effort.h \
	lib/filter/filter.c lib/filter/filter.h \
	lib/filter/glob.c lib/filter/glob.h \
	lib/filter/kinds.c \
	lib/filter/literals.c lib/filter/literals.h \
	lib/filter/match.c \
	lib/filter/outcome.h \
	lib/filter/parser.c lib/filter/parser.h \
	lib/filter/patterns.c lib/filter/patterns.h \
	lib/filter/pool.c lib/filter/pool.h \
	lib/filter/regex.c lib/filter/regex.h \
	lib/filter/rules.c lib/filter/rules.h \
	lib/filter/scorep.c lib/filter/scorep.h \
	lib/filter/statements.c lib/filter/statements.h \
	lib/filter/tokens.c lib/filter/tokens.h \
	lib/filter/tools.c lib/filter/tools.h \
	lib/filter/utf8.c lib/filter/utf8.h \
	lib/filter/words.c lib/filter/words.h
