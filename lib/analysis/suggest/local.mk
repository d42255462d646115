lib_libtool_common_a_SOURCES += \
	lib/analysis/suggest/score.c lib/analysis/suggest/score.h \
	lib/analysis/suggest/score_choice.c lib/analysis/suggest/score_choice.h \
	lib/analysis/suggest/score_order.c lib/analysis/suggest/score_order.h \
	lib/analysis/suggest/score_preview.c lib/analysis/suggest/score_preview.h \
	lib/analysis/suggest/score_rules.c lib/analysis/suggest/score_rules.h \
	lib/analysis/suggest/score_verdict.c lib/analysis/suggest/score_verdict.h \
	lib/analysis/suggest/suggest.c
