/* New pairs of keys. */
#ifndef PERFD_KEYS_KEY_MAKER_H
#define PERFD_KEYS_KEY_MAKER_H

#include "lib/keys/keys.h"

/* Loads libzmq for the purpose, which spares every other command of perfctl its cost. */
bool key_pair_make(struct key_pair *pair, struct error *err);

#endif
