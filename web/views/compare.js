// What changed from another run, A, to this one, B.

/** @type {Record<string, string>} */
const CHANGE_CAUSES = {
    new: "only in B",
    gone: "only in A",
    chance: "within sampling error",
    polling: "waiting, by polling",
    off_cpu: "asleep, or waiting for a CPU",
    slower: "same work, slower",
    faster: "same work, faster",
};

/** @param {Change} region */
function causeOf({ cause, change_s }) {
    if (cause === "both") return (change_s ?? 0) > 0 ? "more work, slower" : "less work, faster";
    return CHANGE_CAUSES[cause ?? ""] ?? cause?.replaceAll("_", " ");
}

/** @param {Figure} value @param {(value: Figure) => string} format */
const signed = (value, format) => (value && value > 0 ? "+" : "") + format(value);

/**
 * Gains go left of the middle, and losses right.
 * @param {number} fraction
 */
const changeBar = (fraction) =>
    h(
        "span.bar.both",
        {},
        h(`i.${fraction > 0 ? "slower" : "faster"}`, {
            style: {
                width: `${50 * Math.abs(fraction)}%`,
                "margin-left": `${50 + 50 * Math.min(fraction, 0)}%`,
            },
        }),
    );

/** @param {Results["diff"]} result */
function compareCards({ a, b, change, change_s, regions, changes, notes }) {
    const most = largest(regions.map((region) => Math.abs(region.change_s ?? 0))) || 1;
    const shown = regions.filter((region) => Math.abs(region.change_s ?? 0) >= most / 500);
    const runTile = (/** @type {string} */ label, /** @type {Run} */ run) =>
        tile(label, seconds(run.wall_s), `${run.source}, ${plural(run.ranks, "rank")}`);
    const valueText = (/** @type {unknown} */ value) => (value == null ? "–" : String(value));
    return [
        h(
            "div.tiles",
            {},
            runTile("A, the other run", a),
            runTile("B, this run", b),
            tile("Change", signed(change, share), signed(change_s, seconds)),
        ),
        notes.map((each) => h("p.warning", {}, sentence(each))),
        card(
            "By region",
            legend([
                [colour("faster"), "faster"],
                [colour("slower"), "slower"],
            ]),
            !shown.length
                ? note("No region has changed.")
                : table(
                      ["Name*", "A>", "B>", "", "Change>", "Why"],
                      shown.map((region) => [
                          named(region.kind, region.name),
                          about(region.estimated, seconds(region.a_s)),
                          about(region.estimated, seconds(region.b_s)),
                          changeBar((region.change_s ?? 0) / most),
                          signed(region.change_s, seconds),
                          causeOf(region),
                      ]),
                  ),
            note(
                "Own time on the main thread of the average rank. perfctl diff has the smaller changes too.",
            ),
        ),
        changes.length > 0 &&
            card(
                "What differs",
                null,
                table(
                    ["What", "A", "B"],
                    changes.map((each) => [
                        [each.topic, each.name].filter(Boolean).join(": "),
                        h("span.wraps", {}, valueText(each.a)),
                        h("span.wraps", {}, valueText(each.b)),
                    ]),
                ),
            ),
    ];
}

function compareView() {
    return [
        !embedded &&
            h(
                "div.controls",
                {},
                "Compare with",
                field("against", "A job id or a directory", false),
            ),
        given(
            ask("diff", { against: chosen("against") }),
            compareCards,
            "Type the job id or the directory of another run above.",
        ),
    ];
}
