pkglib_LTLIBRARIES += client-lib/sampler/sampler.la

client_lib_sampler_sampler_la_CFLAGS = $(CLIENT_CFLAGS)
client_lib_sampler_sampler_la_LDFLAGS = $(CLIENT_LINK) -module -avoid-version
client_lib_sampler_sampler_la_SOURCES = \
	client-lib/sampler/frame_rules.c \
	client-lib/sampler/frame_rules.h \
	client-lib/sampler/sampler.c \
	client-lib/sampler/sampler.h \
	client-lib/sampler/unwind.c \
	client-lib/sampler/unwind.h
