# The scripts share one scope, and are joined in this order.
WEB_JS = \
	web/format.js \
	web/dom.js \
	web/place.js \
	web/answers.js \
	web/parts.js \
	web/chart.js \
	web/paths.js \
	web/ranks.js \
	web/views/overview.js \
	web/views/profile.js \
	web/views/flame.js \
	web/views/timeline_lines.js \
	web/views/timeline_marks.js \
	web/views/timeline_paint.js \
	web/views/timeline_state.js \
	web/views/timeline_moves.js \
	web/views/timeline_notes.js \
	web/views/timeline.js \
	web/views/anomalies.js \
	web/views/comm.js \
	web/views/counters.js \
	web/views/roofline.js \
	web/views/lines.js \
	web/views/compare.js \
	web/views/filter.js \
	web/shell.js
WEB_CSS = web/style/base.css web/style/frame.css web/style/parts.css web/style/views.css

BUILT_SOURCES += web/page.generated.h
CLEANFILES += web/page.generated.h
EXTRA_DIST += $(WEB_JS) $(WEB_CSS) web/results.d.ts web/tsconfig.json

WEB_BYTES = od -A n -v -t u1 | $(SED) 's/[0-9][0-9]*/&,/g'

web/page.generated.h: $(WEB_JS) $(WEB_CSS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ( cd $(srcdir) && \
	    echo 'static const unsigned char page_script[] = {' && \
	    { echo '"use strict";' && cat $(WEB_JS); } | $(WEB_BYTES) && \
	    echo '0}; static const unsigned char page_style[] = {' && \
	    cat $(WEB_CSS) | $(WEB_BYTES) && echo '0};' ) > $@.tmp && mv $@.tmp $@
