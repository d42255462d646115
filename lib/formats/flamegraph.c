#include "lib/formats/flamegraph.h"

#include "lib/base/text.h"
#include "lib/base/units.h"
#include "lib/formats/sink.h"
#include "lib/formats/stacks.h"

#define WIDTH 1200.0
#define MARGIN 12.0
#define HEADING 52.0
#define ROW_HEIGHT 19.0
#define LETTER_WIDTH 6.7
#define NARROWEST 1.0

struct box {
    uint32_t frame, depth;
    double start_s, seconds;
};

struct flames {
    const GArray *frames;
    GArray *boxes;
    GArray *open; /* guint: the boxes of the latest stack */
    double total_s;
};

static struct box *box_at(const struct flames *flames, guint index)
{
    return &g_array_index(flames->boxes, struct box, index);
}

static const struct stack_frame *frame_at(const struct flames *flames, uint32_t index)
{
    return &g_array_index(flames->frames, struct stack_frame, index);
}

/* Stacks come depth first, so a box goes on for as long as they begin alike. */
static void add_stack(void *context, const struct stack *stack)
{
    struct flames *flames = context;
    const struct stack_frame *outermost = stack->depth ? frame_at(flames, stack->frames[0]) : NULL;
    const uint32_t skipped = outermost && outermost->kind == WIRE_ROOT && !outermost->is_sampled;
    GArray *open = flames->open;
    for (uint32_t depth = 0; depth + skipped < stack->depth; depth++) {
        const struct box box = {stack->frames[depth + skipped], depth + 1, flames->total_s, 0};
        if (depth >= open->len ||
            box_at(flames, g_array_index(open, guint, depth))->frame != box.frame) {
            g_array_append_val(g_array_set_size(open, depth), flames->boxes->len);
            g_array_append_val(flames->boxes, box);
        }
        box_at(flames, g_array_index(open, guint, depth))->seconds += stack->seconds;
    }
    g_array_set_size(open, stack->depth - skipped);
    flames->total_s += stack->seconds;
}

/* Those of the page. */
static const char *colour_of(const struct stack_frame *frame)
{
    return frame->is_sampled             ? "#b5dbf1"
           : frame->kind == WIRE_ROOT    ? "#c6c5bb"
           : frame->kind == WIRE_MPI     ? "#e69f00"
           : frame->kind == WIRE_LIBRARY ? "#c487ab"
           : frame->kind == WIRE_REGION || frame->kind == WIRE_FUNCTION ||
                   frame->kind == WIRE_PYTHON
               ? "#56b4e9"
               : "#5cdc88";
}

/* At most `letters` of it. XML has no way to write U+FFFE and U+FFFF. */
static void put_name(FILE *out, const char *name, glong letters)
{
    g_autofree char *printable = text_printable(name);
    g_autoptr(GString) text = g_string_new(printable);
    g_string_replace(text, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(text, "\xef\xbf\xbf", "\\uffff", 0);
    if (g_utf8_strlen(text->str, -1) > letters) {
        g_string_truncate(text,
                          (gsize)(g_utf8_offset_to_pointer(text->str, letters - 1) - text->str));
        g_string_append(text, "…");
    }
    g_autofree char *escaped = g_markup_escape_text(text->str, -1);
    fputs(escaped, out);
}

static double width_of(const struct flames *flames, double seconds)
{
    return flames->total_s > 0 ? (WIDTH - 2 * MARGIN) * seconds / flames->total_s : 0;
}

static void put_box(FILE *out, const struct flames *flames, const struct box *box,
                    const struct stack_frame *frame, double height)
{
    const double x = MARGIN + width_of(flames, box->start_s),
                 width = width_of(flames, box->seconds);
    const double y = height - MARGIN - ROW_HEIGHT * (box->depth + 1);
    const glong letters = (glong)((width - 6) / LETTER_WIDTH);
    if (width < NARROWEST)
        return;
    fputs("<g><title>", out);
    put_name(out, frame->name, G_MAXLONG);
    fprintf(out, "%s: %s, %s</title>", frame->is_sampled ? STACKS_SAMPLED : "",
            format_seconds(box->seconds).text, format_share(box->seconds / flames->total_s).text);
    fprintf(out, "<rect x=\"%.2f\" y=\"%g\" width=\"%.2f\" height=\"%g\" rx=\"2\" fill=\"%s\"/>", x,
            y, width > 2 ? width - 0.6 : width, ROW_HEIGHT - 1, colour_of(frame));
    if (letters >= 3) {
        fprintf(out, "<text x=\"%.2f\" y=\"%g\">", x + 3, y + 13);
        put_name(out, frame->name, letters);
        fputs("</text>", out);
    }
    fputs("</g>\n", out);
}

static void put_legend(FILE *out, double x)
{
    static const struct stack_frame kinds[] = {
        {.name = "regions and functions", .kind = WIRE_REGION},
        {.name = "MPI", .kind = WIRE_MPI},
        {.name = "OpenMP and Kokkos", .kind = WIRE_OPENMP},
        {.name = "libraries", .kind = WIRE_LIBRARY},
        {.name = "estimated from samples", .is_sampled = true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        fprintf(out,
                "<rect x=\"%g\" y=\"31\" width=\"10\" height=\"10\" rx=\"2\" fill=\"%s\"/>"
                "<text x=\"%g\" y=\"40\" fill=\"#566270\">%s</text>\n",
                x, colour_of(&kinds[i]), x + 15, kinds[i].name);
        x += 32 + LETTER_WIDTH * (double)strlen(kinds[i].name);
    }
}

static void put_heading(FILE *out, const struct job *job, double height)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
            "viewBox=\"0 0 %g %g\" font-family=\"monospace\" font-size=\"11\" fill=\"#14202b\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%g\" y=\"22\" font-size=\"14\" font-weight=\"bold\">",
            WIDTH, height, WIDTH, height, MARGIN);
    put_name(out, job->command && *job->command ? job->command : "Flame graph", 135);
    fprintf(out,
            "</text>\n<text x=\"%g\" y=\"40\" fill=\"#566270\">Width is time, summed over all "
            "threads.</text>\n",
            MARGIN);
    put_legend(out, MARGIN + 45 * LETTER_WIDTH);
}

static void put_picture(FILE *out, const struct job *job, const struct flames *flames)
{
    uint32_t depth = 0;
    for (guint i = 0; i < flames->boxes->len; i++)
        if (width_of(flames, box_at(flames, i)->seconds) >= NARROWEST)
            depth = MAX(depth, box_at(flames, i)->depth);
    const double height = HEADING + ROW_HEIGHT * (depth + 1) + MARGIN;
    put_heading(out, job, height);
    put_box(out, flames, &(struct box){.seconds = flames->total_s},
            &(struct stack_frame){.name = WIRE_ROOT_NAME, .kind = WIRE_ROOT}, height);
    for (guint i = 0; i < flames->boxes->len; i++)
        put_box(out, flames, box_at(flames, i), frame_at(flames, box_at(flames, i)->frame), height);
    fputs("</svg>\n", out);
}

bool flamegraph_write(const struct job *job, const char *path, struct error *err)
{
    struct stacks stacks;
    if (!stacks_init(&stacks, job, err))
        return false;
    g_autoptr(GArray) boxes = g_array_new(FALSE, FALSE, sizeof(struct box));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    struct flames flames = {stacks.frames, boxes, open, 0};
    stacks_each(&stacks, 0, stacks.walk->thread_count, add_stack, &flames);
    FILE *out = sink_open(path, err);
    if (out)
        put_picture(out, job, &flames);
    stacks_clear(&stacks);
    return out && sink_close(out, err);
}
