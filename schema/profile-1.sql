-- Version 1 of profile.db; docs/schema.md explains it. Tables have singular names and hold the model
-- as it is. Views have plural names, use seconds and bytes, and are what people query.

CREATE TABLE job (
    id        TEXT NOT NULL,
    token     TEXT NOT NULL,
    uid       INTEGER NOT NULL,
    host      TEXT NOT NULL,
    command   TEXT NOT NULL,
    directory TEXT NOT NULL,
    state     TEXT NOT NULL,
    lacks     INTEGER NOT NULL DEFAULT 0, -- bits: 1 history, 2 time, 4 call paths, 8 ranks
    counters_version INTEGER,
    counters         TEXT,
    counter_regions  TEXT,
    start_ns  INTEGER NOT NULL,
    saved_ns  INTEGER NOT NULL,
    spool_events   INTEGER NOT NULL DEFAULT 0,
    spool_given_up INTEGER NOT NULL DEFAULT 0,
    spool_bytes    INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE job_setting (
    id    INTEGER PRIMARY KEY,
    key   TEXT NOT NULL,
    value TEXT NOT NULL
);

CREATE TABLE job_warning (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

-- The hosts that relay to the job's own. All times in this file are on the clock of that one.
CREATE TABLE host (
    name        TEXT PRIMARY KEY,
    via         TEXT,    -- the host to which it relays, unless that is the job's own
    lost_ns     INTEGER,
    measured_ns INTEGER, -- when its clock was last compared; without it the rest means nothing
    offset_ns   INTEGER NOT NULL,
    error_ns    INTEGER NOT NULL,
    drift       REAL NOT NULL,
    has_drift   INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE region (
    id   INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL
);

CREATE TABLE metric (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE site (
    id        INTEGER PRIMARY KEY,
    module    TEXT NOT NULL,
    build_id  TEXT NOT NULL,
    address   INTEGER NOT NULL,
    function  TEXT,
    signature TEXT,
    file      TEXT,
    line      INTEGER
);

CREATE TABLE path (
    id        INTEGER PRIMARY KEY,
    parent    INTEGER REFERENCES path,
    region    INTEGER NOT NULL REFERENCES region,
    site      INTEGER REFERENCES site,
    depth     INTEGER NOT NULL, -- derived: 0 for the root
    outermost INTEGER NOT NULL, -- derived: 1 unless an ancestor has the same region
    merged    INTEGER NOT NULL  -- derived: the first path that differs from this one only in sites
);

CREATE INDEX path_by_parent ON path (parent);

CREATE TABLE origin (
    id     INTEGER PRIMARY KEY,
    region INTEGER NOT NULL REFERENCES region,
    file   TEXT NOT NULL,
    line   INTEGER
);

CREATE INDEX origin_by_region ON origin (region);

CREATE TABLE listing (
    id         INTEGER PRIMARY KEY,
    region     INTEGER NOT NULL REFERENCES region,
    file       TEXT NOT NULL,
    first_line INTEGER NOT NULL,
    line_count INTEGER NOT NULL,
    text       TEXT
);

CREATE TABLE passage (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE line_switch (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    pattern TEXT NOT NULL,
    is_on   INTEGER NOT NULL,
    set_ns  INTEGER NOT NULL
);

CREATE TABLE trace_switch (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    ranks   TEXT,
    is_on   INTEGER NOT NULL,
    waits   INTEGER NOT NULL,
    keep_ns INTEGER,
    stop_ns INTEGER,
    set_ns  INTEGER NOT NULL
);

CREATE TABLE job_filter (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    name    TEXT,
    ranks   TEXT,
    set_ns  INTEGER,
    text    BLOB NOT NULL
);

-- All derived, from the filter's text.
CREATE TABLE filter_rule (
    filter INTEGER NOT NULL REFERENCES job_filter,
    id     INTEGER NOT NULL,
    line   INTEGER NOT NULL,
    action TEXT NOT NULL,
    text   TEXT NOT NULL,
    PRIMARY KEY (filter, id)
) WITHOUT ROWID;

CREATE TABLE process (
    id               INTEGER PRIMARY KEY,
    identity         INTEGER NOT NULL,
    parent_identity  INTEGER,
    is_runner        INTEGER NOT NULL,
    host             TEXT NOT NULL,
    cpu              TEXT, -- the host's processor and number of CPUs
    pid              INTEGER NOT NULL,
    birth            INTEGER,
    command          TEXT NOT NULL,
    binding          TEXT, -- the CPUs on which its first thread may run
    scheduler_ids    TEXT, -- its batch job in each spelling, as in 'slurm:1234_3.0 slurm:1237.0'
    modules          INTEGER REFERENCES passage,
    environment      INTEGER REFERENCES passage,
    step             TEXT NOT NULL,
    rank             INTEGER,
    size             INTEGER,
    uses_mpi         INTEGER NOT NULL,
    is_thread_multiple INTEGER NOT NULL DEFAULT 0,
    has_bystanders   INTEGER NOT NULL DEFAULT 0, -- own threads that have not called MPI
    is_parked        INTEGER NOT NULL DEFAULT 0, -- only its threads in MPI can wake the others
    halt             TEXT NOT NULL DEFAULT 'none', -- or what has stopped it: signal, debugger
    clock            TEXT NOT NULL,
    seconds_per_tick REAL NOT NULL,
    start_ns         INTEGER NOT NULL,
    latest_ns        INTEGER NOT NULL,
    slice_ns         INTEGER NOT NULL,
    ending           TEXT NOT NULL,
    status           INTEGER NOT NULL,
    sequence         INTEGER NOT NULL,
    dropped_events   INTEGER NOT NULL,
    first_filter     INTEGER REFERENCES job_filter,
    refused_version  INTEGER,
    refusal          TEXT,
    lines_version    INTEGER,
    counters_version INTEGER,
    measures_lines   INTEGER NOT NULL DEFAULT 0,
    trace_version    INTEGER,
    trace_is_on      INTEGER NOT NULL DEFAULT 0,
    trace_keep_ns    INTEGER,
    trace_events     INTEGER NOT NULL DEFAULT 0,
    trace_dropped    INTEGER NOT NULL DEFAULT 0,
    has_events       INTEGER NOT NULL -- derived: it used MPI or perfd's API
);

CREATE INDEX process_by_parent ON process (parent_identity);

CREATE TABLE filter_term (
    process     INTEGER NOT NULL REFERENCES process,
    id          INTEGER NOT NULL,
    version     INTEGER NOT NULL,
    filter      INTEGER REFERENCES job_filter,
    applied_ns  INTEGER NOT NULL,
    is_off      INTEGER NOT NULL,
    first_on_ns INTEGER,
    last_off_ns INTEGER,
    total_off_ns INTEGER NOT NULL, -- the process's earlier terms included
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

-- Of the process's last filter_term.
CREATE TABLE rule_hit (
    process INTEGER NOT NULL REFERENCES process,
    rule    INTEGER NOT NULL,
    calls   INTEGER NOT NULL,
    PRIMARY KEY (process, rule)
) WITHOUT ROWID;

CREATE TABLE filtered_name (
    process  INTEGER NOT NULL REFERENCES process,
    id       INTEGER NOT NULL,
    region   INTEGER NOT NULL REFERENCES region,
    since_ns INTEGER NOT NULL,
    calls    INTEGER NOT NULL,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

-- Line 0 is the whole function.
CREATE TABLE line_total (
    process   INTEGER NOT NULL REFERENCES process,
    listing   INTEGER NOT NULL REFERENCES listing,
    line      INTEGER NOT NULL,
    hits      INTEGER NOT NULL,
    ticks     INTEGER NOT NULL,
    mpi_ticks INTEGER NOT NULL,
    PRIMARY KEY (process, listing, line)
) WITHOUT ROWID;

CREATE TABLE process_counter (
    process INTEGER NOT NULL REFERENCES process,
    id      INTEGER NOT NULL,
    metric  INTEGER NOT NULL REFERENCES metric,
    kind    TEXT NOT NULL,
    value   REAL NOT NULL,
    samples INTEGER NOT NULL,
    sum     REAL NOT NULL,
    min     REAL NOT NULL,
    max     REAL NOT NULL,
    counted_ns   INTEGER,
    scope        TEXT NOT NULL DEFAULT 'thread',
    is_on        INTEGER NOT NULL DEFAULT 0,
    is_estimated INTEGER NOT NULL DEFAULT 0,
    is_partial   INTEGER NOT NULL DEFAULT 0,
    trouble      TEXT,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

CREATE TABLE process_metadatum (
    process INTEGER NOT NULL REFERENCES process,
    id      INTEGER NOT NULL,
    key     TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

CREATE TABLE process_warning (
    process INTEGER NOT NULL REFERENCES process,
    id      INTEGER NOT NULL,
    key     TEXT NOT NULL,
    text    TEXT NOT NULL,
    count   INTEGER NOT NULL,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

CREATE TABLE slice (
    process  INTEGER NOT NULL REFERENCES process,
    start_ns INTEGER NOT NULL,
    end_ns   INTEGER NOT NULL,
    changes  BLOB NOT NULL
);

CREATE INDEX slice_by_start ON slice (process, start_ns);

-- Changes to the rows of processes that a running large job has made since its last checkpoint.
CREATE TABLE journal (
    id      INTEGER PRIMARY KEY, -- below 0 for totals, above for slices
    changes BLOB NOT NULL
);

CREATE TABLE thread (
    process    INTEGER NOT NULL REFERENCES process,
    id         INTEGER NOT NULL,
    tid        INTEGER NOT NULL,
    name       TEXT NOT NULL,
    wait_total INTEGER NOT NULL,
    -- The latest call that waited or polled, and the first of its waits, as in thread_wait.
    last_node         INTEGER,
    last_total        INTEGER,
    last_operation    TEXT NOT NULL DEFAULT 'send',
    last_peer         INTEGER,
    last_tag          INTEGER,
    last_count        INTEGER,
    last_comm_id      INTEGER,
    last_collective   INTEGER,
    last_comm_name    TEXT,
    last_comm_members TEXT,
    last_posted_by    TEXT,
    PRIMARY KEY (process, id)
) WITHOUT ROWID;

CREATE TABLE node (
    process         INTEGER NOT NULL,
    thread          INTEGER NOT NULL,
    id              INTEGER NOT NULL,
    parent          INTEGER,
    path            INTEGER NOT NULL REFERENCES path,
    calls           INTEGER NOT NULL,
    timed_calls     INTEGER NOT NULL,
    closed_ticks    INTEGER NOT NULL,
    open_ticks      INTEGER NOT NULL,
    min_ticks       INTEGER NOT NULL,
    max_ticks       INTEGER NOT NULL,
    -- Bits: 1 own_ticks is stated, 2 calls unknown, 4 times unknown, 8 callers unknown,
    -- 16 repeats a part of another node, 32 sampled.
    flags           INTEGER NOT NULL DEFAULT 0,
    own_ticks       INTEGER NOT NULL DEFAULT 0,
    exclusive_ticks INTEGER NOT NULL, -- derived: closed and open less the children's, at least 0
    child_estimated INTEGER NOT NULL, -- derived: a child has fewer timed calls than calls
    PRIMARY KEY (process, thread, id),
    FOREIGN KEY (process, thread) REFERENCES thread
) WITHOUT ROWID;

CREATE TABLE node_value (
    process INTEGER NOT NULL,
    thread  INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    node    INTEGER NOT NULL,
    metric  INTEGER NOT NULL REFERENCES metric,
    amount  REAL NOT NULL,
    is_counter   INTEGER NOT NULL DEFAULT 0,
    is_estimated INTEGER NOT NULL DEFAULT 0,
    read_ticks   INTEGER,
    is_stated    INTEGER NOT NULL DEFAULT 0,
    inclusive    REAL NOT NULL DEFAULT 0, -- if it is stated
    PRIMARY KEY (process, thread, node, metric),
    FOREIGN KEY (process, thread, node) REFERENCES node
) WITHOUT ROWID;

CREATE TABLE thread_pair (
    process  INTEGER NOT NULL,
    thread   INTEGER NOT NULL,
    peer     INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    bytes    INTEGER NOT NULL,
    PRIMARY KEY (process, thread, peer),
    FOREIGN KEY (process, thread) REFERENCES thread
) WITHOUT ROWID;

CREATE TABLE spot (
    process INTEGER NOT NULL,
    thread  INTEGER NOT NULL,
    id      INTEGER NOT NULL,
    node    INTEGER NOT NULL,
    caller  INTEGER,
    site    INTEGER NOT NULL REFERENCES site,
    samples INTEGER NOT NULL,
    cpu_ns  INTEGER NOT NULL,
    PRIMARY KEY (process, thread, id),
    FOREIGN KEY (process, thread, node) REFERENCES node
) WITHOUT ROWID;

CREATE TABLE thread_frame (
    process INTEGER NOT NULL,
    thread  INTEGER NOT NULL,
    depth   INTEGER NOT NULL,
    node    INTEGER NOT NULL,
    PRIMARY KEY (process, thread, depth),
    FOREIGN KEY (process, thread, node) REFERENCES node
) WITHOUT ROWID;

CREATE TABLE thread_wait (
    process      INTEGER NOT NULL,
    thread       INTEGER NOT NULL,
    id           INTEGER NOT NULL,
    operation    TEXT NOT NULL,
    peer         INTEGER,
    tag          INTEGER,
    count        INTEGER,
    comm_id      INTEGER,
    collective   INTEGER,
    comm_name    TEXT,
    comm_members TEXT,
    posted_by    TEXT, -- the function that began a non-blocking collective
    PRIMARY KEY (process, thread, id),
    FOREIGN KEY (process, thread) REFERENCES thread
) WITHOUT ROWID;

-- What scoring has found: see lib/model/anomalies.h. One row, or none if the job was not scored.
CREATE TABLE scoring (
    id             INTEGER PRIMARY KEY,
    slice_ns       INTEGER NOT NULL,
    threshold      REAL NOT NULL,
    cells          INTEGER NOT NULL,
    judged_cells   INTEGER NOT NULL,
    judged_slices  INTEGER NOT NULL,
    omitted_events INTEGER NOT NULL
);

CREATE TABLE scored_rank (
    id   INTEGER PRIMARY KEY,
    rank INTEGER,
    host TEXT NOT NULL
);

CREATE TABLE anomaly (
    id          INTEGER PRIMARY KEY,
    start_ns    INTEGER NOT NULL,
    end_ns      INTEGER NOT NULL,
    detected_ns INTEGER,
    score       REAL NOT NULL,
    lost_s      REAL NOT NULL,
    usual_s     REAL NOT NULL,
    path        INTEGER REFERENCES path,
    waiting     INTEGER NOT NULL,
    cause       TEXT NOT NULL,
    is_open     INTEGER NOT NULL,
    is_lasting  INTEGER NOT NULL
);

-- Id 0 is the rank that lost most.
CREATE TABLE anomaly_rank (
    anomaly     INTEGER NOT NULL REFERENCES anomaly,
    id          INTEGER NOT NULL,
    scored_rank INTEGER NOT NULL REFERENCES scored_rank,
    PRIMARY KEY (anomaly, id)
) WITHOUT ROWID;

-- Packed as in lib/model/scores.c.
CREATE TABLE score_column (
    start_ns INTEGER PRIMARY KEY,
    end_ns   INTEGER NOT NULL,
    cells    BLOB NOT NULL
);

-- The processes whose figures count: those with events and their forked descendants or, if none has
-- any, all but the runners. Where none of them has a rank, all are rank 0.
CREATE VIEW processes AS
WITH RECURSIVE family (identity) AS (
    SELECT identity FROM process
    WHERE NOT is_runner
      AND has_events = (SELECT max(has_events) FROM process WHERE NOT is_runner)
    UNION
    SELECT process.identity FROM family JOIN process ON parent_identity = family.identity
    WHERE NOT is_runner
), measured AS (
    SELECT * FROM process WHERE NOT is_runner AND identity IN family
)
SELECT id AS process,
       CASE WHEN EXISTS (SELECT 1 FROM measured WHERE rank IS NOT NULL)
                 OR (SELECT lacks & 8 FROM job) THEN rank ELSE 0 END AS rank,
       nullif(step, '') AS step, host, nullif(pid, 0) AS pid,
       parent_identity IS NOT NULL AS forked, command, ending,
       CASE WHEN ending IN ('exited', 'signalled', 'aborted') THEN status END AS status,
       (start_ns - (SELECT start_ns FROM job)) / 1e9 AS start_s,
       iif((SELECT lacks & 10 FROM job), NULL, max(latest_ns - start_ns, 0) / 1e9) AS wall_s,
       dropped_events + trace_dropped AS dropped_events, trace_events
FROM measured;

CREATE VIEW summary AS
SELECT id, state, command, host,
       strftime('%Y-%m-%dT%H:%M:%SZ', nullif(start_ns, 0) / 1000000000, 'unixepoch') AS started,
       iif(lacks & 10, NULL,
           max(coalesce((SELECT max(latest_ns) FROM process) - start_ns, 0), 0) / 1e9) AS wall_s,
       iif(lacks & 8, (SELECT max(size) FROM process),
           (SELECT count(DISTINCT rank) FROM processes)) AS ranks,
       (SELECT coalesce(sum(dropped_events + trace_dropped), 0) FROM process)
           + spool_given_up
           + iif(state = 'running' OR NOT EXISTS (SELECT 1 FROM host), 0,
                 max((SELECT coalesce(sum(trace_events - trace_dropped), 0) FROM process)
                     - spool_events - spool_given_up, 0)) AS dropped_events
FROM job;

CREATE VIEW hosts AS
SELECT name AS host, coalesce(via, (SELECT host FROM job)) AS parent,
       iif(lost_ns IS NULL, 'up', 'lost') AS state,
       (lost_ns - (SELECT start_ns FROM job)) / 1e9 AS lost_s,
       iif(measured_ns IS NULL, NULL, offset_ns / 1e9) AS clock_offset_s,
       iif(measured_ns IS NULL, NULL, error_ns / 1e9) AS clock_error_s,
       iif(has_drift, drift * 1e6, NULL) AS clock_drift_ppm
FROM host;

CREATE VIEW settings AS
SELECT key, value FROM job_setting;

-- Each filter that a process had, and for how long.
CREATE VIEW filter_terms AS
SELECT rank, process, filter AS filter_id, version,
       max(applied_ns - job.start_ns, 0) / 1e9 AS since_s,
       max(lead(applied_ns) OVER (PARTITION BY process ORDER BY t.id) - job.start_ns, 0) / 1e9
           AS until_s,
       is_off AS recording_off, (first_on_ns - job.start_ns) / 1e9 AS first_on_s,
       (last_off_ns - job.start_ns) / 1e9 AS last_off_s
FROM processes JOIN filter_term t USING (process), job;

CREATE VIEW filters AS
SELECT f.id AS filter_id, version, name, f.ranks AS for_ranks,
       (set_ns - (SELECT start_ns FROM job)) / 1e9 AS set_s, since_s,
       coalesce(held, 0) AS ranks, (SELECT count(*) FROM filter_rule WHERE filter = f.id) AS rules,
       CAST(text AS TEXT) AS text
FROM job_filter f
LEFT JOIN (SELECT filter_id, min(since_s) AS since_s,
                  count(DISTINCT rank) FILTER (WHERE until_s IS NULL) AS held
           FROM filter_terms GROUP BY filter_id) ON filter_id = f.id;

-- Hits are those of the processes that have the filter still, and unknown if none has.
CREATE VIEW filter_rules AS
WITH holders AS (
    SELECT process, filter_id FROM filter_terms WHERE until_s IS NULL
), sums AS (
    SELECT filter_id, rule, sum(calls) AS hits
    FROM holders JOIN rule_hit USING (process) GROUP BY filter_id, rule
)
SELECT r.filter AS filter_id, version, line, action, r.text AS rule,
       CASE WHEN r.filter IN (SELECT filter_id FROM holders) THEN coalesce(hits, 0) END AS hits
FROM filter_rule r
JOIN job_filter f ON f.id = r.filter
LEFT JOIN sums ON (sums.filter_id, sums.rule) = (r.filter, r.id)
ORDER BY r.filter, r.id;

-- The names of which a filter has dropped calls.
CREATE VIEW filtered_by_rank AS
SELECT rank, name, kind,
       max(min(since_ns) - (SELECT start_ns FROM job), 0) / 1e9 AS filtered_since_s,
       iif(min(calls), sum(calls), NULL) AS unrecorded_calls
FROM processes JOIN filtered_name USING (process) JOIN region ON region.id = filtered_name.region
GROUP BY rank, region.id;

CREATE VIEW filtered AS
SELECT name, kind, min(filtered_since_s) AS filtered_since_s,
       iif(count(unrecorded_calls) = count(*), sum(unrecorded_calls), NULL) AS unrecorded_calls
FROM filtered_by_rank GROUP BY name, kind ORDER BY unrecorded_calls DESC;

CREATE VIEW source_lines AS
WITH RECURSIVE rest (listing_id, line, text) AS (
    SELECT id, first_line, text || char(10) FROM listing WHERE text IS NOT NULL
    UNION ALL
    SELECT listing_id, line + 1, substr(text, instr(text, char(10)) + 1) FROM rest
    WHERE instr(text, char(10)) < length(text)
)
SELECT listing_id, line, substr(text, 1, instr(text, char(10)) - 1) AS text FROM rest;

CREATE VIEW lines_by_rank AS
SELECT p.rank, t.listing AS listing_id, region.name, listing.file, t.line, sum(t.hits) AS hits,
       sum(t.ticks * process.seconds_per_tick) AS time_s,
       sum(t.mpi_ticks * process.seconds_per_tick) AS mpi_s
FROM processes p
JOIN process ON process.id = p.process
JOIN line_total t ON t.process = p.process
JOIN listing ON listing.id = t.listing
JOIN region ON region.id = listing.region
WHERE t.line > 0
GROUP BY p.rank, t.listing, t.line;

CREATE VIEW lines AS
SELECT listing_id, name, file, line, sum(hits) AS hits, sum(time_s) AS time_s,
       sum(mpi_s) AS mpi_s, text
FROM lines_by_rank LEFT JOIN source_lines USING (listing_id, line)
GROUP BY listing_id, line;

CREATE VIEW origins AS
SELECT name, kind, file, line FROM origin JOIN region ON region.id = origin.region;

-- One thread's figures for one call path and site. The views below it are its sums. CROSS JOIN
-- fixes the order of the loops, since the file has no statistics to choose it by.
CREATE VIEW nodes AS
SELECT p.rank, p.process, n.thread, n.id AS node, path.merged AS path_id, path.site AS site_id,
       path.region AS region_id, region.name, region.kind, NOT path.outermost AS recursive,
       iif(n.flags & 2, NULL, n.calls) AS calls,
       iif(n.flags & 4, NULL, n.closed_ticks + n.open_ticks) * process.seconds_per_tick
           AS inclusive_s,
       iif(n.flags & 4, NULL, n.exclusive_ticks) * process.seconds_per_tick AS exclusive_s,
       CASE WHEN n.min_ticks BETWEEN 0 AND n.max_ticks
            THEN n.min_ticks * process.seconds_per_tick END AS shortest_s,
       CASE WHEN n.min_ticks BETWEEN 0 AND n.max_ticks
            THEN n.max_ticks * process.seconds_per_tick END AS longest_s,
       n.calls AND n.closed_ticks AND n.min_ticks NOT BETWEEN 0 AND n.max_ticks AS interrupted,
       n.timed_calls < n.calls OR n.flags & 32 AS estimated,
       n.timed_calls < n.calls OR n.flags & 32 OR n.child_estimated AS exclusive_estimated,
       coalesce((SELECT CAST(amount AS INTEGER) FROM node_value v
                 WHERE (v.process, v.thread, v.node) = (n.process, n.thread, n.id)
                   AND v.metric = (SELECT id FROM metric WHERE name = 'bytes_sent')),
                iif(n.flags, NULL, 0)) AS bytes_sent
FROM processes p
CROSS JOIN process ON process.id = p.process
CROSS JOIN node n ON n.process = p.process
CROSS JOIN path ON path.id = n.path
CROSS JOIN region ON region.id = path.region
WHERE n.calls OR n.closed_ticks OR n.open_ticks OR n.flags;

CREATE VIEW regions AS
SELECT name, kind, iif(count(calls) = count(*), sum(calls), NULL) AS calls,
       sum(inclusive_s * (NOT recursive)) AS inclusive_s,
       sum(exclusive_s) AS exclusive_s,
       iif(max(interrupted), NULL, min(shortest_s)) AS shortest_s,
       iif(max(interrupted), NULL, max(longest_s)) AS longest_s,
       max(estimated) AS estimated, max(exclusive_estimated) AS exclusive_estimated,
       sum(bytes_sent) AS bytes_sent
FROM nodes GROUP BY region_id ORDER BY total(exclusive_s) DESC;

CREATE VIEW regions_by_rank AS
SELECT rank, name, kind, iif(count(calls) = count(*), sum(calls), NULL) AS calls,
       sum(inclusive_s * (NOT recursive)) AS inclusive_s,
       sum(exclusive_s) AS exclusive_s,
       iif(max(interrupted), NULL, min(shortest_s)) AS shortest_s,
       iif(max(interrupted), NULL, max(longest_s)) AS longest_s,
       max(estimated) AS estimated, max(exclusive_estimated) AS exclusive_estimated,
       sum(bytes_sent) AS bytes_sent
FROM nodes GROUP BY rank, region_id ORDER BY rank, total(exclusive_s) DESC;

-- The text of each path. Past 32 levels it leaves out the middle, or a deep recursion would take
-- quadratic time and space.
CREATE VIEW path_names AS
WITH RECURSIVE walk (id, merged, parent_id, depth, name, kind, head) AS (
    SELECT 0, 0, NULL, 0, name, kind, name FROM region WHERE id = 0
    UNION ALL
    SELECT path.id, path.merged, walk.merged, path.depth, region.name, region.kind,
           CASE WHEN path.depth = 1 THEN region.name
                WHEN path.depth <= 32 THEN head || ' > ' || region.name
                ELSE head END
    FROM walk
    CROSS JOIN path ON path.parent = walk.id
    CROSS JOIN region ON region.id = path.region
)
SELECT id AS path_id, parent_id, depth, name, kind,
       CASE WHEN depth <= 32 THEN head
            WHEN depth = 33 THEN head || ' > ' || name
            ELSE head || ' > (' || (depth - 33) || ' more) > ' || name END AS path
FROM walk WHERE id = merged;

CREATE VIEW paths AS
SELECT path_id, parent_id, depth, name, kind, calls, inclusive_s, exclusive_s, shortest_s,
       longest_s, estimated, exclusive_estimated, bytes_sent, path
FROM path_names
JOIN (SELECT path_id, iif(count(calls) = count(*), sum(calls), NULL) AS calls,
             sum(inclusive_s) AS inclusive_s, sum(exclusive_s) AS exclusive_s,
             iif(max(interrupted), NULL, min(shortest_s)) AS shortest_s,
             iif(max(interrupted), NULL, max(longest_s)) AS longest_s,
             max(estimated) AS estimated, max(exclusive_estimated) AS exclusive_estimated,
             sum(bytes_sent) AS bytes_sent
      FROM nodes GROUP BY path_id) USING (path_id);

CREATE VIEW paths_by_rank AS
SELECT rank, path_id, parent_id, depth, name, kind, calls, inclusive_s, exclusive_s, shortest_s,
       longest_s, estimated, exclusive_estimated, bytes_sent, path
FROM path_names
JOIN (SELECT rank, path_id, iif(count(calls) = count(*), sum(calls), NULL) AS calls,
             sum(inclusive_s) AS inclusive_s, sum(exclusive_s) AS exclusive_s,
             iif(max(interrupted), NULL, min(shortest_s)) AS shortest_s,
             iif(max(interrupted), NULL, max(longest_s)) AS longest_s,
             max(estimated) AS estimated, max(exclusive_estimated) AS exclusive_estimated,
             sum(bytes_sent) AS bytes_sent
      FROM nodes GROUP BY rank, path_id) USING (path_id);

CREATE VIEW sites AS
SELECT name, function AS caller, file, line, iif(count(calls) = count(*), sum(calls), NULL) AS calls,
       sum(exclusive_s) AS exclusive_s, sum(bytes_sent) AS bytes_sent, nullif(module, '') AS module,
       printf('0x%x', address) AS address, max(exclusive_estimated) AS exclusive_estimated
FROM nodes CROSS JOIN site ON site.id = site_id
GROUP BY region_id, site_id ORDER BY total(exclusive_s) DESC;

-- One thread's samples at one address in one call path. Where those of a node stand for more time
-- than it has of its own, they share that time.
CREATE VIEW spots AS
WITH symbols AS (
    SELECT function, count(DISTINCT coalesce(signature, function)) AS namesakes
    FROM site WHERE id IN (SELECT site FROM spot) GROUP BY function
)
SELECT p.rank, p.process, spot.thread, path.merged AS path_id, region.name AS region, region.kind,
       CASE WHEN namesakes > 1 THEN coalesce(signature, site.function)
            WHEN coalesce(site.function, signature) IS NOT NULL
                THEN coalesce(site.function, signature)
            WHEN module = '' THEN '(unknown code)'
            ELSE printf('%s+0x%x',
                        substr(module, length(rtrim(module, replace(module, '/', ''))) + 1),
                        address - 1) END AS name,
       file, line, nullif(module, '') AS module, samples,
       cpu_ns * iif(n.flags, 1e-9, min(1e-9, n.exclusive_ticks * process.seconds_per_tick /
                    total(cpu_ns) OVER (PARTITION BY spot.process, spot.thread, spot.node)))
           AS estimated_s
FROM processes p
CROSS JOIN process ON process.id = p.process
CROSS JOIN spot ON spot.process = p.process
CROSS JOIN node n ON (n.process, n.thread, n.id) = (spot.process, spot.thread, spot.node)
CROSS JOIN path ON path.id = n.path
CROSS JOIN region ON region.id = path.region
CROSS JOIN site ON site.id = spot.site
LEFT JOIN symbols ON symbols.function = site.function
WHERE cpu_ns;

CREATE VIEW samples AS
SELECT name, total(estimated_s) AS estimated_s, sum(samples) AS samples
FROM spots WHERE kind <> 'mpi' GROUP BY name ORDER BY total(estimated_s) DESC;

CREATE VIEW samples_by_rank AS
SELECT rank, name, total(estimated_s) AS estimated_s, sum(samples) AS samples
FROM spots WHERE kind <> 'mpi' GROUP BY rank, name ORDER BY rank, total(estimated_s) DESC;

CREATE VIEW sampled_lines AS
SELECT name, file, line, total(estimated_s) AS estimated_s, sum(samples) AS samples
FROM spots WHERE kind <> 'mpi' GROUP BY name, file, line ORDER BY total(estimated_s) DESC;

CREATE VIEW metrics AS
SELECT p.rank, region.name, region.kind, metric.name AS metric, total(v.amount) AS amount
FROM processes p
CROSS JOIN node_value v ON v.process = p.process
CROSS JOIN node n ON (n.process, n.thread, n.id) = (v.process, v.thread, v.node)
CROSS JOIN path ON path.id = n.path
CROSS JOIN region ON region.id = path.region
CROSS JOIN metric ON metric.id = v.metric
WHERE NOT v.is_counter OR v.read_ticks
GROUP BY p.rank, region.id, metric.id;

CREATE VIEW pairs AS
SELECT rank AS sender, peer AS receiver, sum(messages) AS messages, sum(bytes) AS bytes
FROM processes JOIN thread_pair USING (process)
WHERE messages OR bytes
GROUP BY rank, peer;

CREATE VIEW counters AS
SELECT rank, process, metric.name, kind, iif((SELECT lacks FROM job), NULL, value) AS value,
       CASE WHEN kind <> 'cumulative' THEN samples END AS samples,
       CASE WHEN kind <> 'cumulative' AND samples THEN min END AS min,
       CASE WHEN kind <> 'cumulative' AND samples THEN sum / samples END AS mean,
       CASE WHEN kind <> 'cumulative' AND samples THEN max END AS max
FROM processes
JOIN process_counter USING (process)
JOIN metric ON metric.id = process_counter.metric
WHERE kind <> 'chosen';

CREATE VIEW counted AS
SELECT rank, process, metric.name, CASE WHEN counted_ns THEN value END AS total,
       counted_ns / 1e9 AS seconds, is_estimated AS estimated, is_partial AS partial, scope,
       trouble
FROM processes
JOIN process_counter USING (process)
JOIN metric ON metric.id = process_counter.metric
WHERE kind = 'chosen';

CREATE VIEW ranks AS
WITH usage AS (
    SELECT rank,
           sum(value) FILTER (WHERE name = 'cpu_s') AS cpu_s,
           sum(value) FILTER (WHERE name = 'run_queue_s') AS run_queue_s,
           sum(whole) FILTER (WHERE name = 'rss_bytes') AS rss_bytes,
           max(peak) FILTER (WHERE name = 'peak_rss_bytes') AS peak_rss_bytes,
           sum(whole) FILTER (WHERE name = 'minor_faults') AS minor_faults,
           sum(whole) FILTER (WHERE name = 'major_faults') AS major_faults,
           sum(whole) FILTER (WHERE name = 'voluntary_switches') AS voluntary_switches,
           sum(whole) FILTER (WHERE name = 'involuntary_switches') AS involuntary_switches,
           sum(whole) FILTER (WHERE name = 'io_read_bytes') AS io_read_bytes,
           sum(whole) FILTER (WHERE name = 'io_written_bytes') AS io_written_bytes
    FROM (SELECT rank, name, value, CAST(value AS INTEGER) AS whole,
                 CAST(max(value, coalesce(max, value)) AS INTEGER) AS peak
          FROM counters WHERE kind <> 'sampled')
    GROUP BY rank
), members AS (
    SELECT rank, group_concat(DISTINCT host) AS host, count(*) AS processes,
           sum((SELECT count(*) FROM thread WHERE thread.process = processes.process)) AS threads,
           max(start_s + wall_s) - min(start_s) AS wall_s
    FROM processes GROUP BY rank
), mpi AS (
    SELECT rank, sum(exclusive_s) AS mpi_s, max(exclusive_estimated) AS mpi_estimated
    FROM nodes WHERE kind = 'mpi' GROUP BY rank
)
SELECT members.rank, host, processes, threads, wall_s, mpi_s, cpu_s, run_queue_s, rss_bytes,
       peak_rss_bytes, minor_faults, major_faults, voluntary_switches, involuntary_switches,
       io_read_bytes, io_written_bytes, mpi_estimated
FROM members
LEFT JOIN usage ON usage.rank IS members.rank
LEFT JOIN mpi ON mpi.rank IS members.rank;

-- The open regions of each thread, without the root that all have.
CREATE VIEW stacks AS
SELECT p.rank, p.process, f.thread, f.depth, region.name, region.kind,
       CASE WHEN n.open_ticks OR n.timed_calls = n.calls
            THEN n.open_ticks * process.seconds_per_tick END AS open_s,
       site.function AS caller, site.file, site.line, n.timed_calls < n.calls AS open_at_least
FROM processes p
CROSS JOIN process ON process.id = p.process
CROSS JOIN thread_frame f ON f.process = p.process
CROSS JOIN node n ON (n.process, n.thread, n.id) = (f.process, f.thread, f.node)
CROSS JOIN path ON path.id = n.path
CROSS JOIN region ON region.id = path.region
LEFT JOIN site ON site.id = path.site
WHERE f.depth > 0
ORDER BY p.rank, p.process, f.thread, f.depth;

CREATE VIEW pending AS
SELECT rank, process, thread, operation, iif(peer = -1, 'any', peer) AS peer,
       iif(tag = -1, 'any', tag) AS tag, comm_name AS communicator, comm_members AS members,
       collective
FROM processes JOIN thread_wait USING (process);

CREATE VIEW metadata AS
SELECT rank, process, key, value FROM processes JOIN process_metadatum USING (process);

CREATE VIEW warnings AS
SELECT NULL AS rank, NULL AS process, 1 AS count, text FROM job_warning
UNION ALL
SELECT rank, process, count, text FROM process_warning LEFT JOIN processes USING (process);
