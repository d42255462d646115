// The flame graph, callers above their callees.

const FLAME_ROW_PX = 26;
const FLAME_NARROWEST = 0.0012;

/** @typedef {{node: PathNode, left: number, width: number}} Flame fractions of the width */

/** @param {PathNode} node */
const timeOf = (node) => TIME.of(node).inclusive ?? 0;

/**
 * Siblings go by name, so they keep their places in a running job.
 * @param {PathNode} zoomed
 */
function flamesOf(zoomed) {
    const flames = /** @type {Flame[]} */ (
        lineOf(zoomed).map((node) => ({ node, left: 0, width: 1 }))
    );
    for (let i = flames.length - 1; i < flames.length; i++) {
        const { node, width } = flames[i];
        const whole = Math.max(
            timeOf(node),
            node.children.reduce((sum, child) => sum + timeOf(child), 0),
        );
        let { left } = flames[i];
        for (const child of [...node.children].sort((a, b) => (a.name < b.name ? -1 : 1))) {
            const part = whole && (width * timeOf(child)) / whole;
            if (part >= FLAME_NARROWEST) flames.push({ node: child, left, width: part });
            left += part;
        }
    }
    return flames;
}

/**
 * What is inside a match counts once.
 * @param {PathNode} root
 * @param {(node: PathNode) => boolean} matches
 */
function matchedTime(root, matches) {
    let time = 0;
    for (let todo = [root], node; (node = todo.pop());) {
        if (matches(node)) time += timeOf(node);
        else for (const child of node.children) todo.push(child);
    }
    return time;
}

/** @param {Tree} tree @param {PathNode} node */
function flameFigures(tree, node) {
    const calls =
        node.parent && node.row?.calls != null ? `, ${plural(node.row.calls, "call")}` : "";
    return (
        `${figureOf(tree, TIME, node, "inclusive")} (${share(ratio(timeOf(node), timeOf(tree.root)))}), ` +
        `own ${figureOf(tree, TIME, node, "exclusive")}${calls}`
    );
}

/** @param {Flame[]} flames @param {PathNode} selected @param {PathNode} zoomed */
function flameKeys(flames, selected, zoomed) {
    const level = flames
        .filter(({ node }) => node.depth === selected.depth)
        .map(({ node }) => node);
    const below = flames
        .filter(({ node }) => node.parent === selected)
        .sort((a, b) => b.width - a.width);
    return onKeys({
        ArrowLeft: () => selectNode(level[level.indexOf(selected) - 1]),
        ArrowRight: () => selectNode(level[level.indexOf(selected) + 1]),
        ArrowUp: () => selectNode(selected.parent),
        ArrowDown: () => selectNode(below[0]?.node),
        Enter: () => choose({ zoom: selected.key }),
        Escape: () => choose({ zoom: zoomed.parent?.parent ? zoomed.parent.key : null }),
    });
}

/**
 * Where there is no room, the namespaces go before the function does.
 * @param {string} name
 * @param {number} width
 */
function flameLabel(name, width) {
    const letters = (width * innerWidth) / 8.5;
    let label = name;
    while (label.length > letters && /^\w+::./.test(label)) label = label.replace(/^\w+::/, "");
    return label;
}

/** @param {Results["tree"]} report */
function flameGraph(report) {
    const tree = treeOf(report),
        zoomed = tree.byKey.get(chosen("zoom") ?? "") ?? tree.root;
    if (!timeOf(tree.root))
        return empty("This profile has no times.", "The call tree shows its other metrics.");
    const flames = flamesOf(zoomed),
        sought = chosen("find")?.toLowerCase();
    const selected = flames.find(({ node }) => node.key === chosen("node"))?.node ?? zoomed;
    const matches = (/** @type {PathNode} */ node) =>
        !!sought && node.name.toLowerCase().includes(sought);
    const boxes = flames.map(({ node, left, width }) => {
        const isDim = sought ? !matches(node) : node.depth < zoomed.depth;
        return h(
            `div.box.${toneOf(node.kind)}.${isDim ? "dim" : ""}`,
            {
                role: "treeitem",
                id: `flame-${node.key}`,
                "aria-label": node.name,
                "aria-level": node.depth + 1,
                "aria-selected": node === selected,
                style: {
                    left: `${100 * left}%`,
                    width: `${100 * width}%`,
                    top: `${node.depth * FLAME_ROW_PX}px`,
                },
                onclick: () => choose({ zoom: node.parent ? node.key : null, node: node.key }),
                onpointermove: (/** @type {MouseEvent} */ event) =>
                    showTip(event, [node.name, flameFigures(tree, node)]),
            },
            width > 0.02 && [
                h("span", {}, flameLabel(node.name, width)),
                h("small", {}, share(ratio(timeOf(node), timeOf(tree.root)))),
            ],
        );
    });
    return [
        h(
            "p.subject",
            { role: "status" },
            named(selected.kind, selected.name),
            " ",
            flameFigures(tree, selected),
            " · ",
            h(
                "a",
                { href: addressOf("profile", { node: selected.key }), "data-key": "by rank" },
                "by rank →",
            ),
            sought &&
                ` · matches have ${share(ratio(matchedTime(tree.root, matches), timeOf(tree.root)))}`,
        ),
        h(
            "div.flames",
            {
                role: "tree",
                tabindex: 0,
                "aria-label": "Flames",
                "data-key": "flames",
                "aria-activedescendant": `flame-${selected.key}`,
                style: {
                    height: `${(largest(flames.map(({ node }) => node.depth)) + 1) * FLAME_ROW_PX}px`,
                },
                onkeydown: flameKeys(flames, selected, zoomed),
                onpointerleave: (/** @type {MouseEvent} */ event) => showTip(event, []),
            },
            boxes,
        ),
        kindLegend(flames.map(({ node }) => node.kind)),
        treeNote(report),
        note("Width is time. A click or Enter zooms in, Esc zooms out, and the arrows move."),
    ];
}

function flameView() {
    return [
        h("div.controls", {}, windowControl(), rankControl(), field("find", "Find a name", true)),
        card(
            "Flame graph",
            chosen("zoom") && button("Show all", () => choose({ zoom: null })),
            givenTree(flameGraph),
        ),
    ];
}
