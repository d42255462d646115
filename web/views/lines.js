// The source of Python functions, with each line's time.

/** @param {LinedFunction} measured */
function sourceTable(measured) {
    const hasRun = (/** @type {Line} */ line) => !!(line.hits || line.time_s);
    const lines = measured.lines.filter((line) => measured.has_source || hasRun(line)),
        most = largest(lines.map((line) => line.time_s));
    return h(
        "div.source",
        {},
        table(
            ["Hits>", "Time>", "In MPI>", "Share>", "", "Line>", "Source*"],
            lines.map((line) => [
                hasRun(line) && count(line.hits),
                hasRun(line) && seconds(line.time_s),
                !!line.mpi_s && seconds(line.mpi_s),
                hasRun(line) && share(ratio(line.time_s, measured.time_s)),
                hasRun(line) &&
                    bar(
                        ratio(line.time_s, most),
                        (line.mpi_s ?? 0) > (line.time_s ?? 0) / 2 ? "mpi" : "code",
                    ),
                h("small", {}, String(line.line)),
                h("code", {}, (line.text ?? "").replaceAll("\t", "    ").replace(/\r$/, "")),
            ]),
        ),
    );
}

/** @param {Results["lines"]} result */
function linesCards({ functions, omitted }) {
    if (!functions.length) {
        return card(
            "Source lines",
            null,
            empty(
                "No lines were measured.",
                "Choose Python functions at the start, or while the job runs:",
                "python -m perfd --lines solve app.py",
                "perfctl lines on solve",
            ),
        );
    }
    const idOf = (/** @type {LinedFunction} */ each) => `${each.name}:${each.line}`;
    const shown = functions.find((each) => idOf(each) === chosen("function")) ?? functions[0];
    return h(
        "div.panes.two",
        {},
        card(
            "Functions",
            null,
            h(
                "div.choices",
                {},
                functions.map((each) =>
                    h(
                        "a",
                        {
                            href: addressOf("lines", { function: idOf(each) }),
                            "aria-current": each === shown,
                            "data-key": idOf(each),
                            title: each.name,
                        },
                        h("span", {}, each.name),
                        h("span.figure", {}, seconds(each.time_s)),
                    ),
                ),
            ),
            omitted > 0 && note(`And ${count(omitted)} more; see perfctl lines.`),
        ),
        card(
            shown.name,
            h("span.note", {}, `${shown.file?.split("/").pop() ?? "?"}:${shown.line}`),
            sourceTable(shown),
            note(
                `Summed over ${chosen("rank") ? `rank ${chosen("rank")}` : "all ranks"}, callees included. `,
                !shown.has_source &&
                    "The job found no file that holds this code; it may have been edited.",
            ),
        ),
    );
}

const linesView = () => [
    h("div.controls", {}, rankControl()),
    given(ask("lines", { rank: chosen("rank") }), linesCards),
];
