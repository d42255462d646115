// Each thread's innermost region over time, with the messages between them.

const TIMELINE_ROWS = 64;
const SHORTEST_SPAN_S = 1e-7;

const timeline = {
    /** @type {Painting | null} */ painting: null,
    /** @type {Reply<unknown>} */ reply: {},
    /** @type {{x: number, y: number, span: Span, hasMoved: boolean} | null} */ drag: null,
    reading: Date.now(),
    asked: "",
    isAsking: false,
    sawRunning: false,
    notice: "",
    heading: h("div.heading"),
    above: h("div"),
    below: h("div"),
};

/**
 * What the address asks for, within the trace.
 * @param {Picture} picture
 * @returns {Span}
 */
function chosenSpan(picture) {
    const { from_s, to_s } = picture.trace,
        all = embedded ? picture.rows.length : picture.trace.rows;
    const wanted = (chosenNumber("to") ?? to_s) - (chosenNumber("from") ?? from_s),
        rows = Math.min(all, TIMELINE_ROWS);
    const length = wanted > 0 ? clamp(wanted, SHORTEST_SPAN_S, to_s - from_s) : to_s - from_s;
    const from = clamp(chosenNumber("from") ?? from_s, from_s, to_s - length);
    return {
        from,
        to: from + length,
        rows,
        firstRow: clamp(Math.round(chosenNumber("top") ?? 0), 0, all - rows),
    };
}

/**
 * Scales the span about the fraction `pivot`, and shifts it by lengths and rows.
 * @param {Span} span
 */
function moveSpan(span, { scale = 1, pivot = 0.5, shift = 0, down = 0 }) {
    const length = span.to - span.from,
        next = Math.max(length * scale, SHORTEST_SPAN_S);
    const from = span.from + length * (pivot + shift) - next * pivot,
        top = Math.round(span.firstRow + down);
    adjust({ from: from.toFixed(9), to: (from + next).toFixed(9), top: top > 0 ? top : null });
}

/** @param {Parameters<typeof moveSpan>[1]} move */
const moveTimeline = (move) =>
    timeline.painting && moveSpan(chosenSpan(timeline.painting.picture), move);

const wholeTimeline = () => choose({ from: null, to: null, top: null });

/** @param {MouseEvent} event */
function timelinePoint(event) {
    const plot = plotOf(timelineCanvas),
        { painting } = timeline;
    const x = (event.offsetX - plot.x) / plot.width,
        y = (event.offsetY - plot.y) / plot.height;
    if (!painting || x < 0 || x >= 1 || y < 0 || y >= 1) return null;
    const span = chosenSpan(painting.picture);
    return {
        painting,
        x,
        time: span.from + x * (span.to - span.from),
        row: span.firstRow + Math.floor(y * span.rows),
    };
}

/** @param {MouseEvent} event */
function timelineTip(event) {
    const point = timelinePoint(event);
    if (!point) return [];
    const { picture, pixels } = point.painting,
        index = point.row - picture.first_row;
    const column = Math.floor(
        ((point.time - picture.from_s) / (picture.to_s - picture.from_s)) * pixels[0].length,
    );
    const region = picture.names[pixels[index]?.[column]];
    return region === undefined
        ? []
        : [
              region?.name ?? "not traced",
              `${picture.rows[index].label} at ${point.time.toFixed(6)} s`,
          ];
}

/** @param {MouseEvent} event */
function dragTimeline(event) {
    const { drag } = timeline,
        plot = plotOf(timelineCanvas);
    showTip(event, drag ? [] : timelineTip(event));
    if (
        !drag ||
        !(drag.hasMoved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 3)
    )
        return;
    moveSpan(drag.span, {
        shift: (drag.x - event.clientX) / plot.width,
        down: ((drag.y - event.clientY) / plot.height) * drag.span.rows,
    });
}

const timelineCanvas = h("canvas.timeline", {
    role: "application",
    "aria-label": "Threads over time",
    tabindex: 0,
    "data-key": "timeline",
    onpointerdown(/** @type {PointerEvent} */ event) {
        timelineCanvas.setPointerCapture(event.pointerId);
        timeline.drag = timeline.painting && {
            x: event.clientX,
            y: event.clientY,
            span: chosenSpan(timeline.painting.picture),
            hasMoved: false,
        };
    },
    onpointermove: dragTimeline,
    onpointerup(/** @type {MouseEvent} */ event) {
        const point = timeline.drag?.hasMoved ? null : timelinePoint(event);
        timeline.drag = null;
        if (point && !embedded) adjust({ row: point.row, at: point.time.toFixed(9) });
    },
    onpointercancel: () => (timeline.drag = null),
    onpointerleave: (/** @type {MouseEvent} */ event) => showTip(event, []),
    onwheel(/** @type {WheelEvent} */ event) {
        const point = timelinePoint(event);
        if (!point) return;
        event.preventDefault();
        const pixels = event.deltaMode ? 30 : 1;
        moveTimeline({
            scale: Math.exp((event.deltaY * pixels) / 300),
            pivot: point.x,
            shift: (event.deltaX * pixels) / 1000,
        });
    },
    onkeydown: onKeys({
        "+": () => moveTimeline({ scale: 0.5 }),
        "=": () => moveTimeline({ scale: 0.5 }),
        "-": () => moveTimeline({ scale: 2 }),
        ArrowLeft: () => moveTimeline({ shift: -0.2 }),
        ArrowRight: () => moveTimeline({ shift: 0.2 }),
        ArrowUp: () => moveTimeline({ down: -8 }),
        ArrowDown: () => moveTimeline({ down: 8 }),
        PageUp: () => moveTimeline({ down: -TIMELINE_ROWS }),
        PageDown: () => moveTimeline({ down: TIMELINE_ROWS }),
        Escape: wholeTimeline,
    }),
});

