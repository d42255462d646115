/* The bands of scores in a heat map, for the terminal and for pictures. */
#ifndef PERFD_CLI_BASE_HEAT_SCALE_H
#define PERFD_CLI_BASE_HEAT_SCALE_H

#include <jansson.h>
#include <stdint.h>

struct heat_band {
    double from;
    const char *label;
    char symbol;
    short text, ground; /* of a terminal's 256 colours; 0 for its own */
    uint32_t colour;    /* 0xRRGGBB; darker with each band, so that it prints in grey */
};

enum {
    HEAT_GAP,
    HEAT_CALM,
    HEAT_BANDS = 7
};

static inline const struct heat_band *heat_band(int index)
{
    static const struct heat_band bands[HEAT_BANDS] = {
        {0, "not judged", ' ', 0, 0, 0xb9c3cf}, {0, "usual", '.', 250, 230, 0xfffdf2},
        {2, "2-3", ':', 240, 222, 0xfde6a2},    {3, "3-5", '+', 236, 215, 0xfbb865},
        {5, "5-10", '*', 16, 202, 0xee6f2d},    {10, "10-20", '#', 231, 160, 0xc21f26},
        {20, "20+", '@', 231, 53, 0x560b3c},
    };
    return &bands[index];
}

/* Of a cell of a result's "map". */
static inline int heat_band_of(const json_t *score)
{
    int index = json_is_number(score) ? HEAT_BANDS - 1 : HEAT_GAP;
    while (index > HEAT_CALM && json_number_value(score) < heat_band(index)->from)
        index--;
    return index;
}

#endif
