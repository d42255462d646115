#include "lib/spool/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

void output_close(struct output_pool *pool, struct output *output)
{
    if (!output->is_open)
        return;
    close(output->fd);
    output->is_open = false;
    g_queue_unlink(&pool->open, &output->link);
}

void output_pool_rest(struct output_pool *pool)
{
    for (GList *link = pool->open.head, *next; link; link = next) {
        struct output *output = link->data;
        next = link->next;
        if (!output->is_used)
            output_close(pool, output);
        output->is_used = false;
    }
}

static int use(struct output_pool *pool, const char *dir, struct output *output)
{
    if (output->is_open) {
        g_queue_unlink(&pool->open, &output->link);
    } else {
        if (pool->open.length >= pool->open_max)
            output_close(pool, pool->open.tail->data);
        g_autofree char *path = spool_file_path(dir, &output->file);
        const int making = output->file.size ? 0 : O_CREAT | O_TRUNC;
        output->fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | making, 0600);
        if (output->fd < 0)
            return errno;
    }
    output->is_open = output->is_used = true;
    output->link.data = output;
    g_queue_push_head_link(&pool->open, &output->link);
    return 0;
}

static int write_parts(int fd, struct iovec *parts, int count, uint64_t offset)
{
    while (count > 0) {
        ssize_t written = pwritev(fd, parts, count, (off_t)offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written ? errno : EIO;
        offset += (uint64_t)written;
        for (; count > 0 && (size_t)written >= parts->iov_len; parts++, count--)
            written -= (ssize_t)parts->iov_len;
        if (count > 0)
            *parts =
                (struct iovec){(char *)parts->iov_base + written, parts->iov_len - (size_t)written};
    }
    return 0;
}

static int write_copied(struct output *output, const struct frame *frame)
{
    struct iovec part = frame->body ? (struct iovec){(void *)frame->body, frame->body_size}
                                    : (struct iovec){(void *)frame->records, frame->records_size};
    const int error = write_parts(output->fd, &part, 1, output->file.size);
    output->file.size += error ? 0 : frame->records_size + frame->body_size;
    return error;
}

static int write_frame(struct output *output, uint64_t offset, const struct frame *frame)
{
    struct frame_head head = frame_head_for(frame);
    struct iovec signature = {(char *)SPOOL_SIGNATURE, SPOOL_SIGNATURE_SIZE};
    struct iovec parts[] = {{&head, sizeof head},
                            {(void *)frame->records, frame->records_size},
                            {(void *)frame->body, frame->body_size}};
    if (!offset)
        offset = MAX(output->file.size, SPOOL_SIGNATURE_SIZE);
    int error = output->file.size ? 0 : write_parts(output->fd, &signature, 1, 0);
    if (error || (error = write_parts(output->fd, parts, G_N_ELEMENTS(parts), offset)))
        return error;
    const uint64_t end = offset + sizeof head + frame->records_size + frame->body_size;
    output->file.size = MAX(output->file.size, end);
    return 0;
}

int output_write(struct output_pool *pool, const char *dir, struct output *output, uint64_t offset,
                 const struct frame *frame)
{
    int error = use(pool, dir, output);
    if (error)
        return error;
    error = frame->is_copied ? write_copied(output, frame) : write_frame(output, offset, frame);
    /* If this fails too, the next frame overwrites what there is of this one. */
    if (error && ftruncate(output->fd, (off_t)output->file.size) != 0)
        output_close(pool, output);
    return error;
}
