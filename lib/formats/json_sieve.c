#include "lib/formats/json_sieve.h"

#include <glib.h>
#include <stdint.h>

#define SIEVE_BLOCK 64

/* Passes whole blocks in which only quotes matter. The inner loop becomes vector code. */
static size_t skip_blocks(const char *bytes, size_t at, size_t size, bool *in_string)
{
    for (; at + SIEVE_BLOCK <= size; at += SIEVE_BLOCK) {
        const char *block = bytes + at;
        uint8_t quotes = 0, others = 0;
        for (int i = 0; i < SIEVE_BLOCK; i++) {
            quotes += block[i] == '"';
            others += (block[i] == '\\') + (block[i] == 'N') + (block[i] == 'I');
        }
        if (others)
            break;
        *in_string ^= quotes & 1;
    }
    return at;
}

size_t sieve_find_word(struct sieve *sieve, const char *bytes, size_t at, size_t size)
{
    static const bool matters[256] = {['"'] = true, ['\\'] = true, ['N'] = true, ['I'] = true};
    bool in_string = sieve->in_string;
    at += sieve->is_escaped;
    for (size_t block_end = at; at < size; at++) {
        if (at >= block_end) {
            if ((at = skip_blocks(bytes, at, size, &in_string)) == size)
                break;
            block_end = at + SIEVE_BLOCK;
        }
        if (!matters[(unsigned char)bytes[at]])
            continue;
        if (bytes[at] == '"')
            in_string = !in_string;
        else if (bytes[at] == '\\')
            at++;
        else if (!in_string)
            break;
    }
    sieve->in_string = in_string;
    sieve->is_escaped = at > size;
    return MIN(at, size);
}
