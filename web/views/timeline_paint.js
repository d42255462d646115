// Paints a picture of the timeline into whatever span is on screen, so a pan shows at once.

/**
 * @typedef {{from: number, to: number, firstRow: number, rows: number}} Span
 * @typedef {{picture: Picture, pixels: Uint16Array[], image: HTMLCanvasElement, regions: Named[]}} Painting
 */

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
        [47, 184, 145],
        [130, 214, 184],
        [30, 158, 126],
    ],
    library: [
        [214, 143, 182],
        [232, 184, 212],
        [190, 122, 190],
    ],
    root: [[160, 176, 194]],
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

/**
 * The picture's regions, the one with the most pixels first.
 * @param {Picture} picture
 * @param {Uint16Array[]} pixels
 */
function regionsByArea({ names }, pixels) {
    const counts = new Uint32Array(names.length);
    for (const row of pixels) for (let x = 0; x < row.length; x++) counts[row[x]]++;
    return [...counts.keys()].sort((a, b) => counts[b] - counts[a]).flatMap((i) => names[i] ?? []);
}

/** @param {string} text 16-bit numbers, low byte first, in base 64 */
function decodePixels(text) {
    const raw = atob(text),
        pixels = new Uint16Array(raw.length / 2);
    for (let x = 0; x < pixels.length; x++)
        pixels[x] = raw.charCodeAt(2 * x) | (raw.charCodeAt(2 * x + 1) << 8);
    return pixels;
}

/** @param {Picture} picture @returns {Painting} */
function paintingOf(picture) {
    const pixels = picture.rows.map((row) => decodePixels(row.pixels)),
        columns = pixels[0].length;
    const regions = regionsByArea(picture, pixels);
    regions.forEach(shadeOf);
    const colours = picture.names.map((region) =>
        region ? [...shadeOf(region), 255] : [0, 0, 0, 0],
    );
    const packed = new Uint32Array(Uint8Array.from(colours.flat()).buffer);
    const data = new ImageData(columns, pixels.length),
        words = new Uint32Array(data.data.buffer);
    pixels.forEach((row, y) => {
        for (let x = 0; x < columns; x++) words[y * columns + x] = packed[row[x]];
    });
    const image = Object.assign(document.createElement("canvas"), {
        width: columns,
        height: pixels.length,
    });
    image.getContext("2d")?.putImageData(data, 0, 0);
    return { picture, pixels, image, regions };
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

/** @param {Pen} pen @param {Rect} plot @param {Span} span @param {Painting} painting */
function paintNames(pen, plot, span, { picture, pixels }) {
    const { x, y } = scalesOf(plot, span),
        left = x(picture.from_s),
        step = (x(picture.to_s) - left) / pixels[0].length;
    const level = plot.height / span.rows > 44 ? 0.27 : 0.5; // clear of the messages' ends
    pixels.forEach((row, index) => {
        for (let start = 0, end = 1; end <= row.length; end++) {
            if (row[end] === row[start]) continue;
            const from = Math.max(left + start * step, plot.x),
                room = Math.min(left + end * step, plot.x + plot.width) - from - 8;
            const name = picture.names[row[start]]?.name,
                letters = Math.floor(room / 7);
            if (name && letters >= Math.min(name.length, 10)) {
                const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
                write(pen, text, from + 4, y(picture.first_row + index + level), "left", "#14202b");
            }
            start = end;
        }
    });
}

/**
 * From a sender to a dot at the receiver.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Picture} picture
 */
function paintMessages(pen, plot, span, picture) {
    const { x, y } = scalesOf(plot, span),
        messages = picture.messages ?? [];
    pen.strokeStyle = pen.fillStyle = colour("ink");
    pen.globalAlpha = messages.length > 300 ? 0.4 : 0.8;
    pen.beginPath();
    for (const [from, sent, to, received] of messages) {
        pen.moveTo(x(sent), y(from + 0.5));
        pen.lineTo(x(received), y(to + 0.5));
    }
    pen.stroke();
    for (const [, , to, received] of messages) pen.fillRect(x(received) - 2, y(to + 0.5) - 2, 4, 4);
    pen.globalAlpha = 1;
}

/**
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Painting} painting
 * @param {boolean} hasMessages
 */
function paintTimeline(pen, plot, span, painting, hasMessages) {
    const { picture, image } = painting,
        { x, y } = scalesOf(plot, span),
        rowHeight = plot.height / span.rows;
    bottomAxis(pen, plot, timeMarks(span.from, span.to, plot));
    leftAxis(
        pen,
        plot,
        cellMarks(
            span.rows,
            plot.height / 14,
            (i) => picture.rows[span.firstRow + i - picture.first_row]?.label ?? "",
        ),
    );
    pen.save();
    pen.beginPath();
    pen.rect(plot.x, plot.y, plot.width, plot.height);
    pen.clip();
    pen.imageSmoothingEnabled = false;
    pen.drawImage(
        image,
        x(picture.from_s),
        y(picture.first_row),
        x(picture.to_s) - x(picture.from_s),
        image.height * rowHeight,
    );
    const gap = Math.round(rowHeight / 6);
    for (let row = 0; row <= span.rows; row++)
        pen.clearRect(plot.x, Math.round(plot.y + row * rowHeight - gap / 2), plot.width, gap);
    if (hasMessages) paintMessages(pen, plot, span, picture);
    if (rowHeight >= 16) paintNames(pen, plot, span, painting);
    pen.restore();
}

/** @param {Painting} painting */
const timelineLegend = ({ regions }) =>
    legend(regions.slice(0, 10).map((region) => [`rgb(${shadeOf(region).join()})`, region.name]));
