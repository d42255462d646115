#include "cli/top/top.h"

struct outline *top_outline(struct top *top)
{
    struct outline *outline = top->outlines;
    while (outline->page != top->question.page)
        outline++;
    return outline;
}

int top_body_height(void)
{
    return MAX(screen_height() - TOP_LINES_ABOVE - TOP_LINES_BELOW, 1);
}

void top_refill(struct top *top)
{
    json_t *result = top->answer.result;
    outline_fill(top_outline(top), result,
                 result ? top->question.page->rows(result, screen_width(), top_body_height())
                        : NULL);
}

void top_ask_anew(struct top *top)
{
    top->revision++;
    top->revised_us = g_get_monotonic_time();
    json_decref(g_steal_pointer(&top->answer.result));
    json_decref(g_steal_pointer(&top->answer.stack));
    g_clear_pointer(&top->answer.error, g_free);
}

bool top_holds_keys(const struct top *top)
{
    return !top->answer.result && !top->answer.error &&
           g_get_monotonic_time() - top->revised_us < G_USEC_PER_SEC;
}

void top_open_job(struct top *top, const char *source)
{
    g_free(top->question.source);
    top->question.source = g_strdup(source);
    top->question.page = &page_regions;
    top->question.rank = ALL_RANKS;
    top->question.last_s = WINDOW_BY_STATE;
    top->awaits_job = false;
    answer_clear(&top->answer);
    for (size_t i = 0; i < TOP_PAGES; i++) {
        if (page_at(i) != &page_jobs) {
            outline_clear(&top->outlines[i]);
            outline_init(&top->outlines[i], page_at(i));
        }
    }
    top_ask_anew(top);
}

void top_notify(struct top *top, char *text)
{
    g_free(top->notice);
    top->notice = text;
}
