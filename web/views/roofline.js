// Each hot region's speed under the machine's ceilings.

/**
 * Whole decades around the values, and where a value lies among them.
 * @param {number[]} values
 */
function decadesOf(values) {
    const low = Math.floor(Math.log10(Math.min(...values) / 1.3)),
        high = Math.ceil(Math.log10(Math.max(...values) * 1.3));
    const at = (/** @type {number} */ value) => (Math.log10(value) - low) / (high - low);
    const marks = /** @type {Marks} */ (
        ticks(low, high, 10, 1).map((power) => [at(10 ** power), String(Number(`1e${power}`))])
    );
    return { least: 10 ** low, most: 10 ** high, at, marks };
}

/** @typedef {[number, number]} Point */
/** @typedef {{x: number, y: number, number: number, point: RoofPoint}} Dot */

/**
 * Roofs that lie close together have their labels in a row above the highest, from high to low.
 * @param {Pen} pen
 * @param {{text: string, from: Point, to: Point}[]} lines parallel ones
 * @param {boolean} isAtEnd
 */
function paintRoofs(pen, lines, isAtEnd) {
    const isClose = (/** @type {number} */ i) =>
        i > 0 && i < lines.length && lines[i].from[1] - lines[i - 1].from[1] < 20;
    lines.sort((a, b) => a.from[1] - b.from[1]);
    lines.forEach(({ text, from, to }, i) => {
        const length = Math.hypot(to[0] - from[0], to[1] - from[1]),
            labels = [text];
        while (isClose(i + labels.length)) labels.push(lines[i + labels.length].text);
        pen.save();
        pen.translate(...from);
        pen.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
        pen.fillStyle = colour("ink");
        pen.fillRect(0, -0.6, length, 1.2);
        if (!isClose(i))
            write(
                pen,
                labels.join("  ·  "),
                isAtEnd ? length - 8 : 16,
                -9,
                isAtEnd ? "right" : "left",
                colour("ink"),
            );
        pen.restore();
    });
}

/** @param {Pen} pen @param {Point} at @param {Dot} dot */
function paintDot(pen, at, { number, point }) {
    const disc = new Path2D();
    disc.arc(...at, 10, 0, 7);
    Object.assign(pen, { fillStyle: colour(toneOf(point.kind)), strokeStyle: colour("card") });
    pen.fill(disc);
    pen.stroke(disc);
    write(pen, String(number), ...at, "center", "#14202b");
}

/** @param {Results["roofline"]} result @param {Dot[]} dots */
function rooflineChart({ roofs }, dots) {
    const flats = roofs.flatMap(({ name, gflops }) => (gflops ? { name, height: gflops } : []));
    const slopes = roofs.flatMap(({ name, gbytes_per_s }) =>
        gbytes_per_s ? { name, slope: gbytes_per_s } : [],
    );
    const peak = largest(flats.map(({ height }) => height)),
        widest = largest(slopes.map(({ slope }) => slope));
    const ridges = peak
        ? slopes.flatMap(({ slope }) => [peak / slope / 4, (4 * peak) / slope])
        : [];
    const across = decadesOf([...dots.map(({ x }) => x), ...ridges]);
    const up = decadesOf([
        ...dots.map(({ y }) => y),
        ...flats.map(({ height }) => height),
        ...slopes.map(({ slope }) => slope * across.least),
    ]);
    return chart("GFLOP/s by intensity", 420, {
        paint(pen, plot) {
            /** @param {number} x @param {number} y @returns {Point} */
            const at = (x, y) => [
                plot.x + across.at(x) * plot.width,
                plot.y + (1 - up.at(y)) * plot.height,
            ];
            leftAxis(
                pen,
                plot,
                up.marks.map(([fraction, text]) => [1 - fraction, text]),
                true,
            );
            bottomAxis(pen, plot, across.marks, true);
            write(pen, "GFLOP/s", plot.x + 6, plot.y + 12, "left");
            write(
                pen,
                "FLOP per byte",
                plot.x + plot.width - 6,
                plot.y + plot.height - 10,
                "right",
            );
            const rising = slopes.map(({ name, slope }) => {
                const end = Math.min((peak || up.most) / slope, across.most);
                return {
                    text: `${name} ${threeDigits(slope)} GB/s`,
                    from: at(across.least, across.least * slope),
                    to: at(end, end * slope),
                };
            });
            const level = flats.map(({ name, height }) => ({
                text: `${name} ${threeDigits(height)} GFLOP/s`,
                from: at(Math.max(widest && height / widest, across.least), height),
                to: at(across.most, height),
            }));
            paintRoofs(pen, rising, false);
            paintRoofs(pen, level, true);
            for (const dot of [...dots].reverse()) paintDot(pen, at(dot.x, dot.y), dot);
        },
        tip(x, y, plot) {
            const dot = dots.find(
                (each) =>
                    Math.hypot(
                        (across.at(each.x) - x) * plot.width,
                        (1 - up.at(each.y) - y) * plot.height,
                    ) < 12,
            );
            return dot
                ? [
                      dot.point.name,
                      `${threeDigits(dot.y)} GFLOP/s at ${threeDigits(dot.x)} FLOP per byte`,
                  ]
                : [];
        },
    });
}

/** @param {Results["roofline"]} result */
function rooflineCards(result) {
    if (!result.points.length) {
        return card(
            "Roofline",
            null,
            empty(
                "No region has a count of its floating-point work.",
                "Call perfd_work in the program, count with hardware counters, or record BLAS:",
                "perfctl run --wrap blas -- mpirun ./app",
            ),
        );
    }
    const dots = result.points
        .map((point, i) => ({
            x: point.intensity ?? 0,
            y: point.gflops ?? 0,
            number: i + 1,
            point,
        }))
        .filter(({ x, y }) => x > 0 && y > 0);
    const digits = (/** @type {Figure} */ value) => (value == null ? "–" : threeDigits(value));
    return [
        card(
            "Roofline",
            h("span.note", {}, result.title + windowNote(result)),
            dots.length > 0 && rooflineChart(result, dots),
            result.notes.map((each) => h("p.warning", {}, each)),
        ),
        card(
            "Regions",
            null,
            table(
                [
                    ">",
                    "Name*",
                    "Time>",
                    "FLOP per byte>",
                    "GFLOP/s>",
                    "Bound by",
                    "",
                    "Of its roof>",
                ],
                result.points.map((point, i) => [
                    String(i + 1),
                    named(point.kind, point.name),
                    seconds(point.time_s),
                    digits(point.intensity),
                    about(point.estimated, digits(point.gflops)),
                    point.roof ?? "–",
                    bar(point.share, toneOf(point.kind)),
                    share(point.share) + (point.above_roof ? ", above it" : ""),
                ]),
            ),
            note(
                "Each region is held against the roofs of the cores that it ran on. ",
                dots.length < result.points.length &&
                    "One whose bytes are unknown is not in the chart.",
            ),
        ),
    ];
}

const rooflineView = () => [
    h("div.controls", {}, windowControl(), rankControl()),
    given(ask("roofline", scopeOptions()), rooflineCards, rankAdvice()),
];
