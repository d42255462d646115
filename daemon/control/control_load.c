#include "daemon/control/control_load.h"

#include <event2/buffer.h>

#define SMALL_BYTES 4096
#define PARSED_PER_BYTE 32

static void count(struct evbuffer *buffer G_GNUC_UNUSED, const struct evbuffer_cb_info *info,
                  void *account)
{
    ((struct account *)account)->control_bytes += (int64_t)info->n_added - (int64_t)info->n_deleted;
}

void control_load_begin(struct control_load *load, struct bufferevent *stream)
{
    if (!load->account)
        return;
    evbuffer_add_cb(bufferevent_get_input(stream), count, load->account);
    evbuffer_add_cb(bufferevent_get_output(stream), count, load->account);
}

static void forget(struct account *account, struct evbuffer *buffer)
{
    evbuffer_remove_cb(buffer, count, account);
    account->control_bytes -= (int64_t)evbuffer_get_length(buffer);
}

void control_load_end(struct control_load *load, struct bufferevent *stream)
{
    if (!load->account)
        return;
    control_load_end_request(load);
    forget(load->account, bufferevent_get_input(stream));
    forget(load->account, bufferevent_get_output(stream));
}

void control_load_add_request(struct control_load *load, size_t size, bool is_json)
{
    if (!load->account)
        return;
    const size_t bytes = is_json ? size * PARSED_PER_BYTE : size;
    load->request_bytes += bytes;
    load->account->control_bytes += (int64_t)bytes;
    load->account->unweighed_bytes += size; /* a job may keep its text */
}

void control_load_end_request(struct control_load *load)
{
    if (load->account)
        load->account->control_bytes -= (int64_t)load->request_bytes;
    load->request_bytes = 0;
}

bool control_load_allows(const struct control_load *load, size_t size)
{
    const struct account *account = load->account;
    return !account || size <= SMALL_BYTES || account->control_bytes <= account->limits->bytes;
}
