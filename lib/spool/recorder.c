#include "lib/spool/recorder.h"

#define SEGMENTS 8 /* in the time that is kept, or in the size */
#define SEGMENT_MIN_NS 100000000

struct segment {
    struct spool_file file;
    int64_t end_ns; /* its threads' events are no later; 0 for an earlier daemon's */
};

void recorder_clear(struct recorder *recorder)
{
    g_queue_clear_full(&recorder->closed, g_free);
}

/* A piece can have waited in its process, so its age goes by its own ticks. */
static int64_t piece_start_ns(const struct recorder *recorder, const struct spool_message *message)
{
    if (message->ticks <= recorder->first_ticks || message->piece.ticks <= recorder->first_ticks)
        return recorder->first_ns;
    const double share = (double)(message->piece.ticks - recorder->first_ticks) /
                         (double)(message->ticks - recorder->first_ticks);
    return recorder->first_ns +
           (int64_t)(MIN(share, 1) * (double)(message->monotonic_ns - recorder->first_ns));
}

void recorder_follow(struct recorder *recorder, const struct spool_message *message)
{
    if (!recorder->first_ns) {
        recorder->first_ticks = message->ticks;
        recorder->first_ns = recorder->active_ns = message->monotonic_ns;
    }
    if (message->content != CONTENT_PIECE || message->piece.stream == 0)
        return;
    recorder->active_ns = message->monotonic_ns;
    recorder->event_ns = MAX(recorder->event_ns, piece_start_ns(recorder, message));
}

bool recorder_is_still(const struct recorder *recorder, const struct spool_message *message)
{
    return message->keep_ns && recorder->first_ns &&
           message->monotonic_ns - recorder->active_ns > MAX(message->keep_ns, SEGMENT_MIN_NS * 10);
}

bool recorder_wants_segment(const struct recorder *recorder, const struct folder *folder,
                            uint64_t size, const struct spool_message *message)
{
    const int64_t age_ns = message->monotonic_ns - recorder->segment_ns;
    const uint64_t possible = recorder->closed_size + size + folder_room(folder);
    return folder->shortfall ||
           size >= MIN(folder->disk->limits.recorder_bytes, possible) / SEGMENTS ||
           age_ns >= MAX(message->keep_ns / SEGMENTS, SEGMENT_MIN_NS);
}

void recorder_add(struct recorder *recorder, const struct spool_file *segment)
{
    const struct segment closed = {*segment, recorder->active_ns};
    g_queue_push_tail(&recorder->closed, g_memdup2(&closed, sizeof closed));
    recorder->closed_size += segment->size;
}

static bool remove_oldest(struct recorder *recorder, struct folder *folder)
{
    struct segment *oldest = g_queue_peek_head(&recorder->closed);
    if (!oldest || !folder_trim(folder, &oldest->file))
        return false;
    recorder->closed_size -= oldest->file.size;
    g_free(g_queue_pop_head(&recorder->closed));
    return true;
}

void recorder_trim(struct recorder *recorder, struct folder *folder, uint64_t size, int64_t keep_ns)
{
    for (const struct segment *oldest; (oldest = g_queue_peek_head(&recorder->closed));) {
        const int64_t end_ns = oldest->end_ns ? oldest->end_ns : recorder->first_ns;
        const bool is_old = end_ns < recorder->event_ns - keep_ns;
        const bool fits = recorder->closed_size + size <= folder->disk->limits.recorder_bytes;
        if ((!is_old && fits) || !remove_oldest(recorder, folder))
            return;
        folder->state.is_cut_by_size |= !is_old;
    }
}

bool recorder_make_room(struct recorder *recorder, struct folder *folder)
{
    const bool is_made = folder->shortfall && folder->shortfall <= recorder->closed_size &&
                         remove_oldest(recorder, folder);
    folder->state.is_cut_by_disk |= is_made;
    return is_made;
}

bool recorder_trim_below(struct recorder *recorder, struct folder *folder, uint64_t number)
{
    for (struct segment *oldest;
         (oldest = g_queue_peek_head(&recorder->closed)) && oldest->file.number < number;) {
        recorder->closed_size -= oldest->file.size;
        recorder->closed_size += oldest->file.size = spool_file_size(folder->dir, &oldest->file);
        if (!remove_oldest(recorder, folder))
            return false;
    }
    return true;
}
