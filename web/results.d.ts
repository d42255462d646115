// What the page reads of each answer. cli/web/questions.c has the questions.
type Figure = number | null;

interface Job {
    id: string | null;
    state: string;
    ranks: number;
    threads: number;
    wall_s: Figure;
    age_s: Figure;
    command: string | null;
    started: string | null;
    host: string | null;
    warnings: string[];
    lacks: string[];
    trace: { on: boolean } | null;
}
interface Result {
    job: Job;
    from_disk?: boolean;
    window?: { covered_s: Figure } | null;
}
interface Site {
    function: string | null;
    file: string | null;
    line: Figure;
    module: string | null;
}
interface Amounts {
    inclusive: Figure;
    exclusive: Figure;
    estimated?: boolean;
    partial?: boolean;
}

interface Place {
    ranks_text: string;
    state: string;
    call: string | null;
    site: Site | null;
    region: string | null;
    note: string | null;
}
interface Finding {
    kind: string;
    verdict: string;
    summary: string;
    evidence: string[];
    advice: string | null;
    places?: Place[];
}
interface Sample {
    name: string;
    estimated_s: number;
    inclusive_s?: number;
    depth?: number;
}
interface Row {
    name: string;
    kind: string;
    parent?: Figure;
    calls: Figure;
    bytes_sent: Figure;
    inclusive_s: Figure;
    exclusive_s: Figure;
    estimated: boolean;
    exclusive_estimated: boolean;
    filtered_since_s: Figure;
    counters: Record<string, Amounts>;
    samples?: Sample[];
    unsampled?: { estimated_s: number };
}
interface Report extends Result {
    total_s: Figure;
    mpi_s: Figure;
    mpi_estimated: boolean;
    mpi_filtered: boolean;
    recording: { off_s: Figure } | null;
    omitted: number;
}
interface Spread extends Result {
    ranks: Figure[];
    hosts: (string | null)[];
    estimated: boolean;
    metrics: Record<string, { inclusive: Figure[]; exclusive: Figure[] } | undefined>;
    efficiency?: {
        parallel: Figure;
        load_balance: Figure;
        communication: Figure;
        estimated: boolean;
        unknown_because: string | null;
    } | null;
}

interface Anomaly {
    ranks_text: string;
    worst_rank: Figure;
    start_s: number;
    end_s: number;
    state: string;
    score: number;
    lost_s: Figure;
    cause: string | null;
    path: string[] | null;
    function: string | null;
}
interface HeatMap<Scores = { scores: Figure[] }> {
    start_s: number;
    step_s: number;
    ranks_per_row: number;
    rows: ({ first_rank: number; last_rank: number } & Scores)[];
}
interface Backtrace {
    frames: { name: string | null; kind: string; site: Site | null }[];
    cells: { rank: number; start_s: number; end_s: number; weight: number; lost_s: Figure }[];
}
interface Anomalies extends Result {
    anomalies: Anomaly[];
    omitted: number;
    periodic: number;
    map: HeatMap<{ raw: Figure[]; thresholded: Figure[] }> | null;
    backtraces?: Backtrace[];
    scoring: { judged: boolean; threshold: number } | null;
}

