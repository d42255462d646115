/* A program with an allocator of its own, which has hooks and holds a lock that is not recursive.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALLED __attribute__((noinline))
#define HEADER 16

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(HEADER) char heap[64 << 20];
static size_t used;
static void *volatile sink;

CALLED static void *carve(size_t size)
{
    char *block = heap + used + HEADER;
    used += HEADER + (size + HEADER - 1) / HEADER * HEADER;
    memcpy(block - HEADER, &size, sizeof size);
    return block;
}

CALLED void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    void *block = carve(size);
    pthread_mutex_unlock(&lock);
    return block;
}

CALLED void *calloc(size_t count, size_t size)
{
    pthread_mutex_lock(&lock);
    void *block = carve(count * size);
    pthread_mutex_unlock(&lock);
    return block;
}

CALLED void *realloc(void *old, size_t size)
{
    size_t old_size = 0;
    void *block = malloc(size);
    if (old) {
        memcpy(&old_size, (char *)old - HEADER, sizeof old_size);
        memcpy(block, old, old_size < size ? old_size : size);
    }
    return block;
}

CALLED void free(void *block)
{
    sink = block;
}

CALLED size_t strlen(const char *text)
{
    const volatile char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

CALLED static void *work(void *text)
{
    for (int i = 0; i < 100; i++)
        free(sink = malloc(strlen(text)));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, argv[argc - 1]);
    pthread_join(thread, NULL);
    work(argv[argc - 1]);
    return 0;
}
