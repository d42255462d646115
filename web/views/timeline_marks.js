// The messages and collectives that are drawn over the threads.

/** @typedef {{messages: Message[] | null, only?: string, collectives: Collective[] | null}} Overlay null is too many */

const MESSAGES_DRAWN = 1000;
const COLLECTIVES_DRAWN = 200;
const POINTER_REACH = 4;

/**
 * The file has more of them than can be told apart, and a pan leaves some behind.
 * @param {Picture} picture
 * @param {Span} span
 * @param {Stack | undefined} stack its messages stand in where all are too many
 * @returns {Overlay}
 */
function overlayOf(picture, span, stack) {
    /** @type {(a: number, b: number) => boolean} */
    const overlaps = (a, b) => Math.max(a, b) >= span.from && Math.min(a, b) <= span.to;
    /** @type {(row: number) => boolean} */
    const isShown = (row) => row >= span.firstRow && row < span.firstRow + span.rows;
    /** @type {(list: Message[] | null | undefined) => Message[] | null} */
    const inView = (list) => {
        const kept = list?.filter(
            ([from, sent, to, received]) =>
                overlaps(sent, received) && (isShown(from) || isShown(to)),
        );
        return kept && kept.length <= MESSAGES_DRAWN ? kept : null;
    };
    const all = inView(picture.messages),
        own = all ? null : inView(stack?.messages);
    const collectives = picture.collectives?.filter((each) => overlaps(each.first_s, each.last_s));
    return {
        messages: all ?? own,
        only: own ? stack?.label : undefined,
        collectives: collectives && collectives.length <= COLLECTIVES_DRAWN ? collectives : null,
    };
}

/**
 * From a sender to a dot at the receiver.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Message[]} messages
 */
function paintMessages(pen, plot, span, messages) {
    const { x, y } = scalesOf(plot, span),
        dot = plot.height / span.rows < 12 ? 1 : 2;
    pen.strokeStyle = pen.fillStyle = INK_ON_SHADES;
    pen.globalAlpha = messages.length > 300 ? 0.45 : 0.8;
    for (const [from, sent, to, received] of messages) {
        pen.beginPath();
        pen.moveTo(x(sent), y(from + 0.5));
        pen.lineTo(x(received), y(to + 0.5));
        pen.stroke();
        pen.fillRect(x(received) - dot, y(to + 0.5) - dot, 2 * dot, 2 * dot);
    }
    pen.globalAlpha = 1;
}

/** @param {Collective} collective */
const hasAllMembers = ({ traced, members }) => traced === members;

/**
 * Of those that follow each other on the same threads within a few pixels, the first.
 * @param {Collective[]} collectives
 * @param {(time: number) => number} x
 */
function toldApart(collectives, x) {
    const drawnAt = new Map();
    return collectives.filter(({ entries, last_row, last_s }) => {
        const row = entries?.[0][0] ?? last_row;
        return (
            !(Math.abs(x(last_s) - drawnAt.get(row)) < 2 * POINTER_REACH) &&
            drawnAt.set(row, x(last_s))
        );
    });
}

/**
 * A dashed line through the members' entries, and a diamond at the last.
 * @param {Pen} pen
 * @param {Rect} plot
 * @param {Span} span
 * @param {Collective[]} collectives
 */
function paintCollectives(pen, plot, span, collectives) {
    const { x, y } = scalesOf(plot, span),
        drawn = toldApart(collectives, x),
        size = drawn.length > 50 ? 4 : 6;
    pen.strokeStyle = pen.fillStyle = INK_ON_SHADES;
    pen.setLineDash([3, 3]);
    for (const { entries = [] } of drawn) {
        pen.beginPath();
        for (const [row, time] of entries) pen.lineTo(clamp(x(time), -1e5, 1e5), y(row + 0.5));
        pen.stroke();
    }
    pen.setLineDash([]);
    pen.strokeStyle = "#fff";
    for (const { last_s, last_row } of drawn.filter(hasAllMembers)) {
        pen.beginPath();
        for (const [right, down] of [
            [1, 0],
            [0, 1],
            [-1, 0],
            [0, -1],
            [1, 0],
        ])
            pen.lineTo(x(last_s) + right * size, y(last_row + 0.5) + down * size);
        pen.fill();
        pen.stroke();
    }
}

/** @param {Message} message */
function messageTip([, sent, , received, size, tag, from, to]) {
    return [
        `${from} to ${to}: ${bytes(size)}, tag ${tag}`,
        received < sent
            ? `received ${seconds(sent - received)} before it was sent: the clocks differ`
            : `received ${seconds(received - sent)} after it was sent`,
    ];
}

/** @param {Collective} collective */
function collectiveTip(collective) {
    const { operation, comm, members, traced, first_s, last_s, last_label } = collective;
    return [
        `${operation} of ${plural(members, "rank")}${comm ? ` on ${comm}` : ""}`,
        hasAllMembers(collective)
            ? `${last_label} entered last, ${seconds(last_s - first_s)} after the first`
            : `only ${count(traced)} of them were traced`,
    ];
}

/**
 * From the point (0, 0) to a straight line between two others.
 * @param {number[]} a
 * @param {number[]} b
 */
function distanceTo([ax, ay], [bx, by]) {
    const dx = bx - ax,
        dy = by - ay;
    const along = clamp(-(ax * dx + ay * dy) / (dx * dx + dy * dy) || 0, 0, 1);
    return Math.hypot(ax + along * dx, ay + along * dy);
}

/**
 * About the mark that is nearest to the pointer, if one is in reach.
 * @param {MouseEvent} event
 * @param {Rect} plot
 * @param {Span} span
 * @param {Overlay} overlay
 */
function overlayTip({ offsetX, offsetY }, plot, span, { messages, collectives }) {
    const { x, y } = scalesOf(plot, span);
    /** @type {(row: number, time: number) => number[]} */
    const point = (row, time) => [x(time) - offsetX, y(row + 0.5) - offsetY];
    let nearest = POINTER_REACH,
        describe = () => /** @type {string[]} */ ([]);
    /** @type {(distance: number, text: () => string[]) => unknown} */
    const offer = (distance, text) =>
        distance < nearest && ([nearest, describe] = [distance, text]);
    for (const each of messages ?? [])
        offer(distanceTo(point(each[0], each[1]), point(each[2], each[3])), () => messageTip(each));
    for (const each of collectives ?? []) {
        const points = (each.entries ?? []).map(([row, time]) => point(row, time)),
            text = () => collectiveTip(each);
        points.slice(1).forEach((end, i) => offer(distanceTo(points[i], end), text));
        if (hasAllMembers(each))
            offer(Math.hypot(...point(each.last_row, each.last_s)) - POINTER_REACH, text);
    }
    return describe();
}
