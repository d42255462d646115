#include "daemon/control/access.h"

#include <errno.h>
#include <sys/socket.h>

GArray *access_groups_of_peer(int fd)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(gid_t));
    socklen_t size = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) != 0 && errno == ERANGE) {
        g_array_set_size(groups, size / sizeof(gid_t));
        if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups->data, &size) != 0)
            g_array_set_size(groups, 0);
    }
    struct ucred peer;
    size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
        g_array_append_val(groups, peer.gid);
    return groups;
}

bool access_is_operator(const struct config *config, uid_t uid, const GArray *groups)
{
    for (guint i = 0; config->operators && i < groups->len; i++)
        if (g_array_index(groups, gid_t, i) == config_gid(config->operators))
            return true;
    return uid == 0;
}

bool access_needs_operator(const struct request *request, struct error *err)
{
    return request->is_operator ||
           error_set(err, ERROR_INVALID,
                     "only an operator may see another user's jobs (`operators` in perfd.conf)");
}

bool access_settle_owner(struct request *request, enum access access, struct error *err)
{
    const json_t *named = json_object_get(request->body, "owner");
    const json_int_t owner = json_is_integer(named) ? json_integer_value(named) : -1;
    if (!named || owner == request->uid)
        return true;
    if (owner < 0 || owner >= UINT32_MAX)
        return error_set(err, ERROR_INVALID, "\"owner\" must be a uid");
    if (!access_needs_operator(request, err))
        return false;
    if (access != ACCESS_ANY_JOB)
        return error_set(err, ERROR_INVALID,
                         "an operator may look at another user's job, but not change it");
    request->uid = (uid_t)owner;
    return true;
}
