lib_libtool_common_a_SOURCES += \
	lib/analysis/analysis.c lib/analysis/analysis.h \
	lib/analysis/annotations.c lib/analysis/annotations.h \
	lib/analysis/anomalies.c \
	lib/analysis/anomaly_backtraces.c lib/analysis/anomaly_backtraces.h \
	lib/analysis/anomaly_callers.c \
	lib/analysis/anomaly_cells.h \
	lib/analysis/anomaly_map.c \
	lib/analysis/anomaly_neighbours.c \
	lib/analysis/branches.c lib/analysis/branches.h \
	lib/analysis/cell_table.c lib/analysis/cell_table.h \
	lib/analysis/comm.c \
	lib/analysis/counted.c lib/analysis/counted.h \
	lib/analysis/efficiency.c lib/analysis/efficiency.h \
	lib/analysis/curves.c \
	lib/analysis/derived.c lib/analysis/derived.h \
	lib/analysis/diff.c lib/analysis/diff.h \
	lib/analysis/diff_cause.c \
	lib/analysis/diff_changes.c \
	lib/analysis/diff_gate.c \
	lib/analysis/diff_parts.h \
	lib/analysis/digest.c \
	lib/analysis/facts.c lib/analysis/facts.h \
	lib/analysis/figure_cells.c lib/analysis/figure_cells.h \
	lib/analysis/filter.c \
	lib/analysis/filter_use.c lib/analysis/filter_use.h \
	lib/analysis/filtered.c lib/analysis/filtered.h \
	lib/analysis/frame.c lib/analysis/frame.h \
	lib/analysis/functions.c lib/analysis/functions.h \
	lib/analysis/layout.c lib/analysis/layout.h \
	lib/analysis/leads.c lib/analysis/leads.h \
	lib/analysis/lines.c \
	lib/analysis/lineup.c lib/analysis/lineup.h \
	lib/analysis/lost_hosts.c lib/analysis/lost_hosts.h \
	lib/analysis/options.c lib/analysis/options.h \
	lib/analysis/order.c lib/analysis/order.h \
	lib/analysis/origins.c lib/analysis/origins.h \
	lib/analysis/overhead.c lib/analysis/overhead.h \
	lib/analysis/profile.c lib/analysis/profile.h \
	lib/analysis/rank_list.c lib/analysis/rank_list.h \
	lib/analysis/ranks.c \
	lib/analysis/report.c \
	lib/analysis/result.c lib/analysis/result.h \
	lib/analysis/roofline.c \
	lib/analysis/rule_notes.c lib/analysis/rule_notes.h \
	lib/analysis/sampled_spread.c lib/analysis/sampled_spread.h \
	lib/analysis/samples.c lib/analysis/samples.h \
	lib/analysis/scaling.c lib/analysis/scaling.h \
	lib/analysis/scaling_runs.c lib/analysis/scaling_runs.h \
	lib/analysis/scope.c lib/analysis/scope.h \
	lib/analysis/score.c lib/analysis/score.h \
	lib/analysis/score_choice.c lib/analysis/score_choice.h \
	lib/analysis/score_costs.c lib/analysis/score_costs.h \
	lib/analysis/score_order.c lib/analysis/score_order.h \
	lib/analysis/score_preview.c lib/analysis/score_preview.h \
	lib/analysis/score_rules.c lib/analysis/score_rules.h \
	lib/analysis/score_verdict.c lib/analysis/score_verdict.h \
	lib/analysis/series.c lib/analysis/series.h \
	lib/analysis/spots.c \
	lib/analysis/spread.c \
	lib/analysis/stacks.c \
	lib/analysis/suggest.c \
	lib/analysis/summary.c \
	lib/analysis/table.h \
	lib/analysis/tail.c lib/analysis/tail.h \
	lib/analysis/tally.c lib/analysis/tally.h \
	lib/analysis/totals.c lib/analysis/totals.h \
	lib/analysis/work_spans.c lib/analysis/work_spans.h \
	lib/analysis/trace_use.c lib/analysis/trace_use.h \
	lib/analysis/warnings.c lib/analysis/warnings.h
