#include "tests/fuzz/aftermath.h"

#include "lib/analysis/analysis.h"
#include "lib/store/database.h"
#include "lib/store/store.h"
#include "tests/fuzz/fuzz.h"

#define SMALL_JOB 20000 /* call paths times processes */
#define ANALYSE_EVERY 5
#define STORE_EVERY 32

static const struct {
    const char *analysis, *options;
} questions[] = {
    {"report", "{\"by_rank\": true, \"sites\": true}"},
    {"report", "{\"tree\": true, \"by_thread\": true}"},
    {"report", "{\"tree\": true, \"last_s\": 0.5}"},
    {"ranks", "{\"last_s\": 10}"},
    {"comm", "{}"},
    {"spread", "{\"path\": []}"},
    {"spots", "{}"},
    {"curves", "{}"},
    {"stacks", "{}"},
    {"filter", "{}"},
    {"suggest", "{}"},
    {"lines", "{}"},
    {"counters", "{}"},
    {"roofline", "{}"},
    {"trace", "{}"},
    {"digest", "{}"},
    {"anomalies", "{\"map\": true, \"backtraces\": true}"},
    {"why", "{}"},
};

static void ask(const struct job *job, size_t question)
{
    struct error err;
    json_auto_t *options = json_loads(questions[question].options, 0, NULL);
    json_auto_t *result = analysis_run(questions[question].analysis, job, options, &err);
    fuzz_require(!result || json_dumpb(result, NULL, 0, 0), "writing an answer", NULL);
}

static void store(const struct job *job)
{
    struct error err;
    g_autoptr(GBytes) image = store_image(job, &err);
    g_autoptr(sqlite3) db = image ? store_image_open(image, &err) : NULL;
    struct job *again = db ? store_read_database(db, &err) : NULL;
    fuzz_require(again, "storing the job and reading it back", &err);
    job_destroy(again);
}

void aftermath(const struct job *job, size_t choice)
{
    const bool is_thorough = fuzz_is_thorough();
    if ((uint64_t)job->lists.paths->len * job->processes->len > SMALL_JOB)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        if (is_thorough || (choice + i) % ANALYSE_EVERY == 0)
            ask(job, i);
    if (is_thorough || choice % STORE_EVERY == 0)
        store(job);
}
