// Who sends how much to whom.

const MATRIX_CELLS_MAX = 256;
const PAIRS_LISTED = 16;

/**
 * Many ranks share a cell, `group` on each side.
 * @param {Pair[]} pairs
 * @param {number} ranks
 * @param {"bytes" | "messages"} measure
 */
function matrixOf(pairs, ranks, measure) {
    const group = Math.ceil(ranks / MATRIX_CELLS_MAX),
        side = Math.ceil(ranks / group),
        sums = new Float64Array(side * side);
    const cellOf = (/** @type {Pair} */ pair) =>
        Math.floor((pair.from ?? 0) / group) * side + Math.floor((pair.to ?? 0) / group);
    for (const pair of pairs) sums[cellOf(pair)] += pair[measure];
    const used = sums.filter(Boolean).sort();
    const name = (/** @type {number} */ i) =>
        group > 1 ? `ranks ${i * group}-${Math.min((i + 1) * group, ranks) - 1}` : rankName(i);
    return {
        group,
        side,
        sums,
        cellOf,
        least: Math.min(used[0] ?? 0, (used.at(-1) ?? 0) / 10), // so that like sums look alike
        most: used.at(-1) ?? 0,
        phrase: (/** @type {number} */ cell) =>
            `${name(Math.floor(cell / side))} to ${name(cell % side)}`,
    };
}

/**
 * @param {ReturnType<typeof matrixOf>} matrix
 * @param {number | null} picked
 * @param {(value: Figure) => string} format
 */
function matrixChart({ group, side, sums, least, most, phrase }, picked, format) {
    /** @param {number} row @param {number} column */
    const choices = (row, column) => ({
        from: clamp(row, 0, side - 1) * group,
        to: clamp(column, 0, side - 1) * group,
    });
    /** @param {number} down @param {number} right */
    const move = (down, right) =>
        adjust(
            picked == null
                ? choices(0, 0)
                : choices(Math.floor(picked / side) + down, (picked % side) + right),
        );
    /** @param {number} x @param {number} y */
    const cellAt = (x, y) => Math.floor(y * side) * side + Math.floor(x * side);
    return chart("Senders by receivers", clamp(innerHeight - 330, 320, Math.min(side * 100, 600)), {
        paint(pen, plot) {
            const width = plot.width / side,
                height = plot.height / side,
                gap = height > 8 ? 1 : 0;
            const rectOf = (/** @type {number} */ cell) => ({
                x: plot.x + (cell % side) * width,
                y: plot.y + Math.floor(cell / side) * height,
                width: width - gap,
                height: height - gap,
            });
            pen.fillStyle = colour("ground");
            pen.fillRect(plot.x, plot.y, plot.width, plot.height);
            sums.forEach((sum, cell) => {
                if (!sum) return;
                const { x, y, width, height } = rectOf(cell),
                    level = most > least ? Math.log(sum / least) / Math.log(most / least) : 0.5;
                pen.fillStyle = ramp(level);
                pen.fillRect(x, y, width, height);
                if (width > 56)
                    write(
                        pen,
                        format(sum),
                        x + width / 2,
                        y + height / 2,
                        "center",
                        inkOnRamp(level),
                    );
            });
            leftAxis(
                pen,
                plot,
                cellMarks(side, 16, (i) => `from ${i * group}`),
            );
            bottomAxis(
                pen,
                plot,
                cellMarks(side, plot.width / 60, (i) => `to ${i * group}`),
            );
            if (picked != null) outline(pen, rectOf(picked));
        },
        tip: (x, y) => [phrase(cellAt(x, y)), format(sums[cellAt(x, y)])],
        click: (x, y) => choose(choices(Math.floor(y * side), Math.floor(x * side))),
        keys: {
            ArrowUp: () => move(-1, 0),
            ArrowDown: () => move(1, 0),
            ArrowLeft: () => move(0, -1),
            ArrowRight: () => move(0, 1),
            Escape: () => choose({ from: null, to: null }),
        },
    });
}

/** @param {Results["comm"]} result */
function commCards(result) {
    const pairs = result.pairs.filter((pair) => pair.from != null && pair.to != null);
    if (!pairs.length) {
        return card(
            "Communication",
            null,
            result.messages == null
                ? empty(
                      "This profile does not say who sent to whom.",
                      "A trace does, and so does any job run with:",
                      "perfctl run -- mpirun ./app",
                  )
                : empty(
                      `No point-to-point messages${windowNote(result)}.`,
                      "Collectives have no pairs; the call tree has their bytes and their time.",
                  ),
        );
    }
    const measure = chosen("measure") === "messages" ? "messages" : "bytes",
        format = measure === "bytes" ? bytes : count;
    const ranks = Math.max(
            result.job.ranks,
            largest(pairs.flatMap((pair) => [pair.from, pair.to])) + 1,
        ),
        matrix = matrixOf(pairs, ranks, measure);
    const [from, to] = [chosenNumber("from") ?? -1, chosenNumber("to") ?? -1];
    const picked =
        Math.min(from, to) >= 0 && Math.max(from, to) < ranks
            ? matrix.cellOf({ from, to, messages: 0, bytes: 0 })
            : null;
    const listed = pairs
        .filter((pair) => picked == null || matrix.cellOf(pair) === picked)
        .sort((a, b) => b[measure] - a[measure]);
    return h(
        "div.columns.even",
        {},
        card(
            "Communication",
            switcher("measure", [
                [null, "Bytes"],
                ["messages", "Messages"],
            ]),
            matrixChart(matrix, picked, format),
            matrix.most > matrix.least &&
                rampLegend(format(matrix.least), `${format(matrix.most)}, logarithmic`),
            note(
                `${plural(result.messages ?? 0, "point-to-point message")} of ${bytes(result.bytes)}${windowNote(result)}. `,
                matrix.group > 1 &&
                    `A cell sums ${matrix.group} senders and ${matrix.group} receivers. `,
                result.omitted > 0 &&
                    `The ${plural(result.omitted, "lightest pair")} are left out.`,
            ),
        ),
        card(
            picked == null ? "Busiest pairs" : sentence(matrix.phrase(picked)),
            picked != null && button("Show all", () => choose({ from: null, to: null })),
            !listed.length
                ? note("No messages.")
                : table(
                      ["From>", "To>", "*", "Bytes>", "Messages>", "Mean size>"],
                      listed
                          .slice(0, PAIRS_LISTED)
                          .map((pair) => [
                              String(pair.from),
                              String(pair.to),
                              bar(ratio(pair[measure], listed[0][measure]), "mpi"),
                              bytes(pair.bytes),
                              count(pair.messages),
                              bytes(ratio(pair.bytes, pair.messages)),
                          ]),
                  ),
            listed.length > PAIRS_LISTED &&
                note(
                    `And ${plural(listed.length - PAIRS_LISTED, "more pair")}; perfctl comm lists all.`,
                ),
        ),
    );
}

const commView = () => [
    h("div.controls", {}, windowControl()),
    given(ask("comm", { last_s: chosenNumber("last") }), commCards),
];
