// The scores by rank and time, and the call paths in which a cell lost its time.

/** The least score of each band of colour, as in `perfctl anomalies --map`. */
const HEAT_BANDS = [0, 2, 3, 5, 10, 20];
const SNAP_PX = 4;

/** @type {Record<string, string>} */
const CAUSES = {
    cpu: "CPU taken away",
    work: "more work",
    io: "I/O or sleep",
    network: "network",
    stopped: "stopped",
};

/** @typedef {{row: number, column: number}} Cell */
/** @typedef {Omit<Anomalies, "map"> & {map: HeatMap, cell: Cell | null}} ShownAnomalies */

/** Else a rank that only waits for a slow one counts as calm. */
const showsAllScores = () => chosen("scores") === "all";

const calmName = () => (showsAllScores() ? "usual" : "not at fault");

/**
 * The address has a rank and a time, which hold when the map's grid changes.
 * With none, it is the peak of the event with the highest score.
 * @param {HeatMap} map
 * @param {Anomaly[]} events
 * @returns {Cell | null}
 */
function chosenCell(map, events) {
    const worst = [...events].sort((a, b) => b.score - a.score)[0];
    const { cell, at } =
        worst && !chosen("cell") ? peakOf(map, worst) : { cell: chosen("cell"), at: chosen("at") };
    const rank = Number(cell),
        column = Math.floor((Number(at) - map.start_s) / map.step_s);
    const row = map.rows.findIndex((each) => each.first_rank <= rank && rank <= each.last_rank);
    return row >= 0 && column >= 0 && column < map.rows[0].scores.length ? { row, column } : null;
}

/** @param {HeatMap} map @param {Cell} cell */
function cellChoices(map, { row, column }) {
    const { first_rank, scores } = map.rows[clamp(row, 0, map.rows.length - 1)];
    return {
        cell: first_rank,
        at: (map.start_s + (clamp(column, 0, scores.length - 1) + 0.5) * map.step_s).toFixed(4),
    };
}

/** @param {HeatMap} map @param {Cell} cell */
function cellPhrases(map, { row, column }) {
    const { first_rank, last_rank, scores } = map.rows[row],
        start = map.start_s + column * map.step_s;
    return [
        first_rank === last_rank ? rankName(first_rank) : `ranks ${first_rank}-${last_rank}`,
        `${start.toFixed(2)} s to ${(start + map.step_s).toFixed(2)} s`,
        scores[column] == null
            ? "not judged"
            : scores[column]
              ? `score ${scores[column]}`
              : calmName(),
    ];
}

/**
 * Where cells are too small to hit, the highest nearby.
 * @param {HeatMap} map
 * @param {number} x
 * @param {number} y
 * @param {Rect} plot
 */
function cellNear(map, x, y, plot) {
    const rows = map.rows.length,
        columns = map.rows[0].scores.length;
    const hit = { row: Math.floor(y * rows), column: Math.floor(x * columns) };
    const down = Math.floor((SNAP_PX * rows) / plot.height),
        across = Math.floor((SNAP_PX * columns) / plot.width);
    const score = (/** @type {Cell} */ cell) => map.rows[cell.row]?.scores[cell.column] ?? 0;
    let best = hit;
    for (let row = hit.row - down; row <= hit.row + down; row++)
        for (let column = hit.column - across; column <= hit.column + across; column++)
            if (score({ row, column }) > Math.max(score(best), HEAT_BANDS[2]))
                best = { row, column };
    return best;
}

/**
 * Higher bands go on top, and are never thinner than can be seen.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {ShownAnomalies} shown
 */
