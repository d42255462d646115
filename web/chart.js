// Charts on a canvas, in the colours of the style sheet.

/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {string} name */
const colour = (name) =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * Clears the canvas, at its size on screen.
 * @param {HTMLElement} element
 */
function penFor(element) {
    const canvas = /** @type {HTMLCanvasElement} */ (element);
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const pen = /** @type {Pen} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11.5px ${colour("sans")}`;
    pen.textBaseline = "middle";
    return pen;
}

/**
 * Inside the room for the axes.
 * @param {HTMLElement} canvas
 * @returns {Rect}
 */
const plotOf = (canvas) => ({
    x: 72,
    y: 8,
    width: Math.max(canvas.clientWidth - 92, 1),
    height: canvas.clientHeight - 34,
});

/**
 * `tip` and `click` get fractions of the plot's width and height, from its top left.
 * @param {string} label @param {number} height
 * @param {{paint: (pen: Pen, plot: Rect) => void, tip?: (x: number, y: number, plot: Rect) => string[],
 *          click?: (x: number, y: number, plot: Rect) => void, keys?: Record<string, () => unknown>}} chart
 */
function chart(label, height, { paint, tip: describe, click, keys }) {
    /**
     * @template T
     * @param {MouseEvent} event
     * @param {((x: number, y: number, plot: Rect) => T) | undefined} act
     */
    function at(event, act) {
        const plot = plotOf(canvas);
        const x = (event.offsetX - plot.x) / plot.width,
            y = (event.offsetY - plot.y) / plot.height;
        return x >= 0 && x < 1 && y >= 0 && y < 1 ? act?.(x, y, plot) : undefined;
    }
    const canvas = h(`canvas.${click ? "clickable" : ""}`, {
        role: keys ? "application" : "img",
        "aria-label": label,
        "data-key": label,
        tabindex: keys ? 0 : null,
        style: { height: `${height}px` },
        onpointermove: (/** @type {MouseEvent} */ event) =>
            showTip(event, at(event, describe) ?? []),
        onpointerleave: (/** @type {MouseEvent} */ event) => showTip(event, []),
        onclick: (/** @type {MouseEvent} */ event) => at(event, click),
        onkeydown: onKeys(keys ?? {}),
    });
    afterLayout.push(() => paint(penFor(canvas), plotOf(canvas)));
    return canvas;
}

/**
 * Round numbers between two, about `wanted` of them.
 * @param {number} from
 * @param {number} to
 * @param {number} wanted
 */
function ticks(from, to, wanted, leastStep = 0) {
    const rough = Math.max((to - from) / Math.max(wanted, 1), leastStep);
    if (!(rough > 0)) return [from];
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((each) => each * power >= rough * 0.999) ?? 10);
    const first = Math.ceil(from / step);
    return Array.from(
        { length: clamp(Math.floor(to / step) - first + 1, 0, 100) },
        (_, i) => (first + i) * step,
    );
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 */
function write(pen, text, x, y, align, ink = colour("faint")) {
    pen.fillStyle = ink;
    pen.textAlign = align;
    pen.fillText(printable(text), x, y);
}

/** @typedef {[fraction: number, text: string][]} Marks */

/** @param {Pen} pen @param {Rect} plot @param {Marks} marks */
function bottomAxis(pen, plot, marks, hasGrid = false) {
    for (const [fraction, text] of marks) {
        const x = Math.round(plot.x + fraction * plot.width),
            bottom = plot.y + plot.height;
        const half = pen.measureText(text).width / 2;
        pen.fillStyle = colour("line");
        pen.fillRect(x, hasGrid ? plot.y : bottom, 1, hasGrid ? plot.height + 4 : 4);
        write(pen, text, Math.min(x, plot.x + plot.width + 18 - half), bottom + 15, "center");
    }
}

/**
 * Fractions count from the top.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Marks} marks
 */
function leftAxis(pen, plot, marks, hasGrid = false) {
    for (const [fraction, text] of marks) {
        const y = Math.round(plot.y + fraction * plot.height);
        pen.fillStyle = colour("line");
        if (hasGrid) pen.fillRect(plot.x, y, plot.width, 1);
        write(pen, text, plot.x - 7, y, "right");
    }
}

/**
 * With as many digits as tell the marks apart.
 * @param {number} from
 * @param {number} to
 * @param {Rect} plot
 * @returns {Marks}
 */
function timeMarks(from, to, plot) {
    const times = ticks(from, to, plot.width / 100);
    const digits = clamp(
        Math.ceil(-Math.log10(times.length > 1 ? times[1] - times[0] : to - from) - 1e-3),
        0,
        9,
    );
    return times.map((time) => [(time - from) / (to - from), `${time.toFixed(digits)} s`]);
}

/**
 * At the middles of some of `number` cells.
 * @param {number} number
 * @param {number} wanted
 * @param {(index: number) => string} name
 * @returns {Marks}
 */
const cellMarks = (number, wanted, name) =>
    ticks(0, number - 1, wanted, 1).map((i) => [(i + 0.5) / number, name(i)]);

/** @param {Pen} pen @param {Rect} rect */
function outline(pen, { x, y, width, height }) {
    const pad = Math.max(1, 6 - Math.min(width, height) / 2);
    for (const [ink, thickness] of /** @type {const} */ ([
        ["card", 4],
        ["ink", 2],
    ])) {
        pen.strokeStyle = colour(ink);
        pen.lineWidth = thickness;
        pen.strokeRect(x - pad, y - pad, width + 2 * pad, height + 2 * pad);
    }
}

/** Viridis, whose lightness rises evenly, so that it reads with any colour vision. */
const VIRIDIS = [
    [68, 1, 84],
    [65, 68, 135],
    [42, 120, 142],
    [34, 168, 132],
    [122, 209, 81],
    [253, 231, 37],
];

/** Without the end that is like the background; more stands out more. */
const RAMPS = { dark: VIRIDIS.slice(1), light: VIRIDIS.slice(0, -1).reverse() };

const rampStops = () => (isDark() ? RAMPS.dark : RAMPS.light);

/** @param {number} fraction */
function ramp(fraction) {
    const stops = rampStops(),
        at = clamp(fraction, 0, 1) * (stops.length - 1),
        i = Math.min(Math.floor(at), stops.length - 2);
    return `rgb(${stops[i].map((low, k) => Math.round(low + (stops[i + 1][k] - low) * (at - i))).join()})`;
}

/** @param {number} fraction */
const inkOnRamp = (fraction) =>
    (isDark() ? fraction > 0.4 : fraction < 0.35) ? "#14202b" : "#fff";

/** @param {string} least @param {string} most */
function rampLegend(least, most) {
    const background = `linear-gradient(to right, ${rampStops()
        .map((each) => `rgb(${each.join()})`)
        .join()})`;
    return h("div.legend", {}, h("span", {}, least, h("i.ramp", { style: { background } }), most));
}
