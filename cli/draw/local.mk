# A program of its own, so that perfctl does not load cairo and its thirty libraries at each start.
if HAVE_CAIRO
drawerdir = $(pkglibdir)
drawer_PROGRAMS = cli/draw/draw
cli_draw_draw_SOURCES = \
	cli/draw/anomalies.c \
	cli/draw/axes.c cli/draw/axes.h \
	cli/draw/canvas.c cli/draw/canvas.h \
	cli/draw/canvas_cairo.c \
	cli/draw/canvas_svg.c \
	cli/draw/charts.h \
	cli/draw/labels.c cli/draw/labels.h \
	cli/draw/legend.c cli/draw/legend.h \
	cli/draw/main.c \
	cli/draw/painter.h \
	cli/draw/roofline.c \
	cli/draw/scaling.c
cli_draw_draw_CFLAGS = $(TOOL_CFLAGS) $(CAIRO_CFLAGS)
cli_draw_draw_LDADD = $(TOOL_LIBS) $(CAIRO_LIBS)
endif
