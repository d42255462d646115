#include "lib/store/catalog_index.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compare.h"
#include "lib/store/index_line.h"

#define INDEX_FILE "index"
#define RECENT_BYTES (1 << 20)
#define SPARE_LINES 64
#define TEXT_CHUNK_BYTES 65536

typedef void (*row_visitor)(const struct index_row *row, void *context);

struct loading {
    struct catalog_index *index;
    unsigned lines;
    off_t size; /* of the file as it was read */
};

/* Visits the sound lines in the last `bytes_max` of the file, and returns where it ended. */
static off_t scan(struct shelf shelf, off_t bytes_max, row_visitor visit, void *context)
{
    g_autofree char *path = shelf_path(shelf, INDEX_FILE);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && status.st_size > bytes_max)
        fseeko(file, status.st_size - bytes_max, SEEK_SET);
    char *line = NULL;
    size_t room = 0;
    struct index_row row;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0;) {
        line[length - 1] = '\0';
        if (index_line_parse(line, &row))
            visit(&row, context);
    }
    const off_t end = ftello(file);
    free(line);
    fclose(file);
    return end;
}

/* The first newline ends a line that a crash has torn. */
static bool append(struct shelf shelf, GString *lines)
{
    g_autofree char *path = shelf_path(shelf, INDEX_FILE);
    const int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    g_string_prepend_c(lines, '\n');
    const bool is_whole = write(fd, lines->str, lines->len) == (ssize_t)lines->len;
    return close(fd) == 0 && is_whole;
}

static bool belongs_in_file(const struct index_row *row)
{
    return row->has_record && row->state != JOB_RUNNING;
}

bool catalog_index_add(struct shelf shelf, uint64_t id)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1);
    g_autoptr(GString) line = g_string_new(NULL);
    const struct index_row row = index_row_read(shelf, id, texts);
    index_line_append(line, &row);
    return belongs_in_file(&row) && append(shelf, line);
}

static int compare_id(const void *id, const void *row)
{
    const uint64_t left = *(const uint64_t *)id, right = ((const struct index_row *)row)->id;
    return COMPARE(right, left);
}

static struct index_row *find(const GArray *rows, uint64_t id)
{
    return rows->len ? bsearch(&id, rows->data, rows->len, sizeof(struct index_row), compare_id)
                     : NULL;
}

static void take_line(const struct index_row *line, void *context)
{
    struct loading *loading = context;
    struct index_row *row = find(loading->index->rows, line->id);
    loading->lines++;
    if (!row || row->is_marked || line->written_ns < row->written_ns)
        return;
    *row = *line;
    row->scheduler_ids = g_string_chunk_insert(loading->index->texts, line->scheduler_ids);
    row->command = g_string_chunk_insert(loading->index->texts, line->command);
}

static GArray *blank_rows(struct shelf shelf)
{
    g_autoptr(GArray) ids = shelf_ids(shelf), marks = shelf_marks(shelf);
    GArray *rows = g_array_sized_new(FALSE, TRUE, sizeof(struct index_row), ids->len);
    for (guint i = 0; i < ids->len; i++)
        g_array_append_vals(rows, &(struct index_row){.id = g_array_index(ids, uint64_t, i)}, 1);
    for (guint i = 0; i < marks->len; i++) {
        struct index_row *row = find(rows, g_array_index(marks, uint64_t, i));
        if (row)
            row->is_marked = true;
    }
    return rows;
}

static void read_missing(struct shelf shelf, struct catalog_index *index, GString *lines)
{
    for (guint i = 0; i < index->rows->len; i++) {
        struct index_row *row = &g_array_index(index->rows, struct index_row, i);
        const bool is_marked = row->is_marked;
        if (row->has_record)
            continue;
        *row = index_row_read(shelf, row->id, index->texts);
        row->is_marked = is_marked || row->state == JOB_RUNNING;
        if (!is_marked && belongs_in_file(row))
            index_line_append(lines, row);
    }
}

/* Gives way to a daemon that has appended since the reading. */
static void rewrite(struct shelf shelf, const struct loading *loading)
{
    struct stat status;
    g_autofree char *path = shelf_path(shelf, INDEX_FILE);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = loading->index->rows->len; i-- > 0;)
        if (belongs_in_file(index_row_at(loading->index, i)))
            index_line_append(text, index_row_at(loading->index, i));
    if ((stat(path, &status) == 0 ? status.st_size : 0) == loading->size)
        g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                 0600, NULL);
}

/* An administrator who looks at a daemon's state must leave no file there that it cannot write. */
static bool is_ours(struct shelf shelf)
{
    struct stat status;
    g_autofree char *dir = shelf_path(shelf, "");
    return stat(dir, &status) == 0 && status.st_uid == geteuid();
}

static struct catalog_index *load(struct shelf shelf, bool must_compact)
{
    struct catalog_index *index = g_new(struct catalog_index, 1);
    *index = (struct catalog_index){blank_rows(shelf), g_string_chunk_new(TEXT_CHUNK_BYTES)};
    struct loading loading = {.index = index};
    g_autoptr(GString) missing = g_string_new(NULL);
    loading.size = scan(shelf, INT64_MAX, take_line, &loading);
    read_missing(shelf, index, missing);
    if (!is_ours(shelf))
        return index;
    if (must_compact || missing->len > RECENT_BYTES / 8 ||
        loading.lines > index->rows->len / 2 * 3 + SPARE_LINES)
        rewrite(shelf, &loading);
    else if (missing->len)
        append(shelf, missing);
    return index;
}

struct catalog_index *catalog_index_load(struct shelf shelf)
{
    return load(shelf, false);
}

void catalog_index_compact(struct shelf shelf)
{
    catalog_index_destroy(load(shelf, true));
}

void catalog_index_destroy(struct catalog_index *index)
{
    g_array_unref(index->rows);
    g_string_chunk_free(index->texts);
    g_free(index);
}

uint64_t catalog_index_bytes(const struct catalog_index *index)
{
    uint64_t bytes = 0;
    for (guint i = 0; i < index->rows->len; i++)
        bytes += index_row_at(index, i)->bytes;
    return bytes;
}

struct search {
    uint32_t token_hash;
    GArray *ids;
};

static void note_match(const struct index_row *row, void *context)
{
    struct search *search = context;
    if (row->token_hash == search->token_hash)
        g_array_append_val(search->ids, row->id);
}

GArray *catalog_index_recent(struct shelf shelf, const char *token)
{
    struct search search = {g_str_hash(token), g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    scan(shelf, RECENT_BYTES, note_match, &search);
    return search.ids;
}
