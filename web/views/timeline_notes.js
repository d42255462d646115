// The words around the timeline.

const LEGEND_REGIONS = 12;
const LEGEND_SHARE = 0.002;

/**
 * The file's picture is of the whole trace, whatever is on screen.
 * @param {Painting} painting
 */
function timelineLegend(painting) {
    const found = regionsByArea(painting).filter(({ region, part }) =>
        chosen("find") ? isSought(region) : part >= LEGEND_SHARE,
    );
    if (!found.length && chosen("find"))
        return note("No region of this name is innermost in view.");
    return legend(
        found
            .slice(0, LEGEND_REGIONS)
            .map(({ region, part }) => [
                shadeText(region),
                embedded && chosen("from")
                    ? region.name
                    : `${region.name} ${part < 0.005 ? "<1" : `~${(100 * part).toFixed(0)}`} %`,
            ]),
    );
}

/** @param {Picture} picture @param {Overlay} overlay */
function overlayNote({ trace }, { messages, only, collectives }) {
    const advice = embedded ? "" : ": zoom in";
    if (chosen("marks")) return null;
    return [
        trace.messages > 0 &&
            (!messages
                ? ` Too many messages to draw${advice}.`
                : ` Messages ${only ? `of ${only} ` : ""}in view: ${count(messages.length)}.`),
        trace.collectives > 0 &&
            (collectives
                ? ` Collectives: ${count(collectives.length)}; ◆ is the last to enter.`
                : ` Too many collectives to draw${advice}.`),
    ];
}

/** @param {Painting} painting @param {Span} span @param {Overlay} overlay */
function timelineNotes({ picture }, span, overlay) {
    const { trace } = picture;
    return [
        note(
            `${seconds(span.to - span.from)} of ${seconds(trace.to_s - trace.from_s)}, ${count(span.rows)} of ${plural(trace.rows, "thread")}. `,
            `The trace has ${plural(trace.events, "event")} and ${plural(trace.messages, "message")}.`,
            overlayNote(picture, overlay),
        ),
        note(
            "Drag to pan, turn the wheel to zoom, or frame a part with Shift and a drag. ",
            embedded
                ? "This file holds up to 4,096 instants of a thread; perfctl web zooms down to single calls."
                : "A click opens a thread's calls, with their exact times.",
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

/** @param {OpenCall} call */
const openCall = ({ kind, name, from_s, to_s, at_least }) => [
    h("span.named", {}, h("i.swatch", { style: { background: shadeText({ kind, name }) } }), name),
    ` for ${at_least ? "≥ " : ""}${seconds(to_s - from_s)}`,
];

/**
 * The calls that were open at the marked instant, from the innermost outwards.
 * @param {number} row
 */
function timelineMoment(row) {
    const at_s = chosenNumber("at");
    /** @type {Results["moment"] | undefined} */
    const moment =
        embedded || at_s == null
            ? undefined
            : ask("moment", { reading: timeline.reading, row, at_s }).result;
    if (!moment) return null;
    const calls = moment.calls.filter((call, i) => call.depth || !i),
        [innermost] = calls;
    const padding = innermost && (innermost.to_s - innermost.from_s) / 4;
    return h(
        "p.subject",
        { role: "status" },
        `${moment.label}: `,
        innermost
            ? [
                  openCall(innermost),
                  ` from ${innermost.from_s.toFixed(6)} s`,
                  calls.slice(1).map((call) => [", in ", openCall(call)]),
                  moment.host && `, on ${moment.host}`,
                  ". ",
                  button("Zoom to it", () =>
                      choose({
                          from: (innermost.from_s - padding).toFixed(9),
                          to: (innermost.to_s + padding).toFixed(9),
                      }),
                  ),
              ]
            : "not traced then.",
    );
}

/** @param {Stack | undefined} stack */
function stackHeading(stack) {
    const close = button("Close", () => choose({ row: null, at: null, open: null, rank: null }));
    if (stack) {
        const cut =
            stack.depth >= stack.lines.length &&
            `, the outer ${stack.lines.length - 1} of ${count(stack.depth)} deep`;
        return [h("h2", {}, `Calls of ${stack.label}`, cut), close];
    }
    if (timeline.isAsking || (soughtRank() ?? chosenNumber("row")) == null) return null;
    return [
        note(
            embedded
                ? "This file has the calls of the first 4 threads; perfctl web has all."
                : "The trace has no such rank.",
        ),
        close,
    ];
}
