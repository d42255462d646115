#include "tests/unit/random_job.h"

#include "lib/model/history.h"
#include "lib/model/hosts.h"

struct edit {
    GRand *random;
    struct job *job;
    struct process *process;
    struct thread *thread;
};

static uint32_t below(struct edit *edit, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(edit->random, 0, (int32_t)limit);
}

static uint64_t any_bits(struct edit *edit)
{
    uint64_t high = g_rand_int(edit->random);
    return below(edit, 4) ? high << 32 | g_rand_int(edit->random) : 0;
}

static double any_real(struct edit *edit)
{
    return g_rand_double_range(edit->random, -1e12, 1e12);
}

static const char *any_text(struct edit *edit)
{
    static const char *const texts[] = {
        "", "solve", "007", "1e3", "it's", "a\nb\x1b[2J", "żółć 求解", "bad\xff", "NULL",
    };
    return job_text(edit->job, texts[below(edit, G_N_ELEMENTS(texts))]);
}

static const struct metric *any_metric(struct edit *edit)
{
    return definitions_metric(edit->job->definitions, any_text(edit));
}

static struct node *touch_node(struct edit *edit, uint32_t index)
{
    struct node *node = thread_node(edit->thread, index);
    node->revision = edit->process->revision;
    return node;
}

static void add_thread(struct edit *edit)
{
    edit->thread = process_add_thread(edit->process);
    edit->thread->tid = (pid_t)below(edit, 1 << 22);
    edit->thread->name = any_text(edit);
    edit->thread->revision = edit->process->revision;
    const struct path *root = edit->job->lists.paths->pdata[0];
    touch_node(edit, thread_add_node(edit->thread, NO_INDEX, root))->calls = 1;
}

static void add_node(struct edit *edit)
{
    struct definitions *definitions = edit->job->definitions;
    uint32_t nodes = edit->thread->nodes->len;
    uint32_t parent = below(edit, 2) ? nodes - 1 : below(edit, nodes);
    enum wire_kind kind = below(edit, 4) ? WIRE_REGION : 2 + below(edit, WIRE_KIND_COUNT - 2);
    const struct region *region = definitions_region(definitions, kind, any_text(edit));
    struct site like = {.module = any_text(edit), .build_id = "ab12"};
    like.offset = any_bits(edit);
    if (below(edit, 4) == 0) {
        like.function = any_text(edit);
        like.signature = below(edit, 2) ? any_text(edit) : NULL;
        like.file = any_text(edit);
        like.line = below(edit, 3);
    }
    const struct site *site = below(edit, 3) ? NULL : definitions_site(definitions, &like);
    const struct path *path =
        definitions_path(definitions, thread_node(edit->thread, parent)->path, region, site);
    touch_node(edit, thread_add_node(edit->thread, parent, path))->calls = 1;
}

static void change_node(struct edit *edit)
{
    struct node *node = touch_node(edit, below(edit, edit->thread->nodes->len));
    node->calls = 1 + (any_bits(edit) >> 24);
    node->timed_calls = node->calls - below(edit, 2);
    node->closed_ticks = any_bits(edit) >> 16;
    node->open_ticks = any_bits(edit) >> 16;
    node->min_ticks = any_bits(edit) >> 16;
    node->max_ticks = any_bits(edit) >> 16;
}

static void change_value(struct edit *edit)
{
    uint32_t node = below(edit, edit->thread->nodes->len);
    touch_node(edit, node);
    struct value *value = thread_value(edit->thread, node, any_metric(edit));
    value->amount = any_real(edit);
    value->is_counter = below(edit, 2);
    value->is_estimated = below(edit, 2);
    value->read_ticks = below(edit, 1000);
}

static void change_pair(struct edit *edit)
{
    struct pair *pair = thread_pair(edit->thread, (int32_t)below(edit, 8));
    pair->messages = any_bits(edit);
    pair->bytes = any_bits(edit);
    pair->revision = edit->process->revision;
}

