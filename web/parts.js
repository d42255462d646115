// What views are made of.

/**
 * @param {string} title
 * @param {Child} extra beside the title
 * @param {Child[]} body
 */
const card = (title, extra, ...body) =>
    h(
        "section.card",
        { "aria-label": title },
        h("div.heading", {}, h("h2", {}, title), extra),
        body,
    );

/** @param {Child[]} text */
const note = (...text) => h("p.note", {}, text);

/** @param {string} what @param {string} next @param {string[]} commands */
const empty = (what, next, ...commands) =>
    h(
        "div.state",
        {},
        h("strong", {}, what),
        h("p", {}, next),
        commands.map((each) => h("code", {}, each)),
    );

/**
 * The result as `show` draws it, or else why there is none.
 * @template T @param {Reply<T>} reply @param {(result: T) => Child} show
 * @param {Child} [next] what to do here about an error
 * @returns {Child}
 */
function given(reply, show, next) {
    if (reply.result) return show(reply.result);
    if (!reply.error)
        return h(
            "div.state.loading",
            { role: "status" },
            "Reading the job… The other views can be used meanwhile.",
        );
    const isFault = reply.error.code !== "not_found";
    return h(
        `div.state.${isFault ? "fault" : ""}`,
        { role: isFault ? "alert" : null },
        h("p", {}, sentence(reply.error.message)),
        next && reply.error.code !== "away" && h("strong", {}, next),
    );
}

/**
 * The class that colours a kind of region.
 * @param {string} kind
 * @returns {string}
 */
function toneOf(kind) {
    if (kind === "mpi" || kind === "library") return kind;
    if (kind === "sample" || kind === "sampled") return "sampled";
    if (/^(openmp|parallel_.*|deep_copy|fence)$/.test(kind)) return "kernel";
    return /^(region|function|python)$/.test(kind) ? "code" : "root";
}

/**
 * Where there is no room, its namespaces are cut before the class and the function are.
 * @param {string} kind @param {string} name
 */
function named(kind, name) {
    const scope = /^(\w+::)+(?=\w+::|\w+<)/.exec(name)?.[0] ?? "";
    return h(
        "span.named",
        { title: name },
        h(`i.swatch.${toneOf(kind)}`),
        scope && h("span.scope", {}, scope),
        h("span", {}, name.slice(scope.length)),
    );
}

/** @type {Record<string, string>} */
const TONE_NAMES = {
    code: "regions and functions",
    mpi: "MPI",
    kernel: "OpenMP and Kokkos",
    library: "libraries",
    sampled: "estimated from samples",
};

/** @param {string[]} kinds those on screen */
function kindLegend(kinds) {
    const tones = new Set(kinds.map(toneOf));
    return h(
        "div.legend",
        {},
        Object.keys(TONE_NAMES)
            .filter((tone) => tones.has(tone))
            .map((tone) => h("span", {}, h(`i.swatch.${tone}`), TONE_NAMES[tone])),
    );
}

/** @param {[string, string][]} items colour and meaning */
const legend = (items) =>
    h(
        "div.legend",
        {},
        items.map(([background, text]) =>
            h("span", {}, h("i.swatch", { style: { background } }), text),
        ),
    );

/** @param {Figure} fraction @param {string} tone */
const bar = (fraction, tone) =>
    h("span.bar", {}, h(`i.${tone}`, { style: { width: `${100 * clamp(fraction ?? 0, 0, 1)}%` } }));

/** @param {string} label @param {string} value @param {Child} detail */
const tile = (label, value, detail) =>
    h("div.tile", {}, h("span", {}, label), h("strong", {}, value), h("small", {}, detail));

/**
 * A heading that ends in ">" is of figures, and one in "*" takes the room left.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function table(headings, rows) {
    const classes = headings.map((text) =>
        text.endsWith(">") ? "figure" : text.endsWith("*") ? "wide" : "",
    );
    return h(
        "table",
        {},
        h(
            "thead",
            {},
            h(
                "tr",
                {},
                headings.map((text, i) => h(`th.${classes[i]}`, {}, text.replace(/[>*]$/, ""))),
            ),
        ),
        h(
            "tbody",
            {},
            rows.map((cells) =>
                h(
                    "tr",
                    {},
                    cells.map((cell, i) => h(`td.${classes[i]}`, {}, cell)),
                ),
            ),
        ),
    );
}

/** @param {string} text @param {() => unknown} onclick @param {Record<string, unknown>} more */
const button = (text, onclick, more = {}) =>
    h("button", { "data-key": text, onclick, ...more }, text);

/**
 * One of a few values for a choice; null is the default.
 * @param {string} key
 * @param {[string | null, string][]} values
 */
function switcher(key, values) {
    return h(
        "span.switcher",
        { role: "group" },
        values.map(([value, text]) =>
            button(text, () => choose({ [key]: value }), {
                "aria-pressed": (chosen(key) ?? null) === value,
            }),
        ),
    );
}

/** @type {Map<string, HTMLInputElement>} */
const fields = new Map();

/**
 * A field for a choice, which live updates leave as it is typed.
 * @param {string} key
 * @param {string} label
 * @param {boolean} actsAtOnce
 */
function field(key, label, actsAtOnce) {
    /** @type {HTMLInputElement} */
    const input =
        fields.get(key) ??
        /** @type {HTMLInputElement} */ (
            h("input", {
                "data-key": key,
                "aria-label": label,
                placeholder: label,
                spellcheck: false,
                oninput: () => actsAtOnce && adjust({ [key]: input.value || null }),
                onkeydown: onKeys({
                    Enter: () => choose({ [key]: input.value.trim() || null }),
                    Escape: () => input.blur(),
                }),
            })
        );
    fields.set(key, input);
    // Moving into its new parent takes the focus from it.
    if (input === document.activeElement)
        afterLayout.push(() => input.focus({ preventScroll: true }));
    if (input.dataset.shown !== (chosen(key) ?? ""))
        input.value = input.dataset.shown = chosen(key) ?? "";
    return input;
}

function rankControl() {
    const rank = chosen("rank");
    if (rank)
        return button(`${sentence(chosenRanks())} ✕`, () => choose({ rank: null }), {
            class: "chip",
            title: "Show all ranks",
        });
    return (
        !embedded &&
        (ask("summary").result?.job.ranks ?? 0) > 1 &&
        field("rank", "Ranks, as 0-3,8", false)
    );
}

/** For an error in a view that has rankControl. */
const rankAdvice = () => chosen("rank") && "The ✕ above shows all ranks again.";

function windowControl() {
    if (!isRunning() && !chosen("last")) return null;
    return switcher("last", [
        [null, "Whole run"],
        ["60", "Last minute"],
        ["5", "Last 5 s"],
    ]);
}

/** @param {Result} result */
const windowNote = (result) =>
    result.window ? ` in the last ${seconds(result.window.covered_s)}` : "";

/**
 * Links that each choose a value for `key` in the current view.
 * @param {string} key
 * @param {{id: string, isCurrent: boolean, label: Child, figure: Child}[]} choices
 */
const choiceList = (key, choices) =>
    h(
        "div.choices",
        {},
        choices.map(({ id, isCurrent, label, figure }) =>
            h(
                "a",
                {
                    href: addressOf(place.view, { [key]: id }),
                    "aria-current": isCurrent,
                    "data-key": id,
                },
                label,
                h("span.figure", {}, figure),
            ),
        ),
    );
