#include "cli/nodes/handover.h"

#include "cli/base/fields.h"

#define POLL_US 10000
#define ASK_TIMEOUT_MS 5000
#define SURVIVORS_S 1
#define UNREACHED_S 2 /* the job's end waits for this, and a closed port will hardly open now */
#define CUT_OFF_S 20
#define CANCELLED_S 4
#define SENDING_S 300

/* `apart_s` is how long the parent has been out of reach. */
static bool is_worth_waiting(const json_t *status, double waited_s, double apart_s,
                             double cut_off_s)
{
    const json_t *parent = json_object_get(status, "parent");
    if (number_at(status, "processes") > 0 && waited_s < SURVIVORS_S)
        return true;
    return flag_at(parent, "unsent") && waited_s < SENDING_S &&
           apart_s < (flag_at(parent, "was_connected") ? cut_off_s : UNREACHED_S);
}

json_t *handover_await(struct connection *connection, bool is_cancelled)
{
    g_autoptr(GTimer) waited = g_timer_new(), apart = g_timer_new();
    connection_set_timeout(connection, ASK_TIMEOUT_MS);
    for (;; g_usleep(POLL_US)) {
        json_t *status =
            connection_request(connection, "daemon.status", NULL, NULL, &(struct error){0});
        if (flag_at(json_object_get(status, "parent"), "connected"))
            g_timer_start(apart);
        if (!is_worth_waiting(status, g_timer_elapsed(waited, NULL), g_timer_elapsed(apart, NULL),
                              is_cancelled ? CANCELLED_S : CUT_OFF_S))
            return status;
        json_decref(status);
    }
}
