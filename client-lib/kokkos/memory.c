/* The bytes in use in each memory space. Every change is a sample, so the largest is the true
 * high-water mark. Each block's size is remembered: Kokkos also frees blocks that are older than
 * its tools, and gives some a different size when it frees them. */
#include "client-lib/common/hash.h"
#include "client-lib/kokkos/labels.h"
#include "client-lib/kokkos/lock.h"
#include "client-lib/kokkos/tools.h"
#include "schema/kokkos.h"

#define SPACES_MAX 64
#define BUCKET_BITS 14

struct account {
    uint64_t bytes;
    uint64_t forgotten; /* blocks in use that there was no memory to remember */
    char in_use[sizeof KOKKOS_BYTES_IN_USE + SPACE_NAME_MAX];
    char allocated[sizeof KOKKOS_BYTES_ALLOCATED + SPACE_NAME_MAX];
};

struct block {
    struct block *next;
    const struct account *account;
    const void *data;
    uint64_t bytes;
};

/* Under the lock. */
static struct account accounts[SPACES_MAX];
static size_t account_count;
static struct block *buckets[1 << BUCKET_BITS];
static struct block *first_free;

static struct account *account_of(const struct space *space)
{
    for (struct account *account = accounts; account < accounts + account_count; account++)
        if (strncmp(account->in_use + strlen(KOKKOS_BYTES_IN_USE), space->name, SPACE_NAME_MAX) ==
            0)
            return account;
    if (account_count == SPACES_MAX) {
        perfd_warn("kokkos-spaces", "only the first %d Kokkos memory spaces were recorded",
                   SPACES_MAX);
        return NULL;
    }
    struct account *account = &accounts[account_count++];
    label_append_space(stpcpy(account->in_use, KOKKOS_BYTES_IN_USE), space);
    label_append_space(stpcpy(account->allocated, KOKKOS_BYTES_ALLOCATED), space);
    return account;
}

static struct block **bucket_of(const void *data)
{
    return &buckets[hash_word(HASH_START, (uintptr_t)data) >> (64 - BUCKET_BITS)];
}

static void remember(struct account *account, const void *data, uint64_t bytes)
{
    struct block *block = first_free ? first_free : perfd_allocate_if_spare(sizeof *block);
    if (!block) {
        account->forgotten++;
        return;
    }
    first_free = block->next;
    *block = (struct block){*bucket_of(data), account, data, bytes};
    *bucket_of(data) = block;
}

/* How many of the account's bytes the block was. */
static uint64_t forget(struct account *account, const void *data, uint64_t stated_bytes)
{
    for (struct block **link = bucket_of(data), *block; (block = *link); link = &block->next) {
        if (block->data == data && block->account == account) {
            *link = block->next;
            block->next = first_free;
            first_free = block;
            return block->bytes;
        }
    }
    if (!account->forgotten)
        return 0;
    account->forgotten--;
    return stated_bytes;
}

void kokkosp_allocate_data(struct space space, const char *label, const void *data, uint64_t bytes)
{
    PASS_ON(allocate_data, (space, label, data, bytes));
    lock_take();
    struct account *account = account_of(&space);
    if (account) {
        if (data)
            remember(account, data, bytes);
        account->bytes += bytes;
        perfd_level(account->in_use, (double)account->bytes);
        perfd_level(account->allocated, (double)bytes);
    }
    lock_release();
}

void kokkosp_deallocate_data(struct space space, const char *label, const void *data,
                             uint64_t bytes)
{
    PASS_ON(deallocate_data, (space, label, data, bytes));
    lock_take();
    struct account *account = account_of(&space);
    const uint64_t freed = account ? forget(account, data, bytes) : 0;
    if (freed) {
        account->bytes -= freed < account->bytes ? freed : account->bytes;
        perfd_level(account->in_use, (double)account->bytes);
    }
    lock_release();
}
