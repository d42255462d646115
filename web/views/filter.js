// Edit the filter of a running job. The parser that the ranks use checks it as it is typed.

const CHECK_AFTER_MS = 150;

const editor = {
    /** @type {Reply<Results["filter.check"]>} */ check: {},
    /** @type {Child} */ outcome: null,
    /** @type {string | null} */ checkedText: null,
    isEdited: false,
    isApplying: false,
    timer: 0,
    gutter: h("div.gutter", { "aria-hidden": true }),
    status: h("div", { role: "status" }),
    actions: h("div.controls"),
    inForce: h("div"),
};

const filterText = /** @type {HTMLTextAreaElement} */ (
    h("textarea", {
        "aria-label": "Filter text",
        spellcheck: false,
        wrap: "off",
        placeholder: "# With no rules, everything is recorded.",
        oninput() {
            Object.assign(editor, { isEdited: true, outcome: null });
            checkFilterSoon();
            draw();
        },
        onscroll: () => (editor.gutter.scrollTop = filterText.scrollTop),
        onkeydown: (/** @type {KeyboardEvent} */ event) =>
            event.key === "Enter" && (event.ctrlKey || event.metaKey) && applyFilter(),
    })
);

function checkFilterSoon() {
    clearTimeout(editor.timer);
    editor.timer = setTimeout(async () => {
        const text = filterText.value,
            check = await send("filter.check", { text });
        if (text === filterText.value) Object.assign(editor, { check, checkedText: text });
        drawSoon();
    }, CHECK_AFTER_MS);
}

const mayApplyFilter = () =>
    isRunning() &&
    !editor.isApplying &&
    !(editor.checkedText === filterText.value && editor.check.result?.fault);

async function applyFilter() {
    if (!mayApplyFilter()) return;
    Object.assign(editor, { isApplying: true, outcome: note("Waiting for the ranks…") });
    draw();
    const { result, error } = await send("filter.set", { text: filterText.value });
    editor.isApplying = false;
    editor.outcome = error
        ? h("p.fault", {}, sentence(error.message))
        : result?.outcomes.map((each) =>
              each.outcome === "applied"
                  ? h("p.fine", {}, `Version ${result.version} is in force on ${each.ranks_text}.`)
                  : h(
                        "p.warning",
                        {},
                        `Not in force on ${each.ranks_text}: ${each.reason ?? each.outcome.replace("_", " ")}.`,
                    ),
          );
    renewAll();
    draw();
}

function filterVerdict() {
    const { result, error } = editor.check;
    if (error) return h("p.fault", {}, error.message);
    if (!result?.fault)
        return (
            result && [
                note(`No errors; ${plural(result.rules ?? 0, "rule")}.`),
                result.warnings?.map((each) => h("p.warning", {}, each)),
            ]
        );
    const { line, column, message } = result.fault;
    return h(
        "p.fault",
        {},
        line ? `Line ${line}, column ${column}: ${message}` : sentence(message),
    );
}

/** @param {FilterVersion[]} current */
function filtersInForce(current) {
    if (!current.length)
        return empty(
            "No filter is in force.",
            "Every call is recorded. For rules that drop short, frequent calls:",
            "perfctl filter suggest",
        );
    return current.map((filter) => [
        h(
            "p.subject",
            {},
            `Version ${filter.version}, ${filter.name ?? "unnamed"}: ${filter.state.replace("_", " ")}`,
            filter.ranks_text && ` on ${filter.ranks_text}`,
        ),
        table(
            ["Line>", "Rule*", "Hits>"],
            (filter.rules ?? [])
                .slice(0, 200)
                .map((rule) => [
                    String(rule.line),
                    h("code", { title: rule.note }, rule.rule),
                    count(rule.hits),
                ]),
        ),
        (filter.rules?.length ?? 0) > 200 && note("perfctl filter show lists the other rules."),
    ]);
}

/** It stays, so that the text keeps its undo history. */
const filterPanes = h(
    "div.columns",
    {},
    card(
        "Filter",
        editor.actions,
        h("div.editor", {}, editor.gutter, filterText),
        editor.status,
        note(
            "One rule on a line: ",
            h("code", {}, "exclude MPI_Iprobe"),
            ", ",
            h("code", {}, "exclude halo_.*"),
            ". Score-P's filter files work too. ",
            "It replaces the filter on all ranks; Ctrl+Enter applies it.",
        ),
    ),
    card("In force", null, editor.inForce),
);

function filterView() {
    const reply = ask("filter"),
        current = (reply.result?.filters ?? []).filter((filter) => filter.text != null);
    const text = current.at(-1)?.text ?? "";
    if (!editor.isEdited && filterText.value !== text.replace(/\r\n?/g, "\n")) {
        filterText.value = text;
        checkFilterSoon();
    }
    const faultLine = editor.check.result?.fault?.line,
        lines = Math.min(filterText.value.split("\n").length, 2000);
    fill(
        editor.gutter,
        Array.from({ length: lines }, (_, i) =>
            h(i + 1 === faultLine ? "div.fault" : "div", {}, String(i + 1)),
        ),
    );
    fill(
        editor.status,
        editor.outcome ?? filterVerdict(),
        reply.result &&
            !isRunning() &&
            note("The job is not running, so a filter can only be checked here."),
    );
    fill(
        editor.actions,
        button("Apply to the job", applyFilter, {
            class: "primary",
            "aria-disabled": !mayApplyFilter(),
        }),
    );
    fill(
        editor.inForce,
        given(reply, () => filtersInForce(current.filter((filter) => !filter.cleared))),
    );
    editor.gutter.scrollTop = filterText.scrollTop;
    return filterPanes;
}
