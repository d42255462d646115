// Answers, from the server or from the file. A view asks as it draws, and is drawn again when
// an answer comes; those of a running job are asked again for as long as they are on screen.

/**
 * @typedef {Record<string, unknown>} Options
 * @typedef {{question: keyof Results, options: Options, reply: Reply<any>, due: number, isAsking: boolean,
 *            askedAt?: number, trouble?: string}} Entry
 */

const ENTRIES_KEPT = 60;
const RETRY_MS = 2000;
const PATIENCE_MS = 5000;

/** @param {string} question @param {Options} options */
const keyOf = (question, options) =>
    question + JSON.stringify(options, Object.keys(options).sort());

/** @returns {Map<string, Reply<any>> | null} */
function readEmbedded() {
    /** @type {Entry[] | null} */
    const list = JSON.parse(document.getElementById("answers")?.textContent ?? "null");
    return list && new Map(list.map((each) => [keyOf(each.question, each.options), each.reply]));
}

const embedded = readEmbedded();

const answers = {
    /** @type {Map<string, Entry>} */ entries: new Map(),
    /** @type {Set<Entry>} */ onScreen: new Set(),
    isPaused: false,
};

/** @param {string} code @param {string} message */
const failure = (code, message) => ({ error: { code, message } });

const NOT_EMBEDDED = failure(
    "not_found",
    "This file does not hold that detail. perfctl web has it, for the same job.",
);

/**
 * Asks once, and keeps nothing.
 * @template {keyof Results} Q
 * @param {Q} question @param {Options} options @returns {Promise<Reply<Results[Q]>>}
 */
async function send(question, options) {
    try {
        const token = encodeURIComponent(new URLSearchParams(location.search).get("token") ?? "");
        const response = await fetch(`ask?token=${token}`, {
            method: "POST",
            body: JSON.stringify({ question, options }),
        });
        if (response.status === 413)
            return failure("limit", "That is more than 4 MiB, the most that perfctl web takes.");
        return response.ok
            ? await response.json()
            : failure("failed", (await response.text()).trim());
    } catch {
        return failure(
            "away",
            "perfctl web does not answer. Check the ssh tunnel, or start it again and open the new address.",
        );
    }
}

/** @param {Entry} entry */
async function renew(entry) {
    Object.assign(entry, { isAsking: true, askedAt: performance.now() });
    const reply = await send(entry.question, entry.options);
    const keepsOld = reply.error && entry.reply.result;
    entry.trouble = keepsOld ? reply.error?.message : undefined;
    if (!keepsOld) entry.reply = reply;
    const mayChange = reply.error
        ? reply.error.code === "away" || !ask("summary").result || isRunning()
        : isRunningIn(reply.result);
    entry.due = mayChange ? performance.now() + (reply.fresh_ms ?? RETRY_MS) : Infinity;
    entry.isAsking = false;
    drawSoon();
}

/**
 * What is known now: neither a result nor an error while it loads.
 * @template {keyof Results} Q
 * @param {Q} question @param {Options} options @returns {Reply<Results[Q]>}
 */
function ask(question, options = {}) {
    const key = keyOf(question, options);
    if (embedded) return embedded.get(key) ?? NOT_EMBEDDED;
    const entry = answers.entries.get(key) ?? {
        question,
        options,
        reply: {},
        due: 0,
        isAsking: false,
    };
    answers.entries.delete(key);
    answers.entries.set(key, entry);
    if (answers.entries.size > ENTRIES_KEPT)
        answers.entries.delete(answers.entries.keys().next().value ?? "");
    answers.onScreen.add(entry);
    return entry.reply;
}

/** Two at a time, so that a held key does not queue up questions that nobody will look at. */
function renewDue() {
    let room = 2 - [...answers.entries.values()].filter((entry) => entry.isAsking).length;
    const isWatched = !answers.isPaused && !document.hidden;
    for (const entry of [...answers.onScreen].sort((a, b) => a.due - b.due)) {
        const isDue = entry.due === 0 || (isWatched && entry.due <= performance.now());
        if (isDue && !entry.isAsking && room-- > 0) renew(entry);
    }
}

/** After something has changed the job. */
function renewAll() {
    for (const entry of answers.entries.values()) entry.due = 0;
    renewDue();
}

/** @param {any} result */
const isRunningIn = (result) => result?.job?.state === "running";

const isRunning = () => !embedded && isRunningIn(ask("summary").result);

/**
 * An answer is reused for ten times as long as it took, so `fresh_ms` allows for a slow one.
 * @param {Entry} entry
 */
const isOverdue = ({ isAsking, askedAt, reply }) =>
    isAsking &&
    isRunningIn(reply.result) &&
    performance.now() - (askedAt ?? 0) > Math.max(PATIENCE_MS, reply.fresh_ms ?? 0);

/**
 * A command or a file at its start keeps its letters.
 * @param {string} text
 */
function sentence(text) {
    const isName =
        /^(perf|[^ ]*[./_\d])/.test(text) || text.startsWith(`${ask("summary").result?.source} `);
    return isName ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Why the figures on screen are not those of now, if they are not. */
function staleness() {
    const entries = [...answers.onScreen],
        trouble = entries.find((entry) => entry.trouble)?.trouble,
        summary = ask("summary").result;
    if (trouble)
        return {
            state: "cut off",
            text: `These figures are no longer updated. ${sentence(trouble)}`,
        };
    if (summary?.from_disk)
        return {
            state: "no daemon",
            text:
                `No daemon here serves the job, so these figures are from disk, and ${seconds(summary.job.age_s)} old. ` +
                `Run perfctl web on ${summary.job.host}, where it started; if the daemon there has died, perfd --detach takes the job up again.`,
        };
    return entries.some(isOverdue)
        ? {
              state: "no answer",
              text: "These figures are not updated, since an answer is overdue. perfctl status says whether the daemon is stuck; else check the ssh tunnel.",
          }
        : null;
}
