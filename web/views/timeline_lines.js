// The lines of a timeline's picture, decoded and coloured.

/**
 * @typedef {{from: number, to: number, firstRow: number, rows: number}} Span
 * @typedef {{span: Span, names: Picture["names"], lines: Line[], columns: number,
 *            image?: HTMLCanvasElement, search?: string}} Sheet
 * @typedef {{picture: Picture, threads: Sheet, stacks: Sheet[], areas: Float64Array}} Painting
 */

const FIRST_LETTER = "#".charCodeAt(0);
const INK_ON_SHADES = "#14202b"; // they are light in both themes

/**
 * Shades of one hue for each kind, so that MPI stands apart with any colour vision.
 * @type {Record<string, number[][]>}
 */
const SHADES = {
    mpi: [
        [230, 159, 0],
        [240, 200, 80],
        [222, 116, 30],
        [247, 222, 140],
        [200, 134, 60],
        [255, 176, 96],
    ],
    code: [
        [86, 180, 233],
        [70, 144, 214],
        [160, 212, 244],
        [122, 156, 232],
        [96, 200, 214],
        [176, 190, 246],
    ],
    kernel: [
        [92, 220, 136],
        [130, 214, 184],
        [30, 158, 126],
    ],
    library: [
        [196, 135, 171],
        [232, 184, 212],
        [190, 122, 190],
    ],
    root: [[198, 197, 187]],
};

/**
 * By tone, the names that have been given a shade.
 * @type {Record<string, Map<string, number>>}
 */
const shadesGiven = {};

/**
 * A name keeps its shade, and the first names of a kind all differ.
 * @param {Named} region
 */
function shadeOf({ kind, name }) {
    const tone = toneOf(kind),
        given = (shadesGiven[tone] ??= new Map());
    if (!given.has(name)) given.set(name, given.size);
    return SHADES[tone][(given.get(name) ?? 0) % SHADES[tone].length];
}

/** @param {Named} region */
const shadeText = (region) => `rgb(${shadeOf(region).join()})`;

/**
 * Each stretch of one call, on a line that is `width` long.
 * @param {Line} line
 * @param {number} width
 * @param {(name: number, from: number, to: number) => unknown} visit
 */
function eachRun({ cells, text }, width, visit) {
    const step = width / cells;
    for (let i = 0, from = 0; i < text.length;) {
        const name = (text.charCodeAt(i++) - FIRST_LETTER) >> 1,
            next = i < text.length ? text.charCodeAt(i) - FIRST_LETTER : 0;
        const to = from + 1 + (next & 1 && (next + 1) >> 1);
        if (name) visit(name, from * step, to * step);
        i += next & 1;
        from = to;
    }
}

/**
 * Adds each name's share of the line. This and `paintLine` meet every cell of a picture, and with
 * `eachRun` they would take several times as long.
 * @param {Float64Array} areas
 * @param {Line} line
 */
function addAreas(areas, { cells, text }) {
    const step = 1 / cells;
    for (let i = 0, name = 0; i < text.length; i++) {
        const number = text.charCodeAt(i) - FIRST_LETTER;
        if (number & 1) areas[name] += step * ((number + 1) >> 1);
        else areas[(name = number >> 1)] += step;
    }
}

/**
 * @param {Int32Array} pixels which the line is stretched over
 * @param {Line} line
 * @param {Int32Array} colours by name
 */
function paintLine(pixels, { cells, text }, colours) {
    const step = pixels.length / cells;
    for (let i = 0, cell = 0, at = 0, colour = 0; i < text.length; i++) {
        const number = text.charCodeAt(i) - FIRST_LETTER;
        if (!(number & 1)) colour = colours[number >> 1];
        cell += number & 1 ? (number + 1) >> 1 : 1;
        for (const end = (cell * step + 0.5) | 0; at < end; at++) pixels[at] = colour;
    }
}

/** @param {Picture} picture @returns {Painting} */
function paintingOf(picture) {
    const { from_s: from, to_s: to, names } = picture;
    /** @type {(lines: Line[], firstRow: number, rows: number) => Sheet} */
    const sheetOf = (lines, firstRow, rows) => ({
        span: { from, to, firstRow, rows },
        names,
        columns: largest(lines.map((line) => line.cells)),
        lines,
    });
    const threads = sheetOf(picture.lines, picture.first_row, picture.rows),
        areas = new Float64Array(names.length);
    for (const line of threads.lines) addAreas(areas, line);
    areas[0] = 0; // not traced
    const stacks = picture.stacks.map(({ lines }) => sheetOf(lines, 0, lines.length));
    const painting = { picture, threads, stacks, areas };
    for (const { region } of regionsByArea(painting)) shadeOf(region);
    return painting;
}

/**
 * With their shares of the threads' time, the largest first.
 * @param {Painting} painting
 */
function regionsByArea({ picture, areas }) {
    const all = areas.reduce((sum, area) => sum + area, 0);
    return picture.names
        .flatMap((region, index) =>
            region && areas[index] ? [{ region, index, part: areas[index] / all }] : [],
        )
        .sort((a, b) => b.part - a.part);
}

/** @param {Named} region */
const isSought = ({ name }) => name.toLowerCase().includes(chosen("find")?.toLowerCase() ?? "");

/**
 * A pixel for each line and column. What a search does not find is pale.
 * @param {Sheet} sheet
 */
function imageOf(sheet) {
    if (sheet.image && sheet.search === chosen("find")) return sheet.image;
    const colours = sheet.names.flatMap((region) =>
        region ? [...shadeOf(region), isSought(region) ? 255 : 36] : [0, 0, 0, 0],
    );
    const packed = new Int32Array(Uint8Array.from(colours).buffer),
        { columns: width, lines } = sheet;
    const data = new ImageData(width, lines.length),
        pixels = new Int32Array(data.data.buffer);
    for (const [y, line] of lines.entries())
        paintLine(pixels.subarray(y * width, (y + 1) * width), line, packed);
    sheet.search = chosen("find");
    sheet.image = Object.assign(document.createElement("canvas"), { width, height: lines.length });
    sheet.image.getContext("2d")?.putImageData(data, 0, 0);
    return sheet.image;
}

/** @param {Sheet} sheet @param {number} row */
const lineAt = ({ span, lines }, row) =>
    Math.ceil(((row - span.firstRow + 1) * lines.length) / span.rows) - 1;

/**
 * Of the row's line: its first and last thread, or its depth.
 * @param {Sheet} sheet
 * @param {number} row
 */
function labelsAt(sheet, row) {
    const index = lineAt(sheet, row),
        line = sheet.lines[index];
    return line ? [line.label ?? `depth ${index}`, line.last_label ?? []].flat() : [""];
}

/**
 * Null where nothing was traced, and undefined outside the sheet.
 * @param {Sheet} sheet
 * @param {number} row
 * @param {number} time
 */
function regionAt(sheet, row, time) {
    const { from, to } = sheet.span,
        line = sheet.lines[lineAt(sheet, row)];
    if (!line || time < from || time >= to) return undefined;
    let found = 0;
    eachRun(line, to - from, (name, a, b) => a <= time - from && time - from < b && (found = name));
    return sheet.names[found];
}

/** @param {Rect} plot @param {Span} span */
function scalesOf(plot, span) {
    return {
        x: (/** @type {number} */ time) =>
            plot.x + ((time - span.from) / (span.to - span.from)) * plot.width,
        y: (/** @type {number} */ row) =>
            plot.y + ((row - span.firstRow) / span.rows) * plot.height,
    };
}
