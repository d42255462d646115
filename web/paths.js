// The call tree of a report, with the sampled functions below their regions, and its metrics.

/**
 * @typedef {{key: string, name: string, kind: string, depth: number, parent: PathNode | null,
 *            children: PathNode[], row?: Row, sample?: Sample, mpi_s: number, sent: number}} PathNode
 * @typedef {{root: PathNode, byKey: Map<string, PathNode>, isWhole: boolean}} Tree
 * @typedef {{id: string, label: string, format: (value: Figure) => string, isTime?: boolean, isSummed?: boolean,
 *            of: (node: PathNode) => Amounts}} Metric
 */

/**
 * A key follows from the path alone, so an address holds as the job goes on.
 * @param {Tree["byKey"]} byKey
 * @param {PathNode | null} parent
 * @param {Named} what
 */
function addNode(byKey, parent, { name, kind }) {
    const key = hashOf(`${parent?.key}/${kind}:${name}`).toString(36);
    /** @type {PathNode} */
    const node = {
        key,
        name,
        kind,
        depth: parent ? parent.depth + 1 : 0,
        parent,
        children: [],
        mpi_s: 0,
        sent: 0,
    };
    parent?.children.push(node);
    byKey.set(key, node);
    return node;
}

/**
 * Of the time outside all regions that no sample covers.
 * @param {Report} report
 */
const unsampledName = (report) =>
    `(${report.recording?.off_s ? "recording off, " : ""}asleep or waiting for a CPU)`;

/** @type {WeakMap<object, Tree>} */
const trees = new WeakMap();

/**
 * @param {Results["tree"]} report with at least one path
 * @returns {Tree}
 */
function treeOf(report) {
    const known = trees.get(report);
    if (known) return known;
    const byKey = new Map(),
        nodes = /** @type {PathNode[]} */ ([]);
    for (const row of report.paths) {
        const node = Object.assign(
            addNode(byKey, row.parent == null ? null : nodes[row.parent], row),
            { row },
        );
        const callers = /** @type {PathNode[]} */ ([node]);
        nodes.push(node);
        for (const sample of row.kind === "mpi" ? [] : (row.samples ?? [])) {
            const depth = sample.depth ?? 0;
            callers[depth + 1] = Object.assign(
                addNode(byKey, callers[depth], { name: sample.name, kind: "sampled" }),
                { sample },
            );
        }
    }
    const unsampled_s = report.paths[0].samples?.length && report.paths[0].unsampled?.estimated_s;
    if (unsampled_s) {
        const sample = {
            name: unsampledName(report),
            estimated_s: unsampled_s,
            inclusive_s: unsampled_s,
        };
        addNode(byKey, nodes[0], { name: sample.name, kind: "root" }).sample = sample;
    }
    for (const node of [...nodes].reverse()) {
        node.mpi_s += node.kind === "mpi" ? (node.row?.exclusive_s ?? 0) : 0;
        node.sent += node.row?.bytes_sent ?? 0;
        if (node.parent)
            Object.assign(node.parent, {
                mpi_s: node.parent.mpi_s + node.mpi_s,
                sent: node.parent.sent + node.sent,
            });
    }
    const tree = { root: nodes[0], byKey, isWhole: !report.omitted };
    trees.set(report, tree);
    return tree;
}

/**
 * From the root to the node.
 * @param {PathNode} node
 */
function lineOf(node) {
    const line = [];
    for (let at = /** @type {PathNode | null} */ (node); at; at = at.parent) line.push(at);
    return line.reverse();
}

const UNMEASURED = { inclusive: null, exclusive: null };

/** @type {Metric} */
const TIME = {
    id: "time",
    label: "Time",
    format: seconds,
    isTime: true,
    of: ({ row, sample }) =>
        row
            ? { inclusive: row.inclusive_s, exclusive: row.exclusive_s, estimated: row.estimated }
            : {
                  inclusive: sample?.inclusive_s ?? null,
                  exclusive: sample?.estimated_s ?? null,
                  estimated: true,
              },
};

/** @type {Metric[]} */
const OWN_METRICS = [
    {
        id: "mpi",
        label: "Time in MPI",
        format: seconds,
        isSummed: true,
        of: ({ row, kind, mpi_s }) =>
            row?.exclusive_s == null
                ? UNMEASURED
                : {
                      inclusive: mpi_s,
                      exclusive: kind === "mpi" ? row.exclusive_s : 0,
                      estimated: row.estimated,
                  },
    },
    {
        id: "calls",
        label: "Calls",
        format: count,
        of: ({ row, parent }) =>
            row && parent ? { inclusive: row.calls, exclusive: row.calls } : UNMEASURED,
    },
    {
        id: "counter:bytes_sent",
        label: "Bytes sent",
        format: bytes,
        isSummed: true,
        of: ({ row, sent }) =>
            row?.bytes_sent == null && !sent
                ? UNMEASURED
                : { inclusive: sent, exclusive: row?.bytes_sent ?? null },
    },
];

/** @param {string} name @returns {Metric} */
function counterMetric(name) {
    const isOwn = /^(\w*bytes\w*|flops)$/.test(name);
    return {
        id: `counter:${name}`,
        label: isOwn ? sentence(name.replaceAll("_", " ")) : name,
        format: name.includes("bytes") ? bytes : amount,
        of: ({ row }) =>
            row && Object.hasOwn(row.counters, name) ? row.counters[name] : UNMEASURED,
    };
}

/**
 * Those of which the job has anything.
 * @param {Results["tree"]} report
 */
function metricsOf(report) {
    const nodes = [...treeOf(report).byKey.values()];
    const counters = [...new Set(report.paths.flatMap((row) => Object.keys(row.counters)))].sort();
    const all = [TIME, ...OWN_METRICS, ...counters.map(counterMetric)];
    const had = all.filter((metric) => nodes.some((node) => metric.of(node).inclusive));
    return had.length ? had : [TIME];
}

/**
 * With the marks of perfctl report.
 * @param {Tree} tree
 * @param {Metric} metric
 * @param {PathNode} node
 * @param {"inclusive" | "exclusive"} part
 */
function figureOf(tree, metric, node, part) {
    const amounts = metric.of(node);
    const isEstimated =
        amounts.estimated ||
        (metric.isTime && part === "exclusive" && node.row?.exclusive_estimated);
    const isShort =
        amounts.partial ||
        (metric.isSummed && part === "inclusive" && !tree.isWhole) ||
        (metric.id === "calls" && node.row?.filtered_since_s != null);
    return (
        (isShort && amounts[part] != null ? "≥" : "") +
        about(isEstimated, metric.format(amounts[part]))
    );
}

/** @param {(report: Results["tree"]) => Child} show */
function givenTree(show) {
    return given(
        ask("tree", scopeOptions()),
        (report) =>
            report.paths.length
                ? show(report)
                : empty(
                      "Nothing has been recorded yet.",
                      "If it stays so, this says what keeps a program from reporting:",
                      "perfctl doctor",
                  ),
        rankAdvice(),
    );
}

/** @param {Results["tree"]} report */
function treeNote(report) {
    return note(
        `Summed over the threads of ${chosenRanks()}${windowNote(report)}. ~ marks an estimate, ≥ a lower bound. `,
        report.paths.some((row) => row.samples?.length) &&
            "Sampled functions split the own time of the region above them. ",
        report.mpi_filtered &&
            "A filter has dropped MPI calls, whose time counts as their callers'. ",
        report.omitted > 0 &&
            `The ${plural(report.omitted, "smallest path")} are left out; perfctl report --tree has all.`,
    );
}