static void change_spot(struct edit *edit)
{
    struct thread *thread = edit->thread;
    const uint32_t count = thread->spots->len;
    if (count == 0 || below(edit, 2)) {
        const struct site like = {.module = any_text(edit), .offset = any_bits(edit)};
        struct spot added = {.caller = count && below(edit, 2) ? below(edit, count) : NO_INDEX};
        added.node = added.caller == NO_INDEX ? below(edit, thread->nodes->len)
                                              : thread_spot(thread, added.caller)->node;
        added.site = definitions_site(edit->job->definitions, &like);
        g_array_append_val(thread->spots, added);
    }
    struct spot *spot =
        thread_spot(thread, thread->spots->len > count ? count : below(edit, count));
    spot->samples = any_bits(edit) >> 24;
    spot->cpu_ns = any_bits(edit) >> 16;
    spot->revision = edit->process->revision;
}

static void change_stack(struct edit *edit)
{
    struct thread *thread = edit->thread;
    thread->revision = edit->process->revision;
    g_array_set_size(thread->stack, 0);
    uint32_t node = below(edit, 5) ? below(edit, thread->nodes->len) : NO_INDEX;
    for (; node != NO_INDEX; node = thread_node(thread, node)->parent)
        g_array_prepend_val(thread->stack, node);
    g_array_set_size(thread->waits, below(edit, 3));
    thread->wait_total = thread->waits->len + below(edit, 2);
    for (guint i = 0; i < thread->waits->len; i++) {
        struct wait *wait = &g_array_index(thread->waits, struct wait, i);
        wait->operation = below(edit, WIRE_OPERATION_COUNT);
        wait->peer = (int32_t)below(edit, 5) + WIRE_NONE;
        wait->tag = (int32_t)below(edit, 5) + WIRE_NONE;
        wait->comm_id = any_bits(edit);
        wait->collective = any_bits(edit);
        wait->comm_name = below(edit, 2) ? any_text(edit) : NULL;
        wait->comm_members = below(edit, 2) ? "0-3,8" : NULL;
        wait->count = below(edit, 3);
        wait->posted_by = wait->count == 1 ? "MPI_Ibcast" : NULL;
        thread->last_wait =
            (struct last_wait){below(edit, thread->nodes->len), below(edit, 3), *wait};
    }
}

static void change_counter(struct edit *edit)
{
    const struct metric *metric = any_metric(edit);
    struct counter *counter =
        process_counter(edit->process, metric, below(edit, WIRE_COUNTER_KIND_COUNT));
    counter->value = any_real(edit);
    counter->samples = any_bits(edit);
    counter->sum = any_real(edit);
    counter->min = any_real(edit);
    counter->max = any_real(edit);
    counter->counted_ns = below(edit, 1000);
    counter->scope = below(edit, WIRE_SCOPE_COUNT);
    counter->is_on = below(edit, 2);
    counter->is_estimated = below(edit, 2);
    counter->is_partial = below(edit, 2);
    counter->trouble = below(edit, 2) ? any_text(edit) : NULL;
}

static void add_notes(struct edit *edit)
{
    struct metadatum metadatum = {any_text(edit), NULL};
    metadatum.value = any_text(edit);
    struct warning warning = {metadatum.value, metadatum.key, any_bits(edit)};
    g_array_append_val(below(edit, 2) ? edit->process->metadata : edit->job->settings, metadatum);
    g_array_append_val(edit->process->warnings, warning);
    job_warn(edit->job, any_text(edit));
    struct host *host = job_edit_host(edit->job, any_text(edit));
    host->via = below(edit, 2) ? any_text(edit) : NULL;
    host->lost_ns = below(edit, 3);
    host->clock = (struct host_clock){below(edit, 3), (int64_t)any_bits(edit), below(edit, 1000),
                                      below(edit, 200) / 1e6, below(edit, 2)};
    edit->job->state = below(edit, JOB_IMPORTED + 1);
}

/* Some slices have no length. */
static void change_line(struct edit *edit)
{
    const GPtrArray *regions = edit->job->lists.regions;
    const struct listing like = {.region = regions->pdata[below(edit, regions->len)],
                                 .file = "a.py",
                                 .first_line = 7,
                                 .line_count = 3,
                                 .text = below(edit, 2) ? any_text(edit) : NULL};
    const uint32_t listing = definitions_listing(edit->job->definitions, &like)->id;
    const uint32_t line = below(edit, 4) ? like.first_line + below(edit, like.line_count) : 0;
    struct line_total *total = process_line(edit->process, listing, line);
    total->hits = below(edit, 1000);
    total->ticks = below(edit, 1000);
    total->mpi_ticks = total->ticks / 2;
    total->revision = edit->process->revision;
}