interface Pair {
    from: Figure;
    to: Figure;
    messages: number;
    bytes: number;
}
interface Curve {
    name: string;
    is_rate: boolean;
    is_system: boolean;
    estimated: boolean;
    min: Figure[];
    mean: Figure[];
    max: Figure[];
}
interface RoofPoint {
    name: string;
    kind: string;
    time_s: Figure;
    intensity: Figure;
    gflops: Figure;
    share: Figure;
    roof: string | null;
    bound: string | null;
    estimated: boolean;
    above_roof: boolean;
}
interface Roof {
    name: string;
    gflops?: Figure;
    gbytes_per_s?: Figure;
}
interface SourceLine {
    line: number;
    text: string | null;
    hits: Figure;
    time_s: Figure;
    mpi_s: Figure;
}
interface LinedFunction {
    name: string;
    file: string | null;
    line: number;
    has_source: boolean;
    time_s: Figure;
    lines: SourceLine[];
}
interface SampledFile {
    estimated_s: number;
    no_text: string | null;
    lines: Record<string, { line: number; text?: string; samples?: number; estimated_s?: number }>;
}
interface SampledFunction {
    name: string;
    estimated_s: number;
    files: Record<string, SampledFile>;
}
interface Run {
    source: string;
    wall_s: Figure;
    ranks: number;
    job: Job;
}
interface Change {
    name: string;
    kind: string;
    estimated: boolean;
    a_s: Figure;
    b_s: Figure;
    change_s: Figure;
    cause: string | null;
}
interface FilterVersion {
    version: number;
    name: string | null;
    state: string;
    cleared: boolean;
    ranks_text: string | null;
    text: string | null;
    rules: { line: number; rule: string; hits: Figure; note: string | null }[] | null;
}
interface Outcomes {
    version: number;
    outcomes: { outcome: string; ranks_text: string; reason: string | null }[];
}
interface Named {
    name: string;
    kind: string;
}
interface Line {
    cells: number;
    text: string;
    label?: string;
    last_label?: string;
}
type Message = [
    fromRow: number,
    sent: number,
    toRow: number,
    received: number,
    bytes: number,
    tag: number,
    from: string,
    to: string,
];
interface Collective {
    operation: string;
    comm: string | null;
    members: number;
    traced: number;
    first_s: number;
    last_s: number;
    last_row: number;
    last_label: string;
    entries?: [row: number, time: number][];
}
interface Stack {
    row: number;
    rank: Figure;
    label: string;
    depth: number;
    lines: Line[];
    messages?: Message[] | null;
}
interface OpenCall extends Named {
    depth: number;
    from_s: number;
    to_s: number;
    at_least: boolean;
}
interface Picture {
    trace: {
        from_s: number;
        to_s: number;
        rows: number;
        events: number;
        lost_events: number;
        messages: number;
        collectives: number;
        warnings: string[];
    };
    from_s: number;
    to_s: number;
    first_row: number;
    names: (Named | null)[];
    rows: number;
    lines: Line[];
    stacks: Stack[];
    messages: Message[] | null;
    collectives: Collective[] | null;
}

interface Results {
    summary: Result & { source: string };
    why: Result & { settled: boolean; findings: Finding[] };
    regions: Report & { regions: Row[]; samples: Sample[] };
    tree: Report & { paths: Row[] };
    spread: Spread;
    anomalies: Anomalies;
    comm: Result & { pairs: Pair[]; messages: Figure; bytes: Figure; omitted: number };
    curves: Result & { step_s: number; has_more: boolean; curves: Curve[] };
    roofline: Result & { points: RoofPoint[]; roofs: Roof[]; notes: string[]; title: string };
    lines: Result & { functions: LinedFunction[]; omitted: number };
    sampled_lines: Result & { functions: SampledFunction[]; omitted: number };
    diff: Result & {
        a: Run;
        b: Run;
        change_s: Figure;
        change: Figure;
        regions: Change[];
        notes: string[];
        changes: { topic: string; name: string | null; a: unknown; b: unknown }[];
    };
    filter: Result & { filters: FilterVersion[] };
    timeline: Picture;
    moment: { label: string; host: string | null; calls: OpenCall[] };
    "filter.check": {
        fault?: { line: number; column: number; message: string };
        rules?: number;
        warnings?: string[];
    };
    "filter.set": Outcomes;
    "trace.start": Outcomes;
}

interface Reply<T> {
    result?: T;
    error?: { code: string; message: string };
    fresh_ms?: number;
}
type Child = Node | string | false | null | undefined | Child[];
interface Rect {
    x: number;
    y: number;
    width: number;
    height: number;
}
