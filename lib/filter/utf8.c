#include "lib/filter/utf8.h"

#include <string.h>

static size_t announced_length(unsigned char first)
{
    return first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

uint32_t utf8_next(const char **at)
{
    const unsigned char first = (unsigned char)*(*at)++;
    const size_t length = announced_length(first);
    uint32_t character = length == 1 ? first : first & (0x7fu >> length);
    for (size_t i = 1; i < length; i++)
        character = character << 6 | ((unsigned char)*(*at)++ & 0x3f);
    return character;
}

/* Of the character at `at`; 0 if there is none. */
static size_t valid_length(const char *at, const char *end)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char first = (unsigned char)*at;
    if (first < 0x80)
        return 1;
    const size_t length = announced_length(first);
    if (first < 0xc2 || first > 0xf4 || length > (size_t)(end - at))
        return 0;
    for (size_t i = 1; i < length; i++)
        if (!utf8_continues(at[i]))
            return 0;
    const uint32_t character = utf8_next(&at);
    const bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
    return character < smallest[length] || character > 0x10ffff || is_surrogate ? 0 : length;
}

bool utf8_is_valid(struct span bytes)
{
    for (size_t i = 0, length; i < bytes.length; i += length)
        if (!(length = valid_length(bytes.start + i, span_end(bytes))))
            return false;
    return true;
}

static size_t write_as_latin1(unsigned char byte, char *out)
{
    out[0] = (char)(0xc0 | byte >> 6);
    out[1] = (char)(0x80 | (byte & 0x3f));
    return 2;
}

static size_t write_escaped(unsigned char byte, char *out)
{
    static const char digits[] = "0123456789abcdef";
    const char escape[] = {'\\', 'x', digits[byte >> 4], digits[byte & 15]};
    memcpy(out, escape, sizeof escape);
    return sizeof escape;
}

static size_t rewrite(struct span bytes, char *out, size_t (*write_invalid)(unsigned char, char *))
{
    size_t written = 0;
    for (size_t i = 0; i < bytes.length;) {
        const size_t length = valid_length(bytes.start + i, span_end(bytes));
        if (!length)
            written += write_invalid((unsigned char)bytes.start[i++], out + written);
        for (const size_t end = i + length; i < end;)
            out[written++] = bytes.start[i++];
    }
    return written;
}

size_t utf8_mend(struct span bytes, char *out)
{
    return rewrite(bytes, out, write_as_latin1);
}

size_t utf8_escape(struct span bytes, char *out)
{
    return rewrite(bytes, out, write_escaped);
}
