// Paints a picture of the timeline into whatever span is on screen, so a pan shows at once.

const NAMED_ROW_HEIGHT = 15;
const SUMMARY_STEPS = 150;
const SUMMARY_REGIONS = 24;

/**
 * A module or a namespace is the first to go. Too few letters give nothing.
 * @param {string} name
 * @param {number} letters
 */
function nameWithin(name, letters) {
    const short = name.length > letters ? name.replace(/^[\w.:]+:(?=.)/, "…") : name;
    return short.length <= letters ? short : letters >= 8 ? `${short.slice(0, letters - 1)}…` : "";
}

/**
 * Each call that is wide enough gets an edge and its name.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Sheet} sheet
 */
function paintCalls(pen, plot, span, sheet) {
    const { x, y } = scalesOf(plot, span),
        left = x(sheet.span.from),
        height = plot.height / span.rows;
    const level = height > 44 ? 0.27 : 0.52; // clear of the messages' ends
    const pale = colour("faint");
    for (let row = span.firstRow; row < span.firstRow + span.rows; row++) {
        const line = sheet.lines.length === sheet.span.rows && sheet.lines[lineAt(sheet, row)];
        if (!line) continue;
        eachRun(line, x(sheet.span.to) - left, (index, start, end) => {
            const from = Math.max(left + start, plot.x),
                room = Math.min(left + end, plot.x + plot.width) - from;
            if (room < 8) return;
            const region = /** @type {Named} */ (sheet.names[index]);
            if (start) pen.clearRect(Math.round(left + start), y(row), 1, height);
            const text = nameWithin(region.name, Math.floor((room - 8) / 7));
            if (text)
                write(
                    pen,
                    text,
                    from + 5,
                    y(row + level),
                    "left",
                    isSought(region) ? INK_ON_SHADES : pale,
                );
        });
    }
}

/**
 * Leaves the pen inside the plot. Rows that are thinner than a pixel blend.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Sheet} sheet
 */
function paintSheet(pen, plot, span, sheet) {
    const { x, y } = scalesOf(plot, span),
        { from, to, firstRow, rows } = sheet.span,
        height = plot.height / span.rows;
    const labelOf = (/** @type {number} */ i) => labelsAt(sheet, span.firstRow + i)[0];
    bottomAxis(pen, plot, timeMarks(span.from, span.to, plot));
    leftAxis(pen, plot, cellMarks(span.rows, plot.height / (height < 7 ? 40 : 14), labelOf));
    pen.beginPath();
    pen.rect(plot.x, plot.y - 6, plot.width, plot.height + 6);
    pen.clip();
    pen.imageSmoothingEnabled = height * devicePixelRatio < 1;
    pen.drawImage(imageOf(sheet), x(from), y(firstRow), x(to) - x(from), rows * height);
    pen.clearRect(plot.x, plot.y - 6, plot.width, 6);
    const gap = height < 6 ? 0 : Math.round(height / 12 + 0.1);
    for (let row = 1; gap && row < span.rows; row++)
        pen.clearRect(plot.x, Math.round(plot.y + row * height - gap / 2), plot.width, gap);
    if (height >= NAMED_ROW_HEIGHT) paintCalls(pen, plot, span, sheet);
}

/**
 * An arrowhead beside the open thread.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {number} row
 */
function paintOpenRow(pen, plot, span, row) {
    const middle = scalesOf(plot, span).y(row + 0.5),
        edge = plot.x + plot.width;
    if (middle < plot.y || middle > plot.y + plot.height) return;
    pen.fillStyle = colour("accent");
    pen.beginPath();
    for (const [right, down] of [
        [3, 0],
        [13, -6],
        [13, 6],
    ])
        pen.lineTo(edge + right, middle + down);
    pen.fill();
}

/** @param {Pen} pen @param {Rect} plot @param {Span} span @param {number | undefined} time */
function paintInstant(pen, plot, span, time) {
    if (time == null) return;
    const x = Math.round(scalesOf(plot, span).x(time));
    pen.fillStyle = "#fff";
    pen.fillRect(x - 1, 0, 3, plot.y + plot.height);
    pen.fillStyle = INK_ON_SHADES;
    pen.fillRect(x, 0, 1, plot.y + plot.height);
}

/**
 * For each step of time, what share of the threads is in each region; MPI on top.
 * @param {Painting} whole
 * @param {number} height
 */
function summaryImage(whole, height) {
    const { lines } = whole.threads,
        width = SUMMARY_STEPS;
    const layers = regionsByArea(whole)
        .slice(0, SUMMARY_REGIONS)
        .sort((a, b) => Number(a.region.kind === "mpi") - Number(b.region.kind === "mpi"));
    const sums = new Map(layers.map(({ index }) => [index, new Float32Array(width + 1)])),
        others = new Float32Array(width + 1);
    for (const line of lines)
        eachRun(line, width, (name, from, to) => {
            const sum = sums.get(name) ?? others;
            for (let x = Math.floor(from); x < to; x++)
                sum[x] += Math.min(to, x + 1) - Math.max(from, x);
        });
    const image = Object.assign(document.createElement("canvas"), { width, height });
    const pen = /** @type {Pen} */ (image.getContext("2d")),
        tops = new Float32Array(width + 1).fill(height);
    pen.globalCompositeOperation = "lighter"; // two layers fill the pixel that they share
    const shades = [SHADES.root[0], ...layers.map(({ region }) => shadeOf(region))];
    [others, ...sums.values()].forEach((sum, layer) => {
        pen.fillStyle = `rgb(${shades[layer].join()})`;
        sum.forEach((part, x) => {
            const thickness = (part / lines.length) * height;
            if (part) pen.fillRect(x, (tops[x] -= thickness), 1, thickness);
        });
    });
    return image;
}

/**
 * The whole trace, and in it the span on screen.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {{span: Span, image: HTMLCanvasElement}} summary
 */
function paintSummary(pen, plot, span, summary) {
    const { x } = scalesOf(plot, summary.span),
        left = x(span.from),
        width = x(span.to) - left;
    write(pen, "all", plot.x - 7, plot.y + plot.height / 2, "right");
    pen.imageSmoothingEnabled = false;
    pen.drawImage(summary.image, plot.x, plot.y, plot.width, plot.height);
    if (width > plot.width - 1) return;
    pen.fillStyle = colour("card");
    pen.globalAlpha = 0.45;
    pen.fillRect(plot.x, plot.y, left - plot.x, plot.height);
    pen.fillRect(left + width, plot.y, plot.x + plot.width - left - width, plot.height);
    pen.globalAlpha = 1;
    outline(pen, { x: left, y: plot.y, width, height: plot.height });
}
