// Metric, call tree and ranks. A choice in one changes the others.

const OPEN_FROM_SHARE = 0.05;
const SHOWN_FROM_SHARE = 0.002;
const CHILDREN_SHOWN = 12;

/** What the user has folded or unfolded, and whose children are all shown. */
const folding = {
    isOpen: /** @type {Map<string, boolean>} */ (new Map()),
    showsAll: new Set(),
    mustReveal: true,
};

/**
 * @typedef {{node: PathNode, isOpen: boolean, hasChildren: boolean, hidden: number,
 *            hiddenAfter: number}} TreeLine the counts are of children and of siblings
 */

/**
 * Depth first, with no recursion, since a call path can be very long.
 * @param {Tree} tree
 * @param {Metric} metric
 * @param {PathNode} selected
 */
function treeLines(tree, metric, selected) {
    const size = (/** @type {PathNode} */ node) => metric.of(node).inclusive ?? 0;
    const line = new Set(lineOf(selected)),
        whole = size(tree.root);
    const lines = /** @type {TreeLine[]} */ ([]),
        todo = [{ node: tree.root, hiddenAfter: 0 }];
    for (let next; (next = todo.pop());) {
        const { node } = next,
            all = node.children.filter((child) => metric.isTime || child.row);
        const isOpen =
            (line.has(node) && node !== selected) ||
            (folding.isOpen.get(node.key) ??
                (!node.parent || (whole ? size(node) / whole >= OPEN_FROM_SHARE : node.depth < 3)));
        const shown = !isOpen
            ? []
            : all
                  .sort((a, b) => size(b) - size(a))
                  .filter(
                      (child, i) =>
                          i === 0 ||
                          (i < CHILDREN_SHOWN && size(child) >= whole * SHOWN_FROM_SHARE) ||
                          folding.showsAll.has(node.key) ||
                          line.has(child),
                  );
        lines.push({
            ...next,
            isOpen,
            hasChildren: all.length > 0,
            hidden: isOpen ? all.length - shown.length : 0,
        });
        shown
            .reverse()
            .forEach((child, i) =>
                todo.push({ node: child, hiddenAfter: i ? 0 : all.length - shown.length }),
            );
    }
    return lines;
}

/** @param {PathNode | null | undefined} node */
function selectNode(node) {
    folding.mustReveal = true;
    if (node) adjust({ node: node.key });
}

/** @param {PathNode} node @param {boolean} isOpen */
function fold(node, isOpen) {
    folding.isOpen.set(node.key, isOpen);
    selectNode(node);
}

/** @param {TreeLine[]} lines @param {number} at */
function treeKeys(lines, at) {
    const { node, isOpen, hasChildren, hiddenAfter } = lines[at];
    const move = (/** @type {number} */ by) =>
        selectNode(lines[clamp(at + by, 0, lines.length - 1)].node);
    return onKeys({
        ArrowDown: () => (hiddenAfter ? (folding.showsAll.add(node.parent?.key), draw()) : move(1)),
        ArrowUp: () => move(-1),
        PageDown: () => move(15),
        PageUp: () => move(-15),
        Home: () => move(-Infinity),
        End: () => move(Infinity),
        ArrowRight: () => (hasChildren && !isOpen ? fold(node, true) : hasChildren && move(1)),
        ArrowLeft: () => (hasChildren && isOpen ? fold(node, false) : selectNode(node.parent)),
        Enter: () => fold(node, !isOpen),
    });
}

/** @param {Tree} tree @param {Metric} metric @param {PathNode} selected */
function treePane(tree, metric, selected) {
    const lines = treeLines(tree, metric, selected),
        most = largest(lines.map(({ node }) => metric.of(node).inclusive));
    const at = Math.max(
        lines.findIndex(({ node }) => node === selected),
        0,
    );
    const rows = lines.map(({ node, isOpen, hasChildren, hidden }) =>
        h(
            "div.path",
            {
                role: "treeitem",
                id: `path-${node.key}`,
                "aria-level": node.depth + 1,
                "aria-selected": node === selected,
                "aria-expanded": hasChildren ? isOpen : null,
                onclick: () => selectNode(node),
            },
            h(
                "span.branch",
                { style: { "padding-left": `${Math.min(node.depth, 24) * 14}px` } },
                h(
                    "span.twist",
                    { "aria-hidden": true, onclick: () => fold(node, !isOpen) },
                    hasChildren && (isOpen ? "▾" : "▸"),
                ),
                named(node.kind, node.name),
                hidden > 0 &&
                    button(`+${count(hidden)} small`, () => folding.showsAll.add(node.key), {
                        class: "more",
                        tabindex: -1,
                    }),
            ),
            bar(ratio(metric.of(node).inclusive, most), toneOf(node.kind)),
            h("span.figure.total", {}, figureOf(tree, metric, node, "inclusive")),
            h("span.figure.own", {}, figureOf(tree, metric, node, "exclusive")),
        ),
    );
    if (folding.mustReveal) afterLayout.push(() => rows[at].scrollIntoView({ block: "nearest" }));
    folding.mustReveal = false;
    return [
        h(
            "div.path.head",
            {},
            h("span", {}, "Call path"),
            h("span"),
            h("span.figure", {}, "Total"),
            h("span.figure", {}, "Own"),
        ),
        h(
            "div.tree",
            {
                role: "tree",
                tabindex: 0,
                "aria-label": "Call paths",
                "data-key": "paths",
                "aria-activedescendant": rows[at].id,
                onkeydown: treeKeys(lines, at),
            },
            rows,
        ),
    ];
}

