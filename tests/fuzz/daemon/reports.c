/* Clients' reports: checked and applied as daemon/jobs/intake.c does, in any order, and then
 * analysed.
 */
#include "daemon/reports/apply.h"
#include "lib/model/history.h"
#include "tests/fuzz/aftermath.h"
#include "tests/fuzz/daemon/targets.h"

#define PROCESSES 4

static uint32_t index_of(const struct job *job, uint64_t id)
{
    uint32_t index = 0;
    while (index < job->processes->len &&
           ((struct process *)job->processes->pdata[index])->id != id)
        index++;
    return index;
}

static void add_process(struct job *job, const struct message *message)
{
    struct process *process = process_create(message->header.process_id);
    process->start_ns = process->latest_ns = (int64_t)message->process.start_ns;
    process->slice_ns = (int64_t)message->process.slice_ns;
    job->start_ns = job->processes->len ? MIN(job->start_ns, process->start_ns) : process->start_ns;
    job_add_process(job, process);
}

/* The quick way through the usual records must read them as the general one does. */
static void compare_with_general_way(const struct message *message)
{
    struct wire_reader body = message->body;
    for (uint32_t i = 0; i < message->decoded_count; i++) {
        struct record record;
        memcpy(&record, &message->decoded[i], sizeof record);
        fuzz_require(message_next(&body, &record, NULL) &&
                         memcmp((const uint8_t *)&record, (const uint8_t *)&message->decoded[i],
                                sizeof record) == 0,
                     "decoding a record in two ways", NULL);
    }
}

static bool take(struct job *job, GArray **names, GBytes *bytes)
{
    static struct message message;
    struct error err;
    if (!message_open(&message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &err))
        return false;
    message_decode_ahead(&message);
    compare_with_general_way(&message);
    const uint32_t index = index_of(job, message.header.process_id);
    const struct process *known = index < job->processes->len ? job->processes->pdata[index] : NULL;
    const bool is_full = message.header.flags & WIRE_FULL;
    if (index == PROCESSES || (!known && !is_full) ||
        !message_check(&message, known, is_full ? 0 : names[index]->len, &err))
        return false;
    if (!known)
        add_process(job, &message);
    g_autoptr(GArray) changes = changes_create();
    message_apply(&message, job, index, names[index], changes);
    history_append(job, job_edit_process(job, index), changes);
    return true;
}

bool fuzz_reports(struct input input)
{
    const size_t choice = input.size;
    struct job *job = job_create();
    GArray *names[PROCESSES];
    bool are_taken = true;
    for (int i = 0; i < PROCESSES; i++)
        names[i] = wire_names_create();
    for (GBytes *message; (message = fuzz_next(&input)); g_bytes_unref(message))
        are_taken &= take(job, names, message);
    if (job->processes->len)
        aftermath(job, choice);
    for (int i = 0; i < PROCESSES; i++)
        g_array_unref(names[i]);
    job_destroy(job);
    return are_taken;
}