static void add_slices(struct edit *edit)
{
    for (uint32_t slices = below(edit, 8); slices > 0; slices--) {
        g_autoptr(GArray) changes = changes_create();
        for (uint32_t index = below(edit, 3); index > 0; index--) {
            struct change change = {CHANGE_NODE, 0, index, 0, 1, below(edit, 1000), 0};
            g_array_append_val(changes, change);
        }
        edit->process->latest_ns += below(edit, 3) * 100000000LL;
        history_append(edit->job, edit->process, changes);
    }
}

static void change_process(struct edit *edit)
{
    struct process *process = edit->process;
    process->parent_id = any_bits(edit);
    process->host = any_text(edit);
    process->cpu = any_text(edit);
    process->scheduler_ids = process->binding;
    process->binding = below(edit, 2) ? any_text(edit) : NULL;
    process->modules = definitions_passage(edit->job->definitions, any_text(edit));
    process->environment = below(edit, 2) ? process->modules : NULL;
    process->pid = (pid_t)below(edit, 1 << 22);
    process->birth = any_bits(edit);
    process->command = any_text(edit);
    process->step = any_text(edit);
    process->rank = below(edit, 2) ? NO_RANK : (int32_t)below(edit, 3);
    process->size = (int32_t)below(edit, 5);
    process->uses_mpi = below(edit, 4) == 0;
    process->is_thread_multiple = below(edit, 2);
    process->has_bystanders = below(edit, 2);
    process->is_parked = !process->has_bystanders;
    process->halt = below(edit, HALT_COUNT);
    process->clock = any_text(edit);
    process->seconds_per_tick = g_rand_double_range(edit->random, 1e-10, 1e-9);
    process->slice_ns = below(edit, 1000000000);
    process->ending = below(edit, WIRE_ENDING_COUNT);
    process->status = (int)below(edit, 300) - 20;
    process->sequence = any_bits(edit);
    process->dropped_events = below(edit, 4) ? 0 : any_bits(edit) >> 8;
}

static void add_process(struct edit *edit)
{
    edit->process = process_create(any_bits(edit));
    job_add_process(edit->job, edit->process);
    edit->process->is_runner = below(edit, 5) == 0;
    edit->process->start_ns = edit->process->latest_ns = edit->job->start_ns + below(edit, 1000);
    change_process(edit);
}

struct job *random_job_create(GRand *random)
{
    struct edit edit = {.random = random, .job = job_create()};
    struct job *job = edit.job;
    job->id = "42";
    job->token = "token";
    job->uid = (uid_t)any_bits(&edit);
    job->host = any_text(&edit);
    job->command = any_text(&edit);
    job->directory = any_text(&edit);
    job->start_ns = (int64_t)(any_bits(&edit) >> 3);
    return job;
}

void random_job_grow(struct job *job, GRand *random, int edits)
{
    static void (*const kinds[])(struct edit *) = {
        add_node,     add_node,    add_node,       change_node,  change_node,
        change_value, change_pair, change_spot,    change_stack, change_counter,
        add_notes,    add_slices,  change_process, change_line,
    };
    for (; edits > 0; edits--) {
        struct edit edit = {.random = random, .job = job};
        if (below(&edit, 1 + 10 * job->processes->len * job->processes->len) == 0) {
            add_process(&edit);
            continue;
        }
        edit.process = job_edit_process(job, below(&edit, job->processes->len));
        if (edit.process->is_runner)
            continue;
        GPtrArray *threads = edit.process->threads;
        if (below(&edit, 1 + 20 * threads->len) == 0)
            add_thread(&edit);
        edit.thread = threads->pdata[below(&edit, threads->len)];
        kinds[below(&edit, G_N_ELEMENTS(kinds))](&edit);
    }
}
