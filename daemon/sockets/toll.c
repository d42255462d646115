/* libzmq bounds each frame, but neither the frames of a message nor the sum over connections, and
 * it does not tell when one ends. So the daemon defines recv and close, and in libzmq's thread
 * follows the heads of the frames as they pass. */
#include "daemon/sockets/toll.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/sockets/gathering.h"

#define GREETING_SIZE 64
#define GREETING_MAJOR_AT 10
#define FRAME_MORE 1
#define FRAME_LONG 2
#define FRAME_COMMAND 4

struct handover {
    struct toll *toll;
    intptr_t fd;
};

struct meter {
    struct toll *toll;
    unsigned greeted; /* bytes of the greeting so far */
    unsigned head_bytes;
    uint8_t flags;
    uint64_t size;
    uint64_t left; /* of the body */
};

static _Thread_local GHashTable *meters; /* by descriptor; NULL while there is none */

bool toll_hand_over(struct toll *toll, int door_fd, int fd)
{
    const struct handover handover = {toll, fd};
    if (atomic_fetch_add(&toll->connections, 1) >= toll->account->limits->connections)
        toll->account->turned_away++;
    else if (write(door_fd, &handover, sizeof handover) == sizeof handover)
        return true;
    toll->connections--;
    return false;
}

int toll_take_over(int door_fd)
{
    struct handover handover;
    if (read(door_fd, &handover, sizeof handover) != sizeof handover)
        return -1;
    if (!meters)
        meters = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct meter *meter = g_new0(struct meter, 1);
    meter->toll = handover.toll;
    g_hash_table_insert(meters, GINT_TO_POINTER(handover.fd), meter);
    return (int)handover.fd;
}

/* The older versions of ZMTP have other frames. */
static bool greet(struct meter *meter, uint8_t byte)
{
    const unsigned at = meter->greeted++;
    return at == 0                       ? byte == 0xff
           : at == GREETING_MAJOR_AT - 1 ? byte & 1
                                         : at != GREETING_MAJOR_AT || byte >= 3;
}

static bool begin_body(struct meter *meter)
{
    struct toll *toll = meter->toll;
    const int64_t room =
        toll->account->limits->bytes - toll->arriving_bytes - MAX(toll->waiting_bytes, 0);
    if (meter->size > (uint64_t)MAX(room, 0)) {
        toll->account->cut_off++;
        return false;
    }
    toll->arriving_bytes += (int64_t)meter->size;
    meter->left = meter->size;
    meter->head_bytes = 0;
    return true;
}

static bool read_head(struct meter *meter, uint8_t byte)
{
    if (meter->head_bytes++ == 0) {
        meter->flags = byte;
        meter->size = 0;
        return !(byte & FRAME_MORE);
    }
    meter->size = meter->size << 8 | byte;
    return (meter->flags & FRAME_LONG && meter->head_bytes <= sizeof meter->size) ||
           begin_body(meter);
}

static size_t pass_body(struct meter *meter, size_t available)
{
    const size_t passed = (size_t)MIN(meter->left, available);
    meter->left -= passed;
    if (meter->left == 0) {
        meter->toll->arriving_bytes -= (int64_t)meter->size;
        meter->toll->waiting_bytes += meter->flags & FRAME_COMMAND ? 0 : (int64_t)meter->size;
    }
    return passed;
}

/* False if the connection must end. */
static bool follow(struct meter *meter, const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        if (meter->left)
            at += pass_body(meter, (size_t)(end - at));
        else if (!(meter->greeted < GREETING_SIZE ? greet : read_head)(meter, *at++))
            return false;
    }
    return true;
}

static struct meter *meter_of(int fd)
{
    return meters ? g_hash_table_lookup(meters, GINT_TO_POINTER(fd)) : NULL;
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    gathering_pause();
    const ssize_t size = recvfrom(fd, buf, n, flags, NULL, NULL);
    struct meter *meter = size > 0 ? meter_of(fd) : NULL;
    if (!meter || follow(meter, buf, (const uint8_t *)buf + size))
        return size;
    errno = ECONNRESET;
    return -1;
}

int close(int fd)
{
    const struct meter *meter = meter_of(fd);
    if (meter) {
        meter->toll->arriving_bytes -= meter->left ? (int64_t)meter->size : 0;
        meter->toll->connections--;
        g_hash_table_remove(meters, GINT_TO_POINTER(fd));
        if (g_hash_table_size(meters) == 0)
            g_clear_pointer(&meters, g_hash_table_unref);
    }
    return (int)syscall(SYS_close, fd);
}
