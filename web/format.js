// Numbers with their units, as perfctl writes them. What is unknown is a dash.

/** @param {number} number */
function threeDigits(number) {
    const size = Math.abs(number);
    if (size >= 999.5) return Math.round(number).toLocaleString("en-US");
    return size >= 1e-4 ? number.toPrecision(3) : size ? number.toExponential(2) : "0";
}

/**
 * A whole number of the first unit has no decimals.
 * @param {[size: number, name: string, from?: number][]} units ascending
 * @param {string} zero
 */
function withUnits(units, zero) {
    return (/** @type {Figure | undefined} */ value) => {
        if (value == null || !Number.isFinite(value)) return "–";
        const [size, name] =
            units.filter(([size, , from]) => Math.abs(value) >= (from ?? size * 0.9995)).pop() ??
            units[0];
        const isWhole = size === units[0][0] && Number.isInteger(value / size);
        return value === 0
            ? zero
            : `${isWhole ? value / size : threeDigits(value / size)} ${name}`.trim();
    };
}

const seconds = withUnits(
    [
        [1e-9, "ns"],
        [1e-6, "µs"],
        [1e-3, "ms"],
        [1, "s"],
        [3600, "h", 9999.5],
    ],
    "0 s",
);
const bytes = withUnits(
    [
        [1, "B"],
        [1e3, "kB"],
        [1e6, "MB"],
        [1e9, "GB"],
        [1e12, "TB"],
        [1e15, "PB"],
    ],
    "0 B",
);
const amount = withUnits(
    [
        [1, ""],
        [1e3, "k"],
        [1e6, "M"],
        [1e9, "G"],
        [1e12, "T"],
        [1e15, "P"],
    ],
    "0",
);

/** @param {Figure | undefined} value */
const count = (value) => (value == null ? "–" : Math.round(value).toLocaleString("en-US"));

/** @param {Figure | undefined} fraction */
const share = (fraction) =>
    fraction == null || !Number.isFinite(fraction) ? "–" : `${(100 * fraction).toFixed(1)} %`;

/** @param {number} number @param {string} noun */
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Figure | undefined} part @param {Figure | undefined} whole */
const ratio = (part, whole) => (part != null && whole ? part / whole : null);

/** @param {boolean | undefined} isEstimated @param {string} text */
const about = (isEstimated, text) => (isEstimated && text !== "–" ? `~${text}` : text);

/** @param {Figure} rank */
const rankName = (rank) => (rank == null ? "no rank" : `rank ${rank}`);

/** @param {Site | null} site */
const siteName = (site) =>
    site?.file && site.line ? `${site.file.split("/").pop()}:${site.line}` : "";

/** @param {Figure[]} values */
const largest = (values) =>
    values.reduce((/** @type {number} */ most, value) => Math.max(most, value ?? 0), 0);

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * Control characters and direction overrides are shown, not obeyed.
 * @param {string} text
 */
function printable(text) {
    return text.replace(/[\u0000-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, (letter) => {
        const code = letter.charCodeAt(0).toString(16);
        return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    });
}

/**
 * A hash of 53 bits.
 * @param {string} text
 */
function hashOf(text) {
    let low = 0x811c9dc5,
        high = 0x2545f491;
    for (let i = 0; i < text.length; i++) {
        low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
        high = Math.imul((high >>> 13) ^ high ^ text.charCodeAt(i), 0x5bd1e995);
    }
    return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