function paintHeat(pen, plot, { map, cell }) {
    const columns = map.rows[0].scores.length,
        width = plot.width / columns,
        height = plot.height / map.rows.length;
    const gap = height > 12 ? 2 : 0;
    pen.fillStyle = colour("heat-gap");
    pen.fillRect(plot.x, plot.y, plot.width, plot.height);
    HEAT_BANDS.forEach((least, band) => {
        const thinnest = band > 2 ? 3 : 1;
        pen.fillStyle = colour(`heat-${band}`);
        map.rows.forEach(({ scores }, row) => {
            const top = Math.round(row * height),
                bottom = Math.round((row + 1) * height);
            for (let start = 0, end = 0; end <= columns; end++) {
                if ((scores[end] ?? -1) >= least) continue;
                const left = Math.round(start * width);
                if (end > start)
                    pen.fillRect(
                        plot.x + left,
                        plot.y + top,
                        Math.max(Math.round(end * width) - left, thinnest),
                        Math.max(bottom - top, thinnest),
                    );
                start = end + 1;
            }
        });
    });
    for (let row = 1; gap && row < map.rows.length; row++)
        pen.clearRect(plot.x, Math.round(plot.y + row * height) - 1, plot.width, gap);
    leftAxis(
        pen,
        plot,
        cellMarks(map.rows.length, plot.height / 22, (row) => rankName(map.rows[row].first_rank)),
    );
    bottomAxis(pen, plot, timeMarks(map.start_s, map.start_s + columns * map.step_s, plot));
    if (cell)
        outline(pen, {
            x: plot.x + cell.column * width,
            y: plot.y + cell.row * height,
            width,
            height,
        });
}

/** @param {ShownAnomalies} shown */
function heatMap(shown) {
    const { map, cell } = shown;
    /** @param {number} down @param {number} right */
    function move(down, right) {
        const { row, column } = cell ?? { row: -down, column: -right };
        adjust(cellChoices(map, { row: row + down, column: column + right }));
    }
    const bands = HEAT_BANDS.map(
        (least, i) =>
            /** @type {[string, string]} */ ([
                colour(`heat-${i}`),
                !i
                    ? calmName()
                    : HEAT_BANDS[i + 1]
                      ? `${least}–${HEAT_BANDS[i + 1]}`
                      : `${least} and more`,
            ]),
    );
    return [
        chart("Scores by rank and time", clamp(map.rows.length * 44, 60, 340) + 34, {
            paint: (pen, plot) => paintHeat(pen, plot, shown),
            tip: (x, y, plot) => cellPhrases(map, cellNear(map, x, y, plot)),
            click: (x, y, plot) => choose(cellChoices(map, cellNear(map, x, y, plot))),
            keys: {
                ArrowUp: () => move(-1, 0),
                ArrowDown: () => move(1, 0),
                ArrowLeft: () => move(0, -1),
                ArrowRight: () => move(0, 1),
            },
        }),
        legend([[colour("heat-gap"), "not judged"], ...bands]),
    ];
}

/** @param {ShownAnomalies} result */
function cellPaths(result) {
    const { map, cell } = result;
    if (!cell)
        return empty(
            "No cell is chosen.",
            "Click one, or an event, to see the call paths in which it lost its time.",
        );
    const { first_rank, last_rank } = map.rows[cell.row],
        start = map.start_s + cell.column * map.step_s,
        slack = map.step_s / 1000;
    const found = (result.backtraces ?? [])
        .map(({ frames, cells }) => {
            const inside = cells.filter(
                (each) =>
                    each.rank >= first_rank &&
                    each.rank <= last_rank &&
                    each.start_s < start + map.step_s - slack &&
                    each.end_s > start + slack,
            );
            return { frames, weight: inside.reduce((sum, each) => sum + each.weight, 0) };
        })
        .filter(({ weight }) => weight > 0)
        .sort((a, b) => b.weight - a.weight);
    const whole = found.reduce((sum, each) => sum + each.weight, 0);
    return [
        h("p.subject", { role: "status" }, sentence(cellPhrases(map, cell).join(", "))),
        !found.length &&
            note(
                `Call paths are kept only for abnormal cells: those that belong to an event, from a score of ${result.scoring?.threshold}.`,
            ),
        found
            .slice(0, 8)
            .map(({ frames, weight }) =>
                h(
                    "div.backtrace",
                    {},
                    h("strong.figure", {}, share(weight / whole)),
                    h(
                        "div",
                        {},
                        frames.length
                            ? frames
                                  .filter(
                                      (frame, depth) =>
                                          depth || frame.kind !== "root" || frames.length === 1,
                                  )
                                  .map(({ kind, name, site }, depth) =>
                                      h(
                                          "div",
                                          {
                                              style: {
                                                  "padding-left": `${Math.min(depth, 12) * 12}px`,
                                              },
                                          },
                                          named(kind, name ?? site?.function ?? "(unknown)"),
                                          h("small", {}, ` ${siteName(site)}`),
                                      ),
                                  )
                            : "(unknown)",
                    ),
                ),
            ),
    ];
}

