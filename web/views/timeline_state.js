// What the timeline keeps from one drawing to the next.

const timeline = {
    /** @type {Painting | null} */ painting: null,
    /** @type {{span: Span, image: HTMLCanvasElement} | null} */ summary: null,
    /** @type {Overlay | null} */ overlay: null,
    /** @type {Sheet | undefined} */ calls: undefined,
    /** @type {Span | null} */ frame: null,
    /** @type {Reply<unknown>} */ reply: {},
    reading: Date.now(),
    asked: "",
    isAsking: false,
    sawRunning: false,
    notice: "",
    controls: h("span.controls"),
    above: h("div"),
    legend: h("div"),
    stackHeading: h("div.heading"),
    below: h("div"),
};
