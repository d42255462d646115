/* The lines of `graph` and `backtrace`. */
#include "lib/base/csv.h"
#include "lib/formats/stad/parts.h"

void stad_put_headings(const struct stad_files *files)
{
    fputs("ts_id,tid,name,ts,dur,args_Data_type,args_Dest,args_Tag,args_Count,args_Send_Count,"
          "args_Recv_Count,args_Comm,args_Request,args_Op,args_Root,arg_pmu_0,arg_pmu_1,arg_pmu_2,"
          "arg_pmu_3\n",
          files->graph);
    fputs("ts_id,src,dst,commsize,type\n", files->edges);
    fputs("ts_id,tid,backtrace\n", files->backtraces);
}

void stad_add_frame(GString *backtrace, const char *name, const char *file, uint32_t line)
{
    g_autofree char *frame = file && line ? g_strdup_printf("%s:%u", file, line) : g_strdup(name);
    g_string_append_printf(backtrace, "%s%s", backtrace->len ? "\n" : "",
                           g_strdelimit(frame, "\r\n", ' '));
}

static const struct stad_entry *entry_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, struct stad_entry, index);
}

static void put_names(FILE *out, const GArray *entries)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < entries->len; i++) {
        g_autofree char *name = g_strdup(entry_at(entries, i)->name);
        g_string_append_printf(names, "%s%s", i ? ";" : "", g_strdelimit(name, ";", ','));
    }
    csv_text(out, names->str);
}

static void put_column(FILE *out, const GArray *entries, int column)
{
    for (guint i = 0; i < entries->len; i++) {
        const double value = column < STAD_VALUES ? entry_at(entries, i)->values[column] : 0;
        fputc(i ? ';' : ',', out);
        if (column <= STAD_DUR)
            fprintf(out, "%.6f", value);
        else if (value == 0)
            fputc('0', out);
        else
            fprintf(out, "%.15g", value);
    }
}

void stad_put_entries(const struct stad_files *files, uint64_t slice, uint32_t rank,
                      const GArray *entries)
{
    if (!entries->len)
        return;
    fprintf(files->graph, "%" G_GUINT64_FORMAT ",%u,", slice, rank);
    put_names(files->graph, entries);
    for (int column = 0; column < STAD_VALUES + STAD_COUNTERS; column++)
        put_column(files->graph, entries, column);
    fputc('\n', files->graph);
    for (guint i = 0; i < entries->len; i++) {
        fprintf(files->backtraces, "%" G_GUINT64_FORMAT ",%u,", slice, rank);
        csv_text(files->backtraces, entry_at(entries, i)->backtrace);
        fputc('\n', files->backtraces);
    }
}