/**
 * Its worst rank's highest cell.
 * @param {HeatMap} map
 * @param {Anomaly} event
 * @returns {Choices}
 */
function peakOf(map, event) {
    const rank = event.worst_rank ?? NaN,
        row = map.rows.findIndex((each) => each.first_rank <= rank && rank <= each.last_rank);
    if (row < 0) return {};
    const first = Math.max(Math.round((event.start_s - map.start_s) / map.step_s - 0.4), 0);
    const during = map.rows[row].scores.slice(
        first,
        Math.max(Math.round((event.end_s - map.start_s) / map.step_s), first + 1),
    );
    return cellChoices(map, { row, column: first + Math.max(during.indexOf(largest(during)), 0) });
}

/** @param {ShownAnomalies} result */
function eventTable({ anomalies, map, omitted, periodic }) {
    return [
        !anomalies.length
            ? empty(
                  "No anomalies.",
                  "No rank was clearly slower than usual. What is slow from the start shows in the call tree.",
              )
            : table(
                  ["From>", "For>", "Lost>", "Score>", "Ranks", "Likely cause*"],
                  anomalies.map((event, i) => [
                      h(
                          "a",
                          {
                              href: addressOf("anomalies", peakOf(map, event)),
                              "data-key": `event ${i}`,
                          },
                          `${event.start_s.toFixed(1)} s`,
                      ),
                      (event.state === "ended" ? "" : "≥") + seconds(event.end_s - event.start_s),
                      seconds(event.lost_s),
                      count(event.score),
                      event.ranks_text.replace(/^ranks? /, ""),
                      [CAUSES[event.cause ?? ""], event.function ?? event.path?.at(-1)]
                          .filter(Boolean)
                          .join(", in "),
                  ]),
              ),
        omitted + periodic > 0 &&
            note(
                `${count(omitted)} smaller and ${count(periodic)} periodic ones are left out; see perfctl anomalies --top 0 --periodic.`,
            ),
    ];
}

function anomaliesView() {
    return given(ask("anomalies"), (result) => {
        if (!result.map || !result.scoring?.judged)
            return card(
                "Anomalies",
                null,
                empty(
                    "The run is too short to judge.",
                    "That takes about 25 slices in which its calls repeat: let a steady loop run for 3 s.",
                ),
            );
        const { ranks_per_row } = result.map;
        const rows = result.map.rows.map((row) => ({
            ...row,
            scores: showsAllScores() ? row.raw : row.thresholded,
        }));
        const map = { ...result.map, rows },
            shown = { ...result, map, cell: chosenCell(map, result.anomalies) };
        return [
            card(
                "How much slower than usual",
                switcher("scores", [
                    [null, "Ranks at fault"],
                    ["all", "All scores"],
                ]),
                heatMap(shown),
                ranks_per_row > 1 &&
                    note(`A row has the highest score of ${plural(ranks_per_row, "rank")}.`),
            ),
            h(
                "div.columns.even",
                {},
                card("Events", null, eventTable(shown)),
                card("Call paths of the cell", null, cellPaths(shown)),
            ),
        ];
    });
}
