// What the pointer and the keys do to the timeline. The address holds all of it.

const SHORTEST_SPAN_S = 1e-7;
const FEWEST_ROWS = 4;

/**
 * What the address asks for, within the trace.
 * @param {Picture} picture
 * @returns {Span}
 */
function chosenSpan({ trace: { from_s, to_s, rows: all } }) {
    const wanted = (chosenNumber("to") ?? to_s) - (chosenNumber("from") ?? from_s);
    const length =
        wanted > 0 ? Math.min(Math.max(wanted, SHORTEST_SPAN_S), to_s - from_s) : to_s - from_s;
    const from = clamp(chosenNumber("from") ?? from_s, from_s, to_s - length);
    const rows = clamp(Math.round(chosenNumber("rows") ?? all), Math.min(FEWEST_ROWS, all), all);
    return {
        from,
        to: from + length,
        rows,
        firstRow: clamp(Math.round(chosenNumber("top") ?? 0), 0, all - rows),
    };
}

const shownSpan = () => timeline.painting && chosenSpan(timeline.painting.picture);

/** The rank whose calls are asked for by its number, here or in another view. */
const soughtRank = () => chosenNumber("open") ?? (chosen("row") ? undefined : chosenNumber("rank"));

/** The thread whose calls are shown. */
function openRow() {
    const rank = soughtRank();
    return rank == null
        ? chosenNumber("row")
        : timeline.painting?.picture.stacks.find((each) => each.rank === rank)?.row;
}

/** @param {Span} span @returns {Choices} */
function spanChoices({ from, to, firstRow, rows }) {
    const isAll = Math.round(rows) >= (timeline.painting?.picture.trace.rows ?? 0);
    return {
        from: from.toFixed(9),
        to: to.toFixed(9),
        top: isAll || firstRow < 0.5 ? null : Math.round(firstRow),
        rows: isAll ? null : Math.round(rows),
    };
}

/** Scales the time about the fraction `pivot`, and shifts it by lengths and rows. */
function moveTimeline({ scale = 1, pivot = 0.5, shift = 0, down = 0 }, span = shownSpan()) {
    if (!span) return;
    const length = span.to - span.from,
        next = Math.max(length * scale, SHORTEST_SPAN_S);
    const from = span.from + length * (pivot + shift) - next * pivot;
    adjust(spanChoices({ from, to: from + next, firstRow: span.firstRow + down, rows: span.rows }));
}

/**
 * About the fraction `pivot` of the height; with none, around the open thread.
 * @param {number} scale
 * @param {number} [pivot]
 */
function scaleRows(scale, pivot) {
    const span = shownSpan(),
        row = pivot == null ? openRow() : undefined;
    if (!span) return;
    const rows = Math.max((scale > 1 ? Math.ceil : Math.floor)(span.rows * scale), FEWEST_ROWS);
    const firstRow =
        row == null ? span.firstRow + (span.rows - rows) * (pivot ?? 0.5) : row - rows / 2;
    adjust(spanChoices({ ...span, firstRow, rows }));
}

/**
 * Opens the next thread, and brings it into view.
 * @param {number} by
 */
function stepRow(by) {
    const span = shownSpan(),
        now = openRow();
    if (!span || !timeline.painting) return;
    const row = clamp(
        now == null ? span.firstRow : now + by,
        0,
        timeline.painting.picture.trace.rows - 1,
    );
    const { top } = spanChoices({
        ...span,
        firstRow: clamp(span.firstRow, row - span.rows + 1, row),
    });
    adjust({ row, open: null, top });
}

/** @param {number | undefined} row @param {number} time */
const markInstant = (row, time) => adjust({ row: row ?? null, open: null, at: time.toFixed(9) });

function markMiddle() {
    const span = shownSpan();
    if (span) markInstant(openRow() ?? span.firstRow, (span.from + span.to) / 2);
}

const wholeTimeline = () => choose({ from: null, to: null, top: null, rows: null });

/**
 * As fractions of the plot, and as a time and a row.
 * @param {MouseEvent} event
 */
function timelinePoint(event) {
    const plot = plotOf(/** @type {HTMLElement} */ (event.currentTarget)),
        span = shownSpan();
    const x = (event.offsetX - plot.x) / plot.width,
        y = (event.offsetY - plot.y) / plot.height;
    if (!span) return null;
    return {
        plot,
        span,
        x,
        y,
        isInside: x >= 0 && x < 1 && y >= 0 && y < 1,
        time: span.from + clamp(x, 0, 1) * (span.to - span.from),
        row: span.firstRow + clamp(Math.floor(y * span.rows), 0, span.rows - 1),
    };
}

