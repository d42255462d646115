cli_perfctl_SOURCES += \
	cli/top/command.c \
	cli/top/courier.c cli/top/courier.h \
	cli/top/deeds.c \
	cli/top/draw.c \
	cli/top/heading.c \
	cli/top/keys.c \
	cli/top/outline.c cli/top/outline.h \
	cli/top/page.c cli/top/page.h \
	cli/top/page_jobs.c \
	cli/top/page_ranks.c \
	cli/top/page_regions.c \
	cli/top/page_strip.c \
	cli/top/page_why.c \
	cli/top/question.c cli/top/question.h \
	cli/top/screen.c cli/top/screen.h \
	cli/top/top.c cli/top/top.h
