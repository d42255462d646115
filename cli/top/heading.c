/* The first three lines: the job, its verdict or a rank's stack, and the pages. */
#include "cli/base/phrases.h"
#include "cli/top/top.h"
#include "cli/views/why_text.h"

#define PATIENCE_S 3

static void draw_trouble(const struct top *top, struct pen *pen)
{
    const json_t *job = top->answer.job;
    const bool runs = text_is(job, "state", "running");
    const int before = pen->x;
    if (top->is_paused)
        pen_write(pen, INK_BAD, " paused ");
    else if (top->waiting_s > PATIENCE_S)
        pen_write(pen, INK_BAD, format_word(" no answer for %.0f s ", top->waiting_s).text);
    else if (runs && !top->answer.has_daemon)
        pen_write(pen, INK_BAD, " no daemon: read from disk ");
    if (runs && number_at(job, "age_s") > AGE_WORTH_TELLING_S)
        pen_write(pen, INK_BAD,
                  format_word(" as of %s ago ", format_seconds(number_at(job, "age_s")).text).text);
    if (pen->x > before)
        pen_write(pen, INK_PLAIN, " ");
}

static void draw_job(const struct top *top)
{
    struct pen pen = {.y = 0};
    const json_t *job = top->answer.job;
    draw_trouble(top, &pen);
    if (!job) {
        pen_write(&pen, INK_STRONG, "perfctl top");
        return;
    }
    const size_t warnings = json_array_size(json_object_get(job, "warnings"));
    pen_write(&pen, INK_STRONG, "job ");
    pen_write(&pen, INK_STRONG, text_or(job, "id", "-"));
    pen_write(&pen, INK_PLAIN, format_word(", %s", phrase_job_state(job).text).text);
    pen_write(&pen, INK_PLAIN,
              format_word(", %s", format_plural(number_at(job, "ranks"), "rank").text).text);
    if (!isnan(number_at(job, "wall_s")))
        pen_write(&pen, INK_PLAIN,
                  format_word(", %s", format_seconds(number_at(job, "wall_s")).text).text);
    if (flag_at(json_object_get(job, "trace"), "on"))
        pen_write(&pen, INK_WARNING, ", tracing");
    if (warnings)
        pen_write(&pen, INK_WARNING,
                  format_word(", %s (6)", format_plural((double)warnings, "warning").text).text);
    pen_write(&pen, INK_PLAIN, "  ");
    pen_write(&pen, INK_FAINT, text_or(job, "command", ""));
}

static void draw_verdict(const json_t *why, struct pen *pen)
{
    if (!json_array_size(json_object_get(why, "findings")))
        return;
    const bool is_slow =
        text_is(why, "verdict", "imbalance") || text_is(why, "verdict", "contention");
    const enum ink ink = !text_is(why, "verdict", "healthy") ? is_slow ? INK_WARNING : INK_BAD
                         : flag_at(why, "settled")           ? INK_GOOD
                                                             : INK_STRONG;
    pen_write(pen, ink, why_label(why, 0));
    pen_write(pen, INK_PLAIN, ": ");
    pen_write(pen, INK_PLAIN, text_or(why, "summary", ""));
}

/* Of the rank's first thread, from the innermost call outwards. */
static void draw_stack(const json_t *stacks, struct pen *pen)
{
    const json_t *group = json_array_get(json_object_get(stacks, "stacks"), 0);
    const json_t *frames = json_object_get(group, "frames");
    const size_t count = json_array_size(frames);
    pen_write(pen, INK_STRONG, text_is(group, "state", "running") ? "now" : "last seen");
    pen_write(pen, INK_PLAIN, count ? " in " : " outside all regions");
    for (size_t i = count; i-- > 0;) {
        const json_t *frame = json_array_get(frames, i);
        const double open_s = number_at(frame, "open_min_s");
        pen_write(pen, INK_PLAIN, text_or(frame, "name", ""));
        if (i + 1 == count && !isnan(open_s))
            pen_write(pen, INK_PLAIN,
                      format_word(" (%s%s)", flag_at(frame, "open_at_least") ? ">" : "",
                                  format_seconds(open_s).text)
                          .text);
        pen_write(pen, INK_FAINT, i ? " < " : "");
    }
}

static void draw_selection(struct top *top, struct pen *pen)
{
    const struct question *question = &top->question;
    const double window_s = window_of(top->answer.result);
    if (question->rank != ALL_RANKS && question->page->holds == ROWS_OF_REGIONS)
        pen_write(pen, INK_WARNING,
                  question->rank < 0 ? " rank none" : format_word(" rank %d", question->rank).text);
    if (top->answer.result && question->page->has_window && question->page != &page_strip)
        pen_write(pen, INK_STRONG,
                  isnan(window_s) ? " whole run"
                                  : format_word(" last %s", format_seconds(window_s).text).text);
    if (top_outline(top)->search && !top->is_typing) {
        pen_write(pen, INK_WARNING, " /");
        pen_write(pen, INK_WARNING, top_outline(top)->search);
    }
}

void top_draw_heading(struct top *top)
{
    draw_job(top);
    struct pen pen = {.y = 1};
    if (top->answer.stack)
        draw_stack(top->answer.stack, &pen);
    else
        draw_verdict(top->answer.why, &pen);
    pen = (struct pen){.y = 2};
    for (size_t i = 0; i < TOP_PAGES; i++) {
        const bool is_shown = page_at(i) == top->question.page;
        pen_write(&pen, is_shown ? INK_CHOSEN : INK_PLAIN,
                  format_word("%c%zu %s%c", is_shown ? '[' : ' ', i + 1, page_at(i)->name,
                              is_shown ? ']' : ' ')
                      .text);
    }
    draw_selection(top, &pen);
}
