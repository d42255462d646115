/* Replies as the control protocol spells them. */
#include "daemon/control/control.h"

#include "lib/base/text.h"

GBytes *reply_encode(json_t *result, GBytes *payload, const struct error *err)
{
    json_auto_t *reply = result
                             ? json_pack("{so}", "result", result)
                             : json_pack("{s{ss so}}", "error", "code", error_code_name(err->code),
                                         "message", text_json(err->message));
    size_t payload_size = payload ? g_bytes_get_size(payload) : 0;
    if (payload)
        json_object_set_new(reply, "payload_bytes", json_integer((json_int_t)payload_size));
    char *line = json_dumps(reply, JSON_COMPACT);
    size_t length = strlen(line);
    line = g_realloc(line, length + 1 + payload_size);
    line[length] = '\n';
    if (payload_size)
        memcpy(line + length + 1, g_bytes_get_data(payload, NULL), payload_size);
    return g_bytes_new_take(line, length + 1 + payload_size);
}

void request_succeed(struct request *request, json_t *result)
{
    static const struct error if_null = {.code = ERROR_FAILED,
                                         .message = "the answer could not be encoded"};
    request_answer(request, reply_encode(result, NULL, &if_null));
}

void request_fail(struct request *request, const struct error *err)
{
    request_answer(request, reply_encode(NULL, NULL, err));
}
