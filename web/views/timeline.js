// A trace over time: all of it in a strip, each thread's innermost region, and one thread's calls.

const SUMMARY_HEIGHT = 36;
const STACK_HEIGHT = 200; // of which the threads give up as much

/** @param {MouseEvent} event @param {TimelinePoint} point */
function threadsTip(event, { plot, span, row, time }) {
    const { painting, overlay } = timeline,
        marked = overlay ? overlayTip(event, plot, span, overlay) : [];
    const region = painting ? regionAt(painting.threads, row, time) : undefined;
    if (marked.length || !painting || region === undefined) return marked;
    return [
        region?.name ?? "not traced",
        `${labelsAt(painting.threads, row).join(" to ")} at ${time.toFixed(6)} s`,
    ];
}

/** @param {MouseEvent} _ @param {TimelinePoint} point */
function stackTip(_, { y, time }) {
    const { calls } = timeline,
        region = calls && regionAt(calls, Math.floor(y * calls.span.rows), time);
    return region ? [region.name, `at ${time.toFixed(6)} s`] : [];
}

const timelineCanvases = {
    summary: h("canvas.whole-trace", {
        role: "img",
        "aria-label": "The whole trace",
        onpointerdown: dragSummary,
        onpointermove: dragSummary,
    }),
    threads: h("canvas.timeline", {
        role: "application",
        "aria-label": "Threads over time",
        tabindex: 0,
        "data-key": "timeline",
        onkeydown: timelineKeys,
        ...timelineListeners(true, threadsTip),
    }),
    stack: h("canvas.timeline", {
        role: "img",
        "aria-label": "One thread's calls over time",
        ...timelineListeners(false, stackTip),
    }),
};

/**
 * One question is under way at a time, and the next is about wherever the user is by then. The
 * first is about the whole trace.
 */
async function fetchPicture() {
    const span = shownSpan(),
        rank = soughtRank(),
        row = chosenNumber("row");
    const options = {
        reading: timeline.reading,
        columns: clamp(Math.round(plotOf(timelineCanvases.threads).width), 100, 4096),
        from_s: span?.from,
        to_s: span?.to,
        first_row: span?.firstRow,
        rows: span?.rows,
        open: rank == null && row != null ? [row] : [],
        rank,
    };
    const key = embedded ? "once" : keyOf("timeline", options);
    if (timeline.isAsking || timeline.asked === key || timeline.reply.error) return;
    Object.assign(timeline, { asked: key, isAsking: true });
    const reply = embedded ? ask("timeline") : await send("timeline", options);
    timeline.isAsking = false;
    if (options.reading === timeline.reading) takePicture(reply);
    queueMicrotask(draw);
}

/** @param {Reply<Picture>} reply */
function takePicture(reply) {
    timeline.reply = reply;
    if (!reply.result) return;
    const painting = (timeline.painting = paintingOf(reply.result));
    timeline.summary ??= {
        span: painting.threads.span,
        image: summaryImage(painting, Math.round(SUMMARY_HEIGHT * devicePixelRatio)),
    };
}

