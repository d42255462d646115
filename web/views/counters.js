// Each counter over time: the mean of the processes, within their least and most.

/** @param {(value: Figure) => string} format */
const perSecond = (format) => (/** @type {Figure} */ value) =>
    value == null ? "–" : `${format(value)}/s`;

/**
 * What every process reports, in the order shown.
 * @type {Map<string, [string, (value: Figure) => string]>}
 */
const SYSTEM_CURVES = new Map([
    ["cpu_s", ["CPU use", share]],
    ["run_queue_s", ["Waiting for a CPU", share]],
    ["rss_bytes", ["Resident memory", bytes]],
    ["io_read_bytes", ["Read", perSecond(bytes)]],
    ["io_written_bytes", ["Written", perSecond(bytes)]],
    ["minor_faults", ["Minor page faults", perSecond(amount)]],
    ["major_faults", ["Major page faults", perSecond(amount)]],
    ["voluntary_switches", ["Sleeps", perSecond(amount)]],
    ["involuntary_switches", ["Forced switches", perSecond(amount)]],
]);

/** @param {Curve} curve @returns {[string, (value: Figure) => string]} */
function curveStyle({ name, is_system, is_rate }) {
    return (is_system && SYSTEM_CURVES.get(name)) || [name, is_rate ? perSecond(amount) : amount];
}

/**
 * The stretches of steps that have a value.
 * @param {Figure[]} values
 */
function stretchesOf(values) {
    const stretches = /** @type {number[][]} */ ([]);
    values.forEach(
        (value, i) =>
            value != null &&
            (values[i - 1] == null ? stretches.push([i]) : stretches[stretches.length - 1].push(i)),
    );
    return stretches;
}

/** @param {Pen} pen @param {Rect} plot @param {Curve} curve @param {number} step_s */
function paintCurve(pen, plot, curve, step_s) {
    const [, format] = curveStyle(curve),
        steps = curve.mean.length;
    const low = Math.min(0, ...curve.min.map(Number)),
        high = largest(curve.max) * 1.05 || (low ? 0 : 1);
    /** @param {Figure[]} values @param {number} i @returns {[number, number]} */
    const point = (values, i) => [
        plot.x + ((i + 0.5) / steps) * plot.width,
        plot.y + ((high - (values[i] ?? 0)) / (high - low)) * plot.height,
    ];
    leftAxis(
        pen,
        plot,
        ticks(low, high, 4).map((value) => [(high - value) / (high - low), format(value)]),
        true,
    );
    bottomAxis(pen, plot, timeMarks(0, steps * step_s, plot));
    Object.assign(pen, {
        fillStyle: colour("accent"),
        strokeStyle: colour("accent"),
        lineWidth: 1.75,
        lineJoin: "round",
    });
    for (const stretch of stretchesOf(curve.mean)) {
        const band = new Path2D(),
            line = new Path2D();
        for (const i of stretch) band.lineTo(...point(curve.max, i));
        for (const i of [...stretch].reverse()) band.lineTo(...point(curve.min, i));
        for (const i of stretch) line.lineTo(...point(curve.mean, i));
        if (stretch.length === 1) line.arc(...point(curve.mean, stretch[0]), 1.5, 0, 7);
        pen.globalAlpha = 0.2;
        pen.fill(band);
        pen.globalAlpha = 1;
        pen.stroke(line);
    }
}

/** @param {Curve} curve @param {number} step_s */
function curveCard(curve, step_s) {
    const [title, format] = curveStyle(curve),
        latest = curve.mean.filter((value) => value != null).pop() ?? null;
    return card(
        title,
        h("span.note", {}, "latest ", about(curve.estimated, format(latest))),
        chart(`${title} over time`, 170, {
            paint: (pen, plot) => paintCurve(pen, plot, curve, step_s),
            tip(x) {
                const i = Math.floor(x * curve.mean.length);
                return [
                    about(curve.estimated, format(curve.mean[i])),
                    `${format(curve.min[i])} to ${format(curve.max[i])}`,
                    `at ${(i * step_s).toFixed(2)} s`,
                ];
            },
        }),
    );
}

function countersView() {
    return [
        h("div.controls", {}, rankControl()),
        given(
            ask("curves", { rank: chosen("rank") }),
            ({ curves, step_s, has_more }) => {
                const order = [...SYSTEM_CURVES.keys()],
                    position = (/** @type {Curve} */ curve) =>
                        curve.is_system ? order.indexOf(curve.name) : -1;
                const known = curves
                    .filter(
                        (curve) =>
                            (!curve.is_system || SYSTEM_CURVES.has(curve.name)) &&
                            curve.mean.some((value) => value != null),
                    )
                    .sort((a, b) => position(a) - position(b));
                if (!known.length)
                    return card(
                        "Counters",
                        null,
                        empty(
                            "There is no history of counters.",
                            "An imported profile has only totals. A job has it from its first slice:",
                            "perfctl run -- mpirun ./app",
                        ),
                    );
                const flat = known.filter((curve) => curve.is_system && !curve.max.some(Boolean));
                return [
                    h(
                        "div.multiples",
                        {},
                        known
                            .filter((curve) => !flat.includes(curve))
                            .map((curve) => curveCard(curve, step_s)),
                    ),
                    note(
                        `The line is the mean of the processes, and the band their least to most, in steps of ${seconds(step_s)}. `,
                        flat.length > 0 &&
                            `Zero throughout: ${flat.map((curve) => curveStyle(curve)[0].toLowerCase()).join(", ")}. `,
                        has_more && "There are more counters; perfctl slices --counters has all. ",
                        "perfctl counters set adds hardware counters to a running job.",
                    ),
                ];
            },
            rankAdvice(),
        ),
    ];
}