/** @typedef {NonNullable<ReturnType<typeof timelinePoint>>} TimelinePoint */

/**
 * What a drag with Shift has framed.
 * @param {TimelinePoint} a
 * @param {TimelinePoint} b
 * @param {boolean} hasRows
 * @returns {Span}
 */
const framed = (a, b, hasRows) => ({
    ...a.span,
    from: Math.min(a.time, b.time),
    to: Math.max(a.time, b.time),
    ...(hasRows && { firstRow: Math.min(a.row, b.row), rows: Math.abs(a.row - b.row) + 1 }),
});

/** @param {WheelEvent} event */
function turnWheel(event) {
    const point = timelinePoint(event),
        pixels = event.deltaMode ? 30 : 1;
    if (!point?.isInside) return;
    event.preventDefault();
    if (event.shiftKey)
        scaleRows(Math.exp(((event.deltaY || event.deltaX) * pixels) / 300), point.y);
    else
        moveTimeline({
            scale: Math.exp((event.deltaY * pixels) / 300),
            pivot: point.x,
            shift: (event.deltaX * pixels) / 1000,
        });
}

/**
 * The listeners of a canvas that has time from left to right.
 * @param {boolean} hasRows whether its rows are the threads
 * @param {(event: MouseEvent, point: TimelinePoint) => string[]} describe
 */
function timelineListeners(hasRows, describe) {
    /** @type {{start: TimelinePoint, isFraming: boolean, hasMoved: boolean} | null} */
    let drag = null;
    const stop = () => (drag = timeline.frame = null);
    return {
        onpointerdown(/** @type {PointerEvent} */ event) {
            const start = timelinePoint(event);
            if (event.button || !start) return;
            /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
            drag = { start, isFraming: event.shiftKey, hasMoved: false };
        },
        onpointermove(/** @type {MouseEvent} */ event) {
            const point = timelinePoint(event);
            showTip(event, !drag && point?.isInside ? describe(event, point) : []);
            if (!drag || !point) return;
            const { start } = drag,
                shift = start.x - point.x,
                down = start.y - point.y;
            if (
                !(drag.hasMoved ||=
                    Math.hypot(shift * point.plot.width, down * point.plot.height) > 3)
            )
                return;
            if (!drag.isFraming)
                return moveTimeline(
                    { shift, down: hasRows ? down * start.span.rows : 0 },
                    start.span,
                );
            timeline.frame = framed(start, point, hasRows);
            draw();
        },
        onpointerup() {
            const start = drag && !drag.hasMoved ? drag.start : null,
                { frame } = timeline;
            stop();
            if (frame) choose(spanChoices(frame));
            else if (start?.isInside) markInstant(hasRows ? start.row : openRow(), start.time);
        },
        onpointercancel: stop,
        onpointerleave: (/** @type {MouseEvent} */ event) => showTip(event, []),
        onwheel: turnWheel,
    };
}

/** @param {PointerEvent} event */
function dragSummary(event) {
    const point = timelinePoint(event),
        whole = timeline.summary?.span;
    if (!point || !whole || event.buttons !== 1) return;
    const { from, to } = point.span,
        time = whole.from + point.x * (whole.to - whole.from);
    /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
    moveTimeline({
        shift: (time - from) / (to - from) - 0.5,
        scale: to - from > 0.999 * (whole.to - whole.from) ? 0.1 : 1,
    });
}

const timelineKeys = onKeys({
    "+": () => moveTimeline({ scale: 0.5 }),
    "=": () => moveTimeline({ scale: 0.5 }),
    "-": () => moveTimeline({ scale: 2 }),
    "<": () => scaleRows(0.5),
    ">": () => scaleRows(2),
    ArrowLeft: () => moveTimeline({ shift: -0.2 }),
    ArrowRight: () => moveTimeline({ shift: 0.2 }),
    ArrowUp: () => stepRow(-1),
    ArrowDown: () => stepRow(1),
    PageUp: () => moveTimeline({ down: -(shownSpan()?.rows ?? 0) }),
    PageDown: () => moveTimeline({ down: shownSpan()?.rows }),
    Enter: markMiddle,
    Escape: wholeTimeline,
});
