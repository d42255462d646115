// The verdict of `perfctl why`, and where the time goes.

const PLACES_SHOWN = 8;
const HOT_SHOWN = 10;

/** @param {Results["why"]} why @param {number} index */
function verdictOf(why, index) {
    const { verdict, kind } = why.findings[index];
    if (verdict !== "healthy")
        return {
            label: verdict,
            level: ["imbalance", "contention"].includes(verdict) ? "slow" : "bad",
        };
    if (index > 0) return { label: "note", level: "unsure" };
    if (kind === "lost_host") return { label: "cannot tell", level: "unsure" };
    return why.settled
        ? { label: "healthy", level: "good" }
        : { label: "too early to tell", level: "unsure" };
}

/** @param {Place[]} places */
function placesTable(places) {
    const rows = places
        .slice(0, PLACES_SHOWN)
        .map((each) => [
            each.ranks_text,
            !each.call
                ? each.state
                : each.state === "in MPI"
                  ? each.call
                  : `${each.state}${each.state === "polling" ? "" : " after"} ${each.call}`,
            [
                !each.site?.module?.includes("/mpi4py/") && siteName(each.site),
                each.region && `in ${each.region}`,
                each.note,
            ]
                .filter(Boolean)
                .join(", "),
        ]);
    return [
        table(["Who", "Doing", "Where"], rows),
        places.length > PLACES_SHOWN &&
            note(
                `And ${plural(places.length - PLACES_SHOWN, "more place")}; perfctl why --wide shows all.`,
            ),
    ];
}

/** @param {Results["why"]} why */
function findingCards(why) {
    return why.findings.map((finding, index) => {
        const { label, level } = verdictOf(why, index);
        return h(
            `section.card.finding.${level}.${index ? "" : "first"}`,
            { "aria-label": index ? "Finding" : "Verdict" },
            h(
                "div.heading",
                {},
                h("span.verdict", {}, label),
                h("h2", {}, sentence(finding.summary)),
            ),
            !!finding.places?.length && placesTable(finding.places),
            finding.evidence.length > 0 &&
                h(
                    "ul",
                    {},
                    finding.evidence.map((each) => h("li", {}, each)),
                ),
            finding.advice && h("p.advice", {}, h("strong", {}, "Next: "), finding.advice),
        );
    });
}

/**
 * @param {Job} job
 * @param {Results["regions"] | undefined} report
 * @param {Spread | undefined} spread
 */
function overviewTiles(job, report, spread) {
    const efficiency = spread?.efficiency,
        hosts = new Set(spread?.hosts.filter(Boolean)).size;
    /** @param {string} label @param {Figure | undefined} value @param {string} meaning */
    const efficiencyTile = (label, value, meaning) =>
        value != null && tile(label, about(efficiency?.estimated, share(value)), meaning);
    return h(
        "div.tiles",
        {},
        job.wall_s != null &&
            tile(
                "Wall time",
                seconds(job.wall_s),
                job.started &&
                    `from ${job.started.replace("T", " ").replace(/:\d\d(\.\d+)?Z/, " UTC")}`,
            ),
        tile(
            "Ranks",
            count(job.ranks),
            plural(job.threads, "thread") + (hosts ? ` on ${plural(hosts, "host")}` : ""),
        ),
        !!report?.mpi_s &&
            tile(
                "In MPI",
                (report.mpi_filtered ? "≥" : "") +
                    about(report.mpi_estimated, share(ratio(report.mpi_s, report.total_s))),
                "of all threads' time",
            ),
        efficiencyTile("Load balance", efficiency?.load_balance, "mean work over the most"),
        efficiencyTile("Parallel efficiency", efficiency?.parallel, "mean work over the run time"),
    );
}

/**
 * A region's own time, with the sampled functions in place of the time outside all regions.
 * @param {Results["regions"]} report
 */
function hotTable(report) {
    const rows = report.regions
        .flatMap((row) => {
            const own = {
                kind: row.kind,
                name: row.name,
                time: row.exclusive_s,
                isEstimated: row.exclusive_estimated,
                calls: row.calls,
            };
            if (row.kind !== "root") return [own];
            const sampled = (row.samples ?? []).map((each) => ({
                kind: "sampled",
                name: each.name,
                time: each.estimated_s,
                isEstimated: true,
                calls: null,
            }));
            if (!sampled.length) return [{ ...own, name: "(outside all regions)", calls: null }];
            return [
                ...sampled,
                {
                    ...own,
                    name: unsampledName(report),
                    time: row.unsampled?.estimated_s ?? null,
                    isEstimated: true,
                    calls: null,
                },
            ];
        })
        .sort((a, b) => (b.time ?? 0) - (a.time ?? 0))
        .slice(0, HOT_SHOWN);
    if (!rows.length)
        return empty(
            "Nothing has been recorded yet.",
            "If it stays so, this says why:",
            "perfctl doctor",
        );
    return [
        table(
            ["Name*", "", "Share>", "Own time>", "Calls>"],
            rows.map((row) => [
                h(
                    "a",
                    {
                        href: addressOf("flame", {
                            find: row.kind === "root" ? null : row.name,
                            rank: null,
                            last: null,
                        }),
                        "data-key": `${row.kind}:${row.name}`,
                    },
                    named(row.kind, row.name),
                ),
                bar(ratio(row.time, rows[0].time), toneOf(row.kind)),
                share(ratio(row.time, report.total_s)),
                about(row.isEstimated, seconds(row.time)),
                count(row.calls),
            ]),
        ),
        kindLegend(rows.map((row) => row.kind)),
    ];
}

/** @param {string} title @param {Spread} spread @param {Figure[]} values @param {string} tone @param {Child} [below] */
function ranksCard(title, spread, values, tone, below) {
    const format = (/** @type {Figure} */ value) => about(spread.estimated, seconds(value));
    const across = { spread, values, format, tone };
    const address = (/** @type {Figure} */ rank) => addressOf("profile", { rank: rank ?? "none" });
    return card(
        title,
        null,
        values.length > RANKS_LISTED
            ? rankColumns(across, (rank) => location.assign(address(rank)), 120)
            : rankList(across, address),
        below,
    );
}

/** @param {Spread} spread */
function overviewRanks(spread) {
    const mpi = spread.metrics.mpi?.inclusive,
        time = spread.metrics.time?.inclusive;
    if (!time || time.length < 2) return null;
    if (!mpi?.some(Boolean)) return ranksCard("Time by rank", spread, time, "code");
    const outside = time.map((all, i) =>
        all == null || mpi[i] == null ? null : Math.max(all - (mpi[i] ?? 0), 0),
    );
    return h(
        "div.stack",
        {},
        ranksCard("Time outside MPI, by rank", spread, outside, "code"),
        ranksCard(
            "Time in MPI, by rank",
            spread,
            mpi,
            "mpi",
            note(
                "Summed over threads. The ranks that wait least are often those for which the others wait.",
                time.length > 200 && " Ranks that share a column lie within its pale part.",
            ),
        ),
    );
}

function overviewView() {
    const why = ask("why"),
        report = ask("regions"),
        spread = ask("spread", { path: [] }).result;
    const job = ask("summary").result?.job;
    return [
        given(why, findingCards),
        job?.warnings.map((each) => h("p.warning", {}, sentence(each))),
        job && overviewTiles(job, report.result, spread),
        h(
            "div.columns",
            {},
            card(
                "Where the time goes",
                h("a", { href: addressOf("profile"), "data-key": "tree" }, "Call tree →"),
                given(report, hotTable),
            ),
            spread && overviewRanks(spread),
        ),
    ];
}
