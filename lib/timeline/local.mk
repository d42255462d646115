cli_perfctl_SOURCES += \
	lib/timeline/arrows.c lib/timeline/arrows.h \
	lib/timeline/index.c lib/timeline/index.h \
	lib/timeline/picture.c lib/timeline/picture.h
