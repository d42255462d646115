// One figure on every rank, whether there are four or ten thousand.

/** @typedef {{spread: Spread, values: Figure[], format: (value: Figure) => string, tone: string}} Across */

const RANKS_LISTED = 16;

/** @param {Across} across @param {number} i */
const rankTip = ({ spread, values, format }, i) => [
    rankName(spread.ranks[i]),
    format(values[i]),
    spread.hosts[i] ?? "",
];

/** @param {Figure} rank @returns {Choices} */
function rankToggle(rank) {
    const text = String(rank ?? "none");
    return { rank: chosen("rank") === text ? null : text };
}

/**
 * Of the ranks that have the figure.
 * @param {Across} across
 */
function rankRange({ spread, values }) {
    const known = /** @type {number[]} */ (
        values.filter((value, i) => value != null && spread.ranks[i] != null)
    );
    if (!known.length) return null;
    const sorted = Float64Array.from(known).sort();
    return {
        least: sorted[0],
        most: sorted[known.length - 1],
        mean: known.reduce((a, b) => a + b) / known.length,
    };
}

/**
 * All of a few, or the highest of many.
 * @param {Across} across
 * @param {(rank: Figure) => string} address
 */
function rankList({ spread, values, format, tone }, address, highest = 8) {
    const all = [...values.keys()],
        most = largest(values);
    const shown =
        all.length <= RANKS_LISTED
            ? all
            : all.sort((a, b) => (values[b] ?? 0) - (values[a] ?? 0)).slice(0, highest);
    return h(
        "div.ranks",
        {},
        shown.map((i) => {
            const rank = spread.ranks[i];
            const attributes = {
                href: address(rank),
                title: spread.hosts[i],
                "data-key": `${tone} ${rankName(rank)}`,
                "aria-current": chosen("rank") === String(rank ?? "none"),
            };
            return h(
                "a",
                attributes,
                h("span", {}, rankName(rank)),
                bar(ratio(values[i], most), tone),
                h("span.figure", {}, format(values[i])),
            );
        }),
    );
}

/**
 * Where ranks share a column, it is solid up to their least and pale up to their most.
 * @param {Across} across
 * @param {(rank: Figure) => void} pick
 */
function rankColumns(across, pick, height = 150) {
    const { spread, values, format, tone } = across,
        top = largest(values) || 1;
    /** @param {Rect} plot */
    const columnsIn = (plot) => Math.min(values.length, Math.ceil(plot.width / 2));
    /** @param {number} column @param {number} columns the indexes of its least and its most */
    function extremes(column, columns) {
        const first = Math.ceil((column * values.length) / columns);
        let least = first,
            most = first;
        for (let i = first; i < ((column + 1) * values.length) / columns; i++) {
            if ((values[i] ?? 0) < (values[least] ?? 0)) least = i;
            if ((values[i] ?? 0) > (values[most] ?? 0)) most = i;
        }
        return [least, most];
    }
    /** @param {number} x @param {Rect} plot */
    const highestAt = (x, plot) => extremes(Math.floor(x * columnsIn(plot)), columnsIn(plot))[1];
    return chart("By rank", height, {
        paint(pen, plot) {
            const columns = columnsIn(plot),
                width = plot.width / columns,
                gap = width > 5 ? 1 : 0;
            leftAxis(
                pen,
                plot,
                ticks(0, top, 3).map((value) => [1 - value / top, format(value)]),
                true,
            );
            bottomAxis(
                pen,
                plot,
                cellMarks(values.length, plot.width / 70, (i) => String(spread.ranks[i] ?? "–")),
            );
            pen.fillStyle = colour(tone);
            for (let column = 0; column < columns; column++) {
                const left = Math.round(column * width),
                    right = Math.round((column + 1) * width);
                extremes(column, columns).forEach((i, isMost) => {
                    pen.globalAlpha = isMost ? 0.45 : 1;
                    pen.fillRect(
                        plot.x + left,
                        plot.y + plot.height,
                        right - left - gap,
                        (-plot.height * (values[i] ?? 0)) / top,
                    );
                });
            }
        },
        tip: (x, _, plot) => rankTip(across, highestAt(x, plot)),
        click: (x, _, plot) => pick(spread.ranks[highestAt(x, plot)]),
    });
}

/**
 * A cell for each rank, in rows of a power of two, where a node or a pattern stands out.
 * @param {Across} across
 */
function rankGrid(across) {
    const { spread, values, format } = across,
        range = rankRange(across);
    if (!range) return null;
    const least = Math.min(range.least, 0.8 * range.most); // so that like figures look alike
    const columns = 2 ** Math.ceil(Math.log2(Math.sqrt(values.length))),
        rows = Math.ceil(values.length / columns);
    /** @param {number} x @param {number} y */
    const indexAt = (x, y) =>
        Math.min(Math.floor(y * rows) * columns + Math.floor(x * columns), values.length - 1);
    const picture = chart("Map of the ranks", clamp(rows * 22, 60, 240) + 34, {
        paint(pen, plot) {
            const width = plot.width / columns,
                height = plot.height / rows,
                gap = Math.min(width, height) > 6 ? 1 : 0;
            /** @param {number} i */
            function cell(i) {
                const x = Math.round((i % columns) * width),
                    y = Math.round(Math.floor(i / columns) * height);
                return {
                    x: plot.x + x,
                    y: plot.y + y,
                    width: Math.round(((i % columns) + 1) * width) - x - gap,
                    height: Math.max(
                        Math.round((Math.floor(i / columns) + 1) * height) - y - gap,
                        1,
                    ),
                };
            }
            const unknown = colour("line");
            values.forEach((value, i) => {
                const { x, y, width, height } = cell(i);
                pen.fillStyle =
                    value == null ? unknown : ramp((value - least) / (range.most - least || 1));
                pen.fillRect(x, y, width, height);
            });
            leftAxis(
                pen,
                plot,
                cellMarks(rows, 5, (row) => rankName(spread.ranks[row * columns])),
            );
            bottomAxis(
                pen,
                plot,
                cellMarks(columns, 5, (column) => `+${column}`),
            );
            const picked = spread.ranks.indexOf(chosenNumber("rank") ?? -1);
            if (picked >= 0) outline(pen, cell(picked));
        },
        tip: (x, y) => rankTip(across, indexAt(x, y)),
        click: (x, y) => choose(rankToggle(spread.ranks[indexAt(x, y)])),
    });
    return [picture, rampLegend(format(least), format(range.most))];
}
