#include "daemon/base/accounts.h"

struct accounts {
    GMutex lock;
    GHashTable *by_uid;
    struct socket_limits limits;
};

struct accounts *accounts_create(void)
{
    struct accounts *accounts = g_new0(struct accounts, 1);
    g_mutex_init(&accounts->lock);
    accounts->by_uid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return accounts;
}

void accounts_destroy(struct accounts *accounts)
{
    g_hash_table_unref(accounts->by_uid);
    g_mutex_clear(&accounts->lock);
    g_free(accounts);
}

struct account *accounts_get(struct accounts *accounts, uid_t uid)
{
    g_autoptr(GMutexLocker) lock G_GNUC_UNUSED = g_mutex_locker_new(&accounts->lock);
    struct account *account = g_hash_table_lookup(accounts->by_uid, GUINT_TO_POINTER(uid));
    if (!account) {
        account = g_new0(struct account, 1);
        account->uid = uid;
        account->limits = &accounts->limits;
        g_hash_table_insert(accounts->by_uid, GUINT_TO_POINTER(uid), account);
    }
    return account;
}

struct socket_limits *accounts_limits(struct accounts *accounts)
{
    return &accounts->limits;
}