/** One question is under way at a time, and the next is about wherever the user is by then. */
async function fetchPicture() {
    const span = timeline.painting && chosenSpan(timeline.painting.picture);
    const columns = clamp(Math.round(plotOf(timelineCanvas).width), 100, 4096);
    const options = {
        reading: timeline.reading,
        columns,
        rows: TIMELINE_ROWS,
        from_s: span?.from,
        to_s: span?.to,
        first_row: span?.firstRow,
    };
    const key = keyOf("timeline", options);
    if (timeline.isAsking || timeline.asked === key || timeline.reply.error) return;
    Object.assign(timeline, { asked: key, isAsking: true });
    const reply = embedded ? ask("timeline") : await send("timeline", options);
    Object.assign(timeline, {
        reply,
        isAsking: false,
        painting: reply.result ? paintingOf(reply.result) : timeline.painting,
    });
    queueMicrotask(draw);
}

function readTraceAgain() {
    Object.assign(timeline, {
        reading: Date.now(),
        painting: null,
        reply: {},
        asked: "",
        notice: "",
    });
    draw();
}

async function startTrace() {
    const { error } = await send("trace.start", {});
    timeline.notice = error ? sentence(error.message) : "Tracing for 5 s…";
    draw();
    if (!error) setTimeout(readTraceAgain, 5500);
}

function timelineMoment() {
    const row = chosenNumber("row"),
        at_s = chosenNumber("at");
    const moment =
        !embedded &&
        row != null &&
        at_s != null &&
        ask("moment", { reading: timeline.reading, row, at_s }).result;
    if (!moment) return null;
    const { label, region, from_s, to_s } = moment;
    return h(
        "p.subject",
        { role: "status" },
        `${label}: `,
        region ? named(region.kind, region.name) : "not traced",
        from_s != null &&
            to_s != null &&
            ` for ${seconds(to_s - from_s)} without a call or return, from ${from_s.toFixed(6)} s`,
    );
}

/** @param {Painting} painting @param {Span} span */
function timelineNotes(painting, span) {
    const { trace, messages } = painting.picture;
    return [
        timelineLegend(painting),
        timelineMoment(),
        note(
            `${seconds(span.to - span.from)} of ${seconds(trace.to_s - trace.from_s)}, ${count(span.rows)} of ${plural(trace.rows, "thread")}. `,
            `The trace has ${plural(trace.events, "event")} and ${plural(trace.messages, "message")}. `,
            messages
                ? `Messages in view: ${count(messages.length)}.`
                : `Over 1,000 messages are in view, too many to draw${embedded ? "." : ": zoom in."}`,
        ),
        note(
            "Drag or use the arrows to pan, and the wheel or + and − to zoom. ",
            embedded
                ? "This file holds 4,096 instants of up to 128 threads; perfctl web zooms down to single calls."
                : "A pixel shows one instant within it; click for the exact times.",
        ),
        trace.lost_events > 0 &&
            h(
                "p.warning",
                {},
                `${plural(trace.lost_events, "event")} were lost; the gaps are blank.`,
            ),
        trace.warnings.map((each) => h("p.warning", {}, sentence(each))),
    ];
}

/** It stays, since a drag would end with its canvas. */
const timelineCard = h(
    "section.card",
    { "aria-label": "Timeline" },
    timeline.heading,
    timeline.above,
    timelineCanvas,
    timeline.below,
);

function timelineView() {
    const { painting, reply } = timeline,
        span = painting && chosenSpan(painting.picture);
    const mayTrace = isRunning() && !ask("summary").result?.job.trace?.on;
    fill(
        timeline.heading,
        h("h2", {}, "Timeline"),
        h(
            "span.controls",
            {},
            (painting?.picture.trace.rows ?? 0) > TIMELINE_ROWS &&
                field("top", "First row, as 512", false),
            !!painting?.picture.trace.messages &&
                switcher("messages", [
                    [null, "Messages"],
                    ["off", "None"],
                ]),
            painting && button("Show all", wholeTimeline),
            mayTrace && button("Trace for 5 s", startTrace),
            !embedded &&
                (isRunning() || timeline.sawRunning || reply.error) &&
                button("Read the trace again", readTraceAgain),
        ),
    );
    timeline.sawRunning ||= isRunning();
    fill(
        timeline.above,
        timeline.notice && h("p.subject", { role: "status" }, timeline.notice),
        !reply.result && given(reply, () => null),
    );
    fill(timeline.below, painting && span && timelineNotes(painting, span));
    timelineCanvas.style.height = `${span ? clamp(span.rows * 64, 0, Math.max(innerHeight - 330, span.rows * 6)) + 34 : 0}px`;
    afterLayout.push(() => {
        if (painting && span)
            paintTimeline(
                penFor(timelineCanvas),
                plotOf(timelineCanvas),
                span,
                painting,
                !chosen("messages"),
            );
        fetchPicture();
        timelineCanvas.setAttribute("aria-busy", String(timeline.isAsking));
    });
    return timelineCard;
}
