#include "cli/top/page.h"

#include <glib.h>

const struct page *page_at(size_t index)
{
    static const struct page *const pages[] = {&page_jobs,  &page_regions, &page_tree,
                                               &page_ranks, &page_strip,   &page_why};
    return index < G_N_ELEMENTS(pages) ? pages[index] : NULL;
}

const char *page_nothing_recorded(const json_t *result)
{
    return text_is(json_object_get(result, "job"), "state", "running")
               ? "No process has reported yet."
               : "Nothing was recorded. Press 6 for the job's warnings.";
}
