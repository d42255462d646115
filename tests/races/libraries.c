/* GLib locks and counts with bare futexes and atomics, which ThreadSanitizer cannot see.
 * scripts/races links each of these in front of its namesake, to say what it orders. */
#include <glib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void acquire(void *at) __asm__("__tsan_acquire");
void release(void *at) __asm__("__tsan_release");

#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

/* Whoever lets go last frees it, after all that the others did with it. */
#define WRAP_UNREF(name, type)                                                                     \
    WRAP(void, name, __typeof__(type) *counted)                                                    \
    {                                                                                              \
        meet(counted);                                                                             \
        real_##name(counted);                                                                      \
    }

static void meet(void *at)
{
    if (!at)
        return;
    release(at);
    acquire(at);
}

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    real_g_mutex_lock(mutex);
    acquire(mutex);
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    release(mutex);
    real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *condition, GMutex *mutex)
{
    release(mutex);
    real_g_cond_wait(condition, mutex);
    acquire(mutex);
}

WRAP(void, g_async_queue_push, GAsyncQueue *queue, void *item)
{
    g_async_queue_lock(queue);
    acquire(queue);
    g_async_queue_push_unlocked(queue, item);
    release(queue);
    g_async_queue_unlock(queue);
}

WRAP(void *, g_async_queue_try_pop, GAsyncQueue *queue)
{
    g_async_queue_lock(queue);
    acquire(queue);
    void *item = g_async_queue_try_pop_unlocked(queue);
    release(queue);
    g_async_queue_unlock(queue);
    return item;
}

WRAP(gboolean, g_atomic_ref_count_dec, gatomicrefcount *count)
{
    release(count);
    const gboolean is_last = real_g_atomic_ref_count_dec(count);
    acquire(count);
    return is_last;
}

WRAP(gboolean, g_atomic_ref_count_compare, gatomicrefcount *count, int value)
{
    const gboolean is_equal = real_g_atomic_ref_count_compare(count, value);
    acquire(count);
    return is_equal;
}

WRAP(void, g_atomic_rc_box_release_full, void *box, GDestroyNotify clear)
{
    meet(box);
    real_g_atomic_rc_box_release_full(box, clear);
}

/* Only libzmq's thread calls this, through the daemon's own recv, and so past the suppression. */
WRAP(ssize_t, recvfrom, int fd, void *buffer, size_t size, int flags, void *from, void *from_size)
{
    return syscall(SYS_recvfrom, fd, buffer, size, flags, from, from_size);
}

int sanitizers_close(int fd) __asm__("__interceptor_close");
void ignore_begin(const char *file, int line) __asm__("AnnotateIgnoreWritesBegin");
void ignore_end(const char *file, int line) __asm__("AnnotateIgnoreWritesEnd");

static long close_and_forget(int fd)
{
    ignore_begin(__FILE__, __LINE__);
    const int result = sanitizers_close(fd);
    ignore_end(__FILE__, __LINE__);
    return result;
}

/* The daemon's close and the filters' memory are bare system calls. A descriptor or an address that
 * is used again would be taken for the old one. */
WRAP(long, syscall, long number, void *first, long b, long c, long d, long e, long f)
{
    if (number == SYS_mmap)
        return (long)mmap(first, (size_t)b, (int)c, (int)d, (int)e, f);
    if (number == SYS_munmap)
        return munmap(first, (size_t)b);
    return number == SYS_close ? close_and_forget((int)(long)first)
                               : real_syscall(number, first, b, c, d, e, f);
}

WRAP_UNREF(g_array_unref, GArray)
WRAP_UNREF(g_bytes_unref, GBytes)
WRAP_UNREF(g_hash_table_unref, GHashTable)
WRAP_UNREF(g_ptr_array_unref, GPtrArray)
