// Source with each line's time: measured for Python functions, and sampled for compiled ones.

/** @typedef {{id: string, name: string, kind: string, time: string, hasText: boolean, show: () => Child}} Listed */

/** @param {string | null | undefined} text */
const sourceCode = (text) =>
    h("code", {}, (text ?? "").replaceAll("\t", "    ").replace(/\r$/, ""));

/** @param {string} path */
const fileHeading = (path) => h("h3", { title: path }, path.split("/").pop());

/** @param {LinedFunction} measured */
function measuredTable(measured) {
    const hasRun = (/** @type {SourceLine} */ line) => !!(line.hits || line.time_s);
    const lines = measured.lines.filter((line) => measured.has_source || hasRun(line)),
        most = largest(lines.map((line) => line.time_s));
    return table(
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
            sourceCode(line.text),
        ]),
    );
}

/** @param {LinedFunction} measured @returns {Listed} */
const listMeasured = (measured) => ({
    id: `${measured.name}:${measured.line}`,
    name: measured.name,
    kind: "python",
    time: seconds(measured.time_s),
    hasText: true,
    show: () => [
        fileHeading(measured.file ?? "(unknown file)"),
        h("div.source", {}, measuredTable(measured)),
        note(
            `Summed over ${chosenRanks()}, callees included. `,
            !measured.has_source &&
                "The job found no file that holds this code; it may have been edited.",
        ),
    ],
});

/** @param {SampledFile} file @param {number} whole_s @param {number} most_s */
function sampledTable(file, whole_s, most_s) {
    const lines = Object.values(file.lines).sort((a, b) => a.line - b.line);
    return table(
        ["Samples>", "Time>", "Share>", "", "Line>", "Source*"],
        lines.flatMap(({ line, text, samples, estimated_s }, i) => {
            const figures =
                estimated_s == null
                    ? ["", "", "", ""]
                    : [
                          count(samples || null),
                          about(true, seconds(estimated_s)),
                          share(estimated_s / whole_s),
                          bar(estimated_s / most_s, "code"),
                      ];
            const row = [...figures, h("small", {}, String(line)), sourceCode(text)];
            const followsGap = !file.no_text && i && lines[i - 1].line < line - 1;
            return followsGap ? [["", "", "", "", h("small", {}, "⋮"), ""], row] : [row];
        }),
    );
}

/** @param {SampledFunction} sampled */
function sampledFiles({ files, estimated_s }) {
    const all = Object.entries(files).sort(([, a], [, b]) => b.estimated_s - a.estimated_s);
    if (!all.length)
        return empty(
            "No source lines are known for this function.",
            "Build it with -g, which does not slow it, or install its package's debug symbols.",
        );
    const most_s = largest(
        all.flatMap(([, file]) => Object.values(file.lines).map((line) => line.estimated_s ?? 0)),
    );
    const rest_s = all.reduce((rest, [, file]) => rest - file.estimated_s, estimated_s);
    return [
        all.map(([path, file]) => [
            fileHeading(path),
            file.no_text && note(`The file ${file.no_text}, so its text is left out.`),
            h("div.source", {}, sampledTable(file, estimated_s, most_s)),
        ]),
        note(
            `Estimated from samples of ${chosenRanks()}, with inlined code but no other callees. `,
            "A sample often falls just after the slow instruction. ",
            rest_s > estimated_s / 2000 && `${share(rest_s / estimated_s)} has no line.`,
        ),
    ];
}

/** @param {SampledFunction} sampled @returns {Listed} */
const listSampled = (sampled) => ({
    id: sampled.name,
    name: sampled.name,
    kind: "sampled",
    time: about(true, seconds(sampled.estimated_s)),
    hasText: Object.values(sampled.files).some((file) => !file.no_text),
    show: () => sampledFiles(sampled),
});

/** @param {string} title @param {Listed[]} list @param {number} omitted @param {Listed} shown */
const functionList = (title, list, omitted, shown) =>
    list.length > 0 && [
        h("h3", {}, title),
        choiceList(
            "function",
            list.map((each) => ({
                id: each.id,
                isCurrent: each === shown,
                label: named(each.kind, each.name),
                figure: each.time,
            })),
        ),
        omitted > 0 && note(`And ${count(omitted)} more.`),
    ];

/** @param {Results["lines"]} python @param {Results["sampled_lines"] | undefined} compiled */
function linesCards(python, compiled) {
    const measured = python.functions.map(listMeasured),
        sampled = compiled?.functions.map(listSampled) ?? [],
        all = [...measured, ...sampled];
    if (!all.length) {
        return card(
            "Source lines",
            null,
            empty(
                "No lines were measured or sampled.",
                "Run a program built with -g under perfctl run, or choose Python functions:",
                "python -m perfd --lines solve app.py",
                "perfctl lines on solve",
            ),
        );
    }
    const shown =
        all.find(({ id }) => id === chosen("function")) ??
        all.find(({ hasText }) => hasText) ??
        all[0];
    return h(
        "div.panes.two",
        {},
        card(
            "Functions",
            null,
            functionList("Measured", measured, python.omitted, shown),
            functionList("Sampled", sampled, compiled?.omitted ?? 0, shown),
            !measured.length && note("For a Python function: perfctl lines on NAME"),
        ),
        card(shown.name, h("span.note", {}, shown.time), shown.show()),
    );
}

function linesView() {
    const options = { rank: chosen("rank") },
        python = ask("lines", options),
        compiled = ask("sampled_lines", options);
    return [
        h("div.controls", {}, rankControl()),
        given(
            python,
            (result) => [
                (compiled.result || result.functions.length > 0) &&
                    linesCards(result, compiled.result),
                given(compiled, () => null),
            ],
            rankAdvice(),
        ),
    ];
}
