// The frame around the views: heading, tabs, keys, theme, and when to draw.

/**
 * A new view is a file, a row here and a line in local.mk.
 * @type {{id: string, title: string, show: () => Child, isOffered?: boolean}[]}
 */
const VIEWS = [
    { id: "overview", title: "Overview", show: overviewView },
    { id: "profile", title: "Call tree", show: profileView },
    { id: "flame", title: "Flame graph", show: flameView },
    { id: "timeline", title: "Timeline", show: timelineView },
    { id: "anomalies", title: "Anomalies", show: anomaliesView },
    { id: "comm", title: "Communication", show: commView },
    { id: "counters", title: "Counters", show: countersView },
    { id: "roofline", title: "Roofline", show: rooflineView },
    { id: "lines", title: "Source lines", show: linesView },
    {
        id: "compare",
        title: "Compare",
        show: compareView,
        isOffered: !embedded || embedded.has(keyOf("diff", {})),
    },
    { id: "filter", title: "Filter", show: filterView, isOffered: !embedded },
].filter((view) => view.isOffered ?? true);

const KEYS = [
    ["1 … 9, 0", "a view by its position"],
    ["[ and ]", "the previous and the next view"],
    ["Tab", "the next control or picture"],
    ["Arrows", "move in a tree, map or timeline"],
    ["Enter, Esc", "zoom in and out; fold"],
    ["+ and −", "zoom the timeline"],
    ["< and >", "fewer or more of its threads"],
    ["/", "the view's text field"],
    ["p", "pause the updates"],
    ["t", "light or dark"],
    ["?", "these keys"],
];

const shell = {
    header: h("header"),
    tabs: h("nav", { "aria-label": "Views" }),
    trouble: h("div"),
    main: h("main"),
    help: /** @type {HTMLDialogElement} */ (
        h(
            "dialog",
            { "aria-label": "Keys", onclick: () => shell.help.close() },
            card(
                "Keys",
                null,
                table(
                    ["Key", "Does"],
                    KEYS.map(([key, does]) => [h("code", {}, key), does]),
                ),
            ),
        )
    ),
    isPressed: false,
    isStale: false,
    staleState: /** @type {string | undefined} */ (undefined),
    timer: 0,
};

const currentView = () => VIEWS.find(({ id }) => id === place.view) ?? VIEWS[0];

/**
 * A file may be denied storage.
 * @param {string} [theme] none takes the kept one, or the system's
 */
function setTheme(theme) {
    try {
        if (theme) localStorage.setItem("perfd-theme", theme);
        theme ??= localStorage.getItem("perfd-theme") ?? undefined;
    } catch {}
    document.documentElement.dataset.theme =
        theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    draw();
}

const switchTheme = () => setTheme(isDark() ? "light" : "dark");

function jobTitle() {
    const summary = ask("summary").result;
    return summary?.job.command ?? summary?.source;
}

function switchPause() {
    answers.isPaused = !answers.isPaused;
    draw();
}

/** @param {Job | undefined} job @param {string | undefined} trouble */
function heading(job, trouble) {
    const state =
        job?.state !== "running"
            ? job?.state
            : embedded
              ? "was running"
              : (trouble ?? (answers.isPaused ? "updates paused" : "running"));
    const facts = job
        ? [
              job.state !== "imported" && `job ${job.id}`,
              plural(job.ranks, "rank"),
              job.wall_s != null && seconds(job.wall_s),
          ]
        : [];
    return [
        h("span.logo", {}, "perfd"),
        h("h1", { title: jobTitle() }, jobTitle()),
        h("span.facts", {}, facts.filter(Boolean).join(" · ")),
        !!job?.warnings.length &&
            h(
                "a.pill.warned",
                {
                    href: addressOf("overview"),
                    title: job.warnings.join(". "),
                    "data-key": "warnings",
                },
                plural(job.warnings.length, "warning"),
            ),
        state && h(`span.pill.${state.replaceAll(" ", "-")}`, {}, state),
        isRunning() &&
            button(answers.isPaused ? "Resume" : "Pause", switchPause, { "data-key": "pause" }),
        button(isDark() ? "Light" : "Dark", switchTheme, { "data-key": "theme" }),
        button("Keys", () => shell.help.showModal()),
    ];
}

/** @param {() => Child} show */
function guarded(show) {
    try {
        return show();
    } catch (error) {
        reportError(error);
        return given(
            failure(
                "failed",
                `This view cannot be drawn (${error}). The other views and perfctl's commands still work.`,
            ),
            () => null,
        );
    }
}

function drawPage() {
    const view = currentView();
    shell.isStale = false;
    answers.onScreen.clear();
    const job = ask("summary").result?.job;
    fill(shell.main, guarded(view.show));
    const stale = staleness();
    shell.staleState = stale?.state;
    if (stale?.text !== shell.trouble.textContent)
        fill(shell.trouble, stale && h("p.fault", { role: "alert" }, stale.text));
    fillIfChanged(shell.header, heading(job, stale?.state));
    fillIfChanged(
        shell.tabs,
        VIEWS.map(({ id, title }) =>
            h(
                "a",
                {
                    href: addressOf(id),
                    "aria-current": id === view.id ? "page" : null,
                    "data-key": id,
                },
                title,
            ),
        ),
    );
    document.title = printable([view.title, jobTitle(), "perfd"].filter(Boolean).join(" · "));
    for (const act of afterLayout.splice(0)) act();
    renewDue();
}

function drawWhenIdle() {
    shell.isStale = true;
    clearTimeout(shell.timer);
    shell.timer = setTimeout(() => {
        const hasSelection = isRunning() && getSelection()?.isCollapsed === false;
        if (shell.isStale && !shell.isPressed && !hasSelection) draw();
    });
}

/** @param {number} index */
const openView = (index) => VIEWS[index] && location.assign(addressOf(VIEWS[index].id));

/** @param {number} by */
const stepView = (by) =>
    openView((VIEWS.indexOf(currentView()) + by + VIEWS.length) % VIEWS.length);

const shellKeys = onKeys({
    ...Object.fromEntries([..."1234567890"].map((digit, index) => [digit, () => openView(index)])),
    "[": () => stepView(-1),
    "]": () => stepView(1),
    p: switchPause,
    t: switchTheme,
    "/": () =>
        /** @type {HTMLElement | undefined} */ (
            [...shell.main.querySelectorAll("input, textarea")].pop()
        )?.focus(),
    "?": () => shell.help.open || shell.help.showModal(),
});

function followAddress() {
    readPlace();
    tip.hidden = true;
    draw();
}

document.body.append(
    h("div.top", {}, shell.header, shell.tabs),
    shell.trouble,
    shell.main,
    shell.help,
    tip,
);
addEventListener(
    "keydown",
    (event) => /^(INPUT|TEXTAREA)$/.test(document.activeElement?.tagName ?? "") || shellKeys(event),
);
addEventListener("draw", drawPage);
addEventListener("news", drawWhenIdle);
addEventListener("hashchange", followAddress);
addEventListener("resize", drawSoon);
addEventListener("pointerdown", () => (shell.isPressed = true));
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"])
    addEventListener(name, () => (shell.isPressed = false));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => setTheme());
setInterval(
    () => (shell.isStale || staleness()?.state !== shell.staleState ? drawSoon() : renewDue()),
    200,
);
place.views = VIEWS.map(({ id }) => id);
readPlace();
setTheme();
