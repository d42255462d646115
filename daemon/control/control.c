#include "daemon/control/control.h"

#include <event2/listener.h>
#include <unistd.h>

#include "daemon/base/runtime.h"
#include "daemon/control/control_connection.h"
#include "daemon/jobs/quotas.h"
#include "schema/control.h"

#define CONNECTIONS_PER_USER_MAX 2048 /* where there are no quotas */
#define UNANSWERED_PER_USER_MAX 32    /* where there are; further requests wait */

/* A refusal is sent at once, since a connection that waited for its turn would keep its descriptor
 * meanwhile. */
static bool admit(const struct control *control, int fd, uid_t uid)
{
    struct error err;
    const struct account *account = quotas_account(control->daemon, uid);
    const unsigned limit = account ? account->limits->connections : CONNECTIONS_PER_USER_MAX;
    if (control_connections_of(control, uid) < limit)
        return true;
    error_set(&err, ERROR_LIMIT, "the number of a user's connections is limited to %u%s", limit,
              account ? " (quota-connections)" : "");
    g_autoptr(GBytes) reply = reply_encode(NULL, NULL, &err);
    send(fd, g_bytes_get_data(reply, NULL), g_bytes_get_size(reply), MSG_NOSIGNAL);
    return false;
}

static void on_connection(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t fd,
                          struct sockaddr *address G_GNUC_UNUSED, int size G_GNUC_UNUSED,
                          void *data)
{
    struct control *control = data;
    struct ucred peer;
    socklen_t peer_size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_size) == 0 &&
        admit(control, fd, peer.uid))
        control_connection_open(control, fd, &peer);
    else
        close(fd);
    control->daemon->check_idle(control->daemon);
}

struct control *control_create(struct daemon *daemon, request_handler dispatch, struct error *err)
{
    int fd = runtime_listen(daemon->runtime, CONTROL_SOCKET, err);
    if (fd < 0)
        return NULL;
    struct control *control = g_new(struct control, 1);
    *control = (struct control){
        .daemon = daemon,
        .dispatch = dispatch,
        .connections = g_hash_table_new_full(NULL, NULL, control_connection_destroy, NULL),
        .count_by_uid = g_hash_table_new(NULL, NULL),
        .turns = turns_create(daemon->base, daemon->is_system ? UNANSWERED_PER_USER_MAX : UINT_MAX,
                              control_connection_take_turn),
    };
    control->listener = evconnlistener_new(daemon->base, on_connection, control,
                                           LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    return control;
}

void control_stop(struct control *control)
{
    g_clear_pointer(&control->listener, evconnlistener_free);
}

void control_destroy(struct control *control)
{
    if (!control)
        return;
    control_stop(control);
    g_hash_table_unref(control->connections);
    g_hash_table_unref(control->count_by_uid);
    turns_destroy(control->turns);
    g_free(control);
}

unsigned control_connections(const struct control *control)
{
    return g_hash_table_size(control->connections);
}

unsigned control_unanswered(const struct control *control)
{
    return control ? control->unanswered : 0;
}
