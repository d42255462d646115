cli_perfctl_SOURCES += \
	cli/web/answer_diff.c \
	cli/web/answer_orders.c \
	cli/web/answer_sampled_lines.c \
	cli/web/answer_timeline.c \
	cli/web/desk.c cli/web/desk.h \
	cli/web/embedded.c cli/web/embedded.h \
	cli/web/html.c \
	cli/web/page.c cli/web/page.h \
	cli/web/questions.c cli/web/questions.h \
	cli/web/site.c cli/web/site.h \
	cli/web/subject.c cli/web/subject.h \
	cli/web/web.c
cli_perfctl_CFLAGS += $(EVENT_HTTP_CFLAGS)
cli_perfctl_LDADD += lib/libhttp.a $(TOOL_LIBS) $(EVENT_HTTP_LIBS)
