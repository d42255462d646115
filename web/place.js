// The address holds the view and all that is chosen in it: #flame?rank=3&node=...

/** @typedef {Record<string, string | number | null>} Choices null removes one */

/** Those that carry over to another view. */
const SHARED_CHOICES = ["rank", "last", "node"];

const place = {
    /** @type {string[]} the first is the default */ views: [],
    view: "",
    choices: new URLSearchParams(),
    timer: 0,
};

function readPlace() {
    const [view, ...query] = location.hash.slice(1).split("?");
    clearTimeout(place.timer);
    place.view = place.views.includes(view) ? view : place.views[0];
    place.choices = new URLSearchParams(query.join("?"));
}

/** @param {string} key */
const chosen = (key) => place.choices.get(key) || undefined;

/** @param {string} key */
function chosenNumber(key) {
    const number = Number(chosen(key));
    return Number.isFinite(number) ? number : undefined;
}

/** @param {string} view @param {Choices} changes */
function addressOf(view, changes = {}) {
    const kept = [...place.choices].filter(
        ([key]) => view === place.view || SHARED_CHOICES.includes(key),
    );
    const choices = new URLSearchParams(kept);
    for (const [key, value] of Object.entries(changes)) {
        if (value === null) choices.delete(key);
        else choices.set(key, String(value));
    }
    return `#${view}${String(choices) && "?"}${choices}`;
}

/**
 * A step that Back undoes.
 * @param {Choices} changes
 */
function choose(changes) {
    history.pushState(null, "", addressOf(place.view, changes));
    readPlace();
    draw();
}

/**
 * One of many small steps. Browsers limit how often the address may change.
 * @param {Choices} changes
 */
function adjust(changes) {
    const address = addressOf(place.view, changes);
    place.choices = new URLSearchParams(address.split("?")[1]);
    clearTimeout(place.timer);
    place.timer = setTimeout(() => history.replaceState(null, "", address), 120);
    draw();
}

/** The options for the chosen ranks and window. */
const scopeOptions = () => ({ rank: chosen("rank"), last_s: chosenNumber("last") });

function chosenRanks() {
    const ranks = chosen("rank");
    if (ranks === "none") return "the processes with no rank";
    return !ranks ? "all ranks" : /^\d+$/.test(ranks) ? `rank ${ranks}` : `ranks ${ranks}`;
}