/**
 * @param {Tree} tree
 * @param {Metric[]} metrics
 * @param {Metric} current
 * @param {PathNode} selected
 */
function metricPane(tree, metrics, current, selected) {
    return [
        choiceList(
            "metric",
            metrics.map((metric) => ({
                id: metric.id,
                isCurrent: metric === current,
                label: h("span", {}, metric.label),
                figure: figureOf(tree, metric, selected, "inclusive"),
            })),
        ),
        note("In ", named(selected.kind, selected.name)),
    ];
}

/** @param {Across} across */
function rankFigures(across) {
    const range = rankRange(across),
        isMany = across.values.length > RANKS_LISTED;
    return [
        range &&
            across.values.length > 1 &&
            h(
                "div.tiles.small",
                {},
                tile("Least", across.format(range.least), null),
                tile("Mean", across.format(range.mean), null),
                tile("Most", across.format(range.most), null),
            ),
        isMany && [
            rankGrid(across),
            rankColumns(across, (rank) => choose(rankToggle(rank)), 110),
            h("h3", {}, "Highest"),
        ],
        rankList(across, (rank) => addressOf("profile", rankToggle(rank)), 5),
        across.values.length > 1 && note("Choose a rank to see its own call tree."),
    ];
}

/**
 * The regions down to a node, and then the sampled functions.
 * @param {PathNode} node
 */
function spreadOptions(node) {
    const line = lineOf(node).slice(1);
    return {
        path: line.filter(({ row }) => row).map(({ kind, name }) => `${kind}:${name}`),
        sampled: node.row
            ? undefined
            : line.filter(({ kind }) => kind === "sampled").map(({ name }) => name),
        last_s: chosenNumber("last"),
    };
}

/** @param {Metric} metric @param {PathNode} node */
function rankPane(metric, node) {
    const part = chosen("part") === "own" ? "exclusive" : "inclusive";
    const callees = part === "inclusive" ? " with callees" : " without callees";
    return [
        h(
            "p.subject",
            {},
            metric.id === "calls" ? "Calls of " : `${metric.label}${callees} in `,
            named(node.kind, node.name),
        ),
        given(ask("spread", spreadOptions(node)), (spread) => {
            const values = spread.metrics[metric.id]?.[part];
            if (!values || (metric.id === "calls" && !node.parent))
                return empty("This call path has none of that.", "Choose another path or metric.");
            const isEstimated =
                metric.format === seconds ? spread.estimated : metric.of(node).estimated;
            return rankFigures({
                spread,
                values,
                tone: metric.id === "mpi" ? "mpi" : toneOf(node.kind),
                format: (value) => about(isEstimated, metric.format(value)),
            });
        }),
    ];
}

function profileView() {
    return [
        h("div.controls", {}, windowControl(), rankControl()),
        givenTree((report) => {
            const tree = treeOf(report),
                metrics = metricsOf(report);
            const metric = metrics.find(({ id }) => id === chosen("metric")) ?? metrics[0];
            const selected = tree.byKey.get(chosen("node") ?? "") ?? tree.root;
            return h(
                "div.panes",
                {},
                card("Metric", null, metricPane(tree, metrics, metric, selected)),
                card("Call tree", null, treePane(tree, metric, selected), treeNote(report)),
                card(
                    "Ranks",
                    switcher("part", [
                        [null, "Total"],
                        ["own", "Own"],
                    ]),
                    rankPane(metric, selected),
                ),
            );
        }),
    ];
}
