#include "lib/keys/key_maker.h"

#include <dlfcn.h>

#define LIBRARY "libzmq.so.5"
#define Z85_KEY_SIZE 41

bool key_pair_make(struct key_pair *pair, struct error *err)
{
    int (*make)(char *public, char *secret);
    uint8_t *(*decode)(uint8_t * bytes, const char *text);
    char public[Z85_KEY_SIZE], secret[Z85_KEY_SIZE];
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(err, ERROR_FAILED, "cannot make keys: %s", dlerror());
    *(void **)&make = dlsym(library, "zmq_curve_keypair");
    *(void **)&decode = dlsym(library, "zmq_z85_decode");
    return (make && decode && make(public, secret) == 0 && decode(pair->public.bytes, public) &&
            decode(pair->secret.bytes, secret)) ||
           error_set(err, ERROR_FAILED, "cannot make keys: this " LIBRARY " has no CURVE");
}
