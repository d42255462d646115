/* The records in which a process tells of its source lines. */
#include "daemon/reports/applier.h"

void apply_listing(struct applier *applier, const struct record *record)
{
    const char *file = applier_optional_text(applier, record->listing.file);
    const struct listing like = {
        .region = applier_region(applier, record->listing.function),
        .file = file ? file : "",
        .first_line = record->listing.first_line,
        .line_count = record->listing.line_count,
        .text = applier_optional_text(applier, record->listing.text),
    };
    applier->listing = definitions_listing(applier->definitions, &like);
}

void apply_line(struct applier *applier, const struct record *record)
{
    struct line_total *total =
        process_line(applier->process, applier->listing->id, record->line.number);
    total->hits = record->line.hits;
    total->ticks = record->line.ticks;
    total->mpi_ticks = record->line.mpi_ticks;
    total->revision = applier->process->revision;
}

void apply_lines_state(struct applier *applier, const struct record *record)
{
    applier->process->lines_version = record->lines_state.version;
    applier->process->measures_lines = record->lines_state.can_measure;
}
