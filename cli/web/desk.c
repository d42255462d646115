#include "cli/web/desk.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "cli/web/page.h"

#define REUSE_MIN_US 900000
#define REUSE_FACTOR 10
#define KEPT_BYTES_MAX (64 << 20)

struct kept {
    GBytes *answer;
    gint64 until_us;
};

/* All but `pool` belongs to its thread. */
struct desk_lane {
    struct desk *desk;
    GThreadPool *pool;
    struct web_subject subject;
    GHashTable *kept; /* by the question's name and options */
    size_t kept_bytes;
};

struct desk {
    struct desk_lane lanes[WEB_LANES];
    GAsyncQueue *answered;
    int ready_fd;
    struct event *ready;
    unsigned unanswered;
};

struct errand {
    const struct web_question *question;
    json_t *options;
    desk_taker *take;
    void *context;
    GBytes *answer;
};

static void kept_free(void *data)
{
    struct kept *kept = data;
    g_bytes_unref(kept->answer);
    g_free(kept);
}

static void forget(struct desk_lane *lane)
{
    g_hash_table_remove_all(lane->kept);
    lane->kept_bytes = 0;
}

static void keep(struct desk_lane *lane, const char *key, struct kept kept)
{
    if (lane->kept_bytes > KEPT_BYTES_MAX)
        forget(lane);
    lane->kept_bytes += g_bytes_get_size(kept.answer) + strlen(key);
    g_hash_table_insert(lane->kept, g_strdup(key), g_memdup2(&kept, sizeof kept));
}

static GBytes *answer_anew(struct desk_lane *lane, const struct errand *errand, const char *key)
{
    const gint64 start_us = g_get_monotonic_time();
    json_auto_t *reply = web_question_ask(errand->question, &lane->subject, errand->options);
    const gint64 now_us = g_get_monotonic_time();
    const gint64 reuse_us = MAX(REUSE_FACTOR * (now_us - start_us), REUSE_MIN_US);
    json_object_set_new(reply, "fresh_ms", json_integer(reuse_us / 1000));
    GBytes *answer = g_string_free_to_bytes(page_json(reply));
    if (errand->question->is_order)
        forget(lane);
    else if (json_object_get(json_object_get(reply, "result"), "job"))
        keep(lane, key, (struct kept){g_bytes_ref(answer), now_us + reuse_us});
    return answer;
}

static void work(void *data, void *context)
{
    struct errand *errand = data;
    struct desk_lane *lane = context;
    g_autoptr(GString) key = page_json(errand->options);
    g_string_append(key, errand->question->name);
    const struct kept *kept = g_hash_table_lookup(lane->kept, key->str);
    errand->answer = kept && g_get_monotonic_time() < kept->until_us
                         ? g_bytes_ref(kept->answer)
                         : answer_anew(lane, errand, key->str);
    g_async_queue_push(lane->desk->answered, errand);
    eventfd_write(lane->desk->ready_fd, 1);
}

static void hand_over(evutil_socket_t fd, short events G_GNUC_UNUSED, void *context)
{
    struct desk *desk = context;
    eventfd_read(fd, &(eventfd_t){0});
    for (struct errand *errand; (errand = g_async_queue_try_pop(desk->answered));) {
        desk->unanswered--;
        errand->take(errand->context, errand->answer);
        g_bytes_unref(errand->answer);
        json_decref(errand->options);
        g_free(errand);
    }
}

struct desk *desk_create(struct event_base *base, struct web_subject *subject, struct error *err)
{
    const int ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (ready_fd < 0) {
        error_set(err, ERROR_FAILED, "cannot make an event descriptor: %s", g_strerror(errno));
        web_subject_clear(subject);
        return NULL;
    }
    struct desk *desk = g_new(struct desk, 1);
    *desk = (struct desk){.answered = g_async_queue_new(), .ready_fd = ready_fd};
    desk->ready = event_new(base, ready_fd, EV_READ | EV_PERSIST, hand_over, desk);
    event_add(desk->ready, NULL);
    for (int i = 0; i < WEB_LANES; i++)
        desk->lanes[i] = (struct desk_lane){
            .desk = desk,
            .pool = g_thread_pool_new(work, &desk->lanes[i], 1, TRUE, NULL),
            .subject = i == LANE_JOB ? *subject : web_subject_copy(subject),
            .kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_free),
        };
    return desk;
}

void desk_ask(struct desk *desk, const struct web_question *question, json_t *options,
              desk_taker *take, void *context)
{
    const struct errand errand = {question, options, take, context, NULL};
    desk->unanswered++;
    g_thread_pool_push(desk->lanes[question->lane].pool, g_memdup2(&errand, sizeof errand), NULL);
}

bool desk_is_busy(const struct desk *desk)
{
    return desk->unanswered > 0;
}

void desk_destroy(struct desk *desk)
{
    for (int i = 0; i < WEB_LANES; i++) {
        g_thread_pool_free(desk->lanes[i].pool, FALSE, TRUE);
        web_subject_clear(&desk->lanes[i].subject);
        g_hash_table_unref(desk->lanes[i].kept);
    }
    event_free(desk->ready);
    close(desk->ready_fd);
    g_async_queue_unref(desk->answered);
    g_free(desk);
}
