#include "cli/launchers/ticket.h"

#include <unistd.h>

#include "cli/base/fields.h"

static char *path_of(const char *runtime_dir, const char *token)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    return g_strdup_printf("%s/ticket-%.16s", runtime_dir, digest);
}

static char *read_kept(const struct connection *connection, const char *token)
{
    char *ticket = NULL;
    g_autofree char *path = path_of(connection_runtime_dir(connection), token);
    g_file_get_contents(path, &ticket, NULL, NULL);
    return ticket;
}

char *ticket_obtain(struct connection *connection, const char *id, const char *token,
                    const char *address, struct error *err)
{
    g_autofree char *kept = read_kept(connection, token);
    json_auto_t *request = json_pack("{ss ss* ss*}", "job", id, "ticket", kept, "address", address);
    json_auto_t *result = connection_request(connection, "job.listen", request, NULL, err);
    if (!result)
        return NULL;
    const char *ticket = text_or(result, "ticket", "");
    g_autofree char *path = path_of(connection_runtime_dir(connection), token);
    if (!kept) /* on a full disk the job can do without, until its daemon dies */
        g_file_set_contents_full(path, ticket, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    return g_strdup(ticket);
}

void ticket_restore(struct connection *connection, const char *id, const char *token)
{
    g_autofree char *kept = read_kept(connection, token);
    if (kept)
        g_free(ticket_obtain(connection, id, token, NULL, &(struct error){0}));
}

void ticket_discard(const char *runtime_dir, const char *token)
{
    g_autofree char *path = path_of(runtime_dir, token);
    unlink(path);
}

bool status_is_linked(const json_t *status)
{
    return json_is_object(json_object_get(status, "parent")) ||
           json_is_object(json_object_get(status, "listen"));
}
