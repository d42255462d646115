/* Sending and receiving one part of a ZeroMQ message without waiting. A signal can interrupt even
 * such a call, and a socket that is left in the middle of a message would send the rest of the next
 * to the wrong peer. Each returns what libzmq's does. */
#ifndef PERFD_DAEMON_BASE_ZMQ_PARTS_H
#define PERFD_DAEMON_BASE_ZMQ_PARTS_H

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>
#include <zmq.h>

static inline int part_receive(void *socket, void *bytes, size_t room)
{
    return (int)TEMP_FAILURE_RETRY(zmq_recv(socket, bytes, room, ZMQ_DONTWAIT));
}

static inline int part_receive_message(void *socket, zmq_msg_t *message)
{
    return (int)TEMP_FAILURE_RETRY(zmq_msg_recv(message, socket, ZMQ_DONTWAIT));
}

static inline int part_send(void *socket, const void *bytes, size_t size, bool has_more)
{
    const int flags = ZMQ_DONTWAIT | (has_more ? ZMQ_SNDMORE : 0);
    return (int)TEMP_FAILURE_RETRY(zmq_send(socket, bytes, size, flags));
}

/* As the last part. */
static inline int part_send_message(void *socket, zmq_msg_t *message)
{
    return (int)TEMP_FAILURE_RETRY(zmq_msg_send(message, socket, ZMQ_DONTWAIT));
}

/* `context` may be NULL. */
static inline void parts_end_context(void *context)
{
    if (context)
        TEMP_FAILURE_RETRY(zmq_ctx_term(context));
}

#endif