function readTraceAgain() {
    Object.assign(timeline, {
        reading: Date.now(),
        painting: null,
        summary: null,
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

function timelineControls() {
    const { painting, reply } = timeline,
        trace = painting?.picture.trace;
    timeline.sawRunning ||= isRunning();
    return [
        trace && trace.rows > 1 && field("open", "Open a rank, as 1", false),
        trace && field("find", "Find a name", true),
        trace &&
            trace.rows > 4 * FEWEST_ROWS && [
                button("Fewer threads", () => scaleRows(0.25), {
                    title: "Also <, or Shift and the wheel",
                }),
                button("More", () => scaleRows(4), { title: "Also >" }),
            ],
        !!(trace?.messages || trace?.collectives) &&
            switcher("marks", [
                [null, "Messages"],
                ["off", "None"],
            ]),
        trace && button("Show all", wholeTimeline),
        isRunning() && !ask("summary").result?.job.trace?.on && button("Trace for 5 s", startTrace),
        !embedded &&
            (timeline.sawRunning || reply.error) &&
            button("Read the trace again", readTraceAgain),
    ];
}

/** @param {number} rows of the whole trace, so that zooming leaves the size alone */
function sizeTimeline(rows) {
    const { summary, threads, stack } = timelineCanvases,
        depths = timeline.calls?.span.rows ?? 0;
    const room = Math.max(innerHeight - 385 - (depths && STACK_HEIGHT), 240);
    summary.style.height = `${rows && SUMMARY_HEIGHT + 14}px`;
    threads.style.height = `${rows && Math.min(rows * 56, room) + 34}px`;
    stack.style.height = `${depths && depths * (depths > 24 ? NAMED_ROW_HEIGHT : 20) + 34}px`;
    stack.hidden = !depths;
}

/** @param {Painting} painting @param {Span} span */
function paintTimeline({ threads: sheet }, span) {
    const { summary, threads, stack } = timelineCanvases,
        { overlay, calls, frame } = timeline;
    const pen = penFor(threads),
        plot = plotOf(threads),
        row = openRow(),
        instant = calls && chosenNumber("at");
    if (timeline.summary)
        paintSummary(
            penFor(summary),
            { ...plotOf(summary), height: SUMMARY_HEIGHT },
            span,
            timeline.summary,
        );
    if (row != null) paintOpenRow(pen, plot, span, row);
    paintSheet(pen, plot, span, sheet);
    paintMessages(pen, plot, span, overlay?.messages ?? []);
    paintCollectives(pen, plot, span, overlay?.collectives ?? []);
    paintInstant(pen, plot, span, instant);
    if (frame) {
        const { x, y } = scalesOf(plot, span),
            left = x(frame.from),
            top = y(frame.firstRow);
        outline(pen, {
            x: left,
            y: top,
            width: x(frame.to) - left,
            height: y(frame.firstRow + frame.rows) - top,
        });
    }
    if (!calls) return;
    const stackPen = penFor(stack);
    paintSheet(stackPen, plotOf(stack), { ...calls.span, from: span.from, to: span.to }, calls);
    paintInstant(stackPen, plotOf(stack), span, instant);
}

/** It stays, since a drag would end with its canvas. */
const timelineCard = h(
    "section.card",
    { "aria-label": "Timeline" },
    h("div.heading", {}, h("h2", {}, "Timeline"), timeline.controls),
    timeline.above,
    h("div", {}, timelineCanvases.summary, timelineCanvases.threads),
    timeline.legend,
    timeline.stackHeading,
    timelineCanvases.stack,
    timeline.below,
);

function timelineView() {
    const { painting, reply } = timeline,
        span = shownSpan(),
        row = openRow();
    afterLayout.push(() => {
        if (painting && span) paintTimeline(painting, span);
        timelineCanvases.threads.setAttribute("aria-busy", String(timeline.isAsking));
    });
    // The server works while the page is drawn, if the picture's width is known already.
    if (painting && timelineCard.isConnected) fetchPicture();
    afterLayout.unshift(fetchPicture);
    const stacks = painting?.picture.stacks ?? [],
        index = embedded ? stacks.findIndex((each) => each.row === row) : row == null ? -1 : 0;
    const overlay = painting && span && overlayOf(painting.picture, span, stacks[index]);
    timeline.overlay = chosen("marks") ? null : overlay;
    timeline.calls = painting?.stacks[index];
    fillIfChanged(timeline.controls, timelineControls());
    fill(
        timeline.above,
        timeline.notice && h("p.subject", { role: "status" }, timeline.notice),
        !reply.result && given(reply, () => null),
    );
    fillIfChanged(timeline.legend, painting && timelineLegend(painting));
    fillIfChanged(timeline.stackHeading, painting && stackHeading(stacks[index]));
    fill(
        timeline.below,
        row != null && timelineMoment(row),
        painting && span && overlay && timelineNotes(painting, span, overlay),
    );
    sizeTimeline(painting?.picture.trace.rows ?? 0);
    return timelineCard;
}
