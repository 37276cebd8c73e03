"""The record's format. A record of any version, a new one included, takes each step that it lacks."""

APPLICATION_ID = 0x52505447  # "RPTG", by which a record is told from any other SQLite file.

_VERSION_1 = f"""
PRAGMA application_id = {APPLICATION_ID};

-- exit_code is null for a run that is still going or was killed.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, job TEXT NOT NULL, as_of TEXT NOT NULL, started TEXT NOT NULL,
    exit_code INTEGER, error TEXT
);
-- One set of figures for one filter and window, and the as-of date of the run that first had them.
CREATE TABLE reports (
    id INTEGER PRIMARY KEY, filter TEXT NOT NULL, first_day TEXT, last_day TEXT,
    rows_used INTEGER NOT NULL, as_of TEXT NOT NULL
);
CREATE TABLE metrics (
    report INTEGER NOT NULL REFERENCES reports, model TEXT, by TEXT, segment TEXT, period TEXT, class TEXT,
    metric TEXT, value REAL, low REAL, high REAL, band TEXT, note TEXT
);
CREATE TABLE costs (
    report INTEGER NOT NULL REFERENCES reports, model TEXT, by TEXT, segment TEXT, scenario TEXT,
    policy TEXT, cost REAL
);
-- What a run made for an audience. failed_gates is a JSON list of sentences. body is the mail, kept
-- only while it may still have to be sent.
CREATE TABLE editions (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, report INTEGER NOT NULL REFERENCES reports,
    audience TEXT NOT NULL, subject TEXT NOT NULL, failed_gates TEXT NOT NULL, body BLOB
);
-- status is owed, sending, sent, refused, uncertain or dropped. run is the last to change the row;
-- reported says that a run has ended with it in its outcome.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
    edition INTEGER NOT NULL REFERENCES editions, recipient TEXT NOT NULL, message_id TEXT NOT NULL,
    status TEXT NOT NULL, detail TEXT NOT NULL DEFAULT '', updated TEXT NOT NULL,
    reported INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX metrics_of_report ON metrics (report);
CREATE INDEX costs_of_report ON costs (report);
CREATE INDEX editions_of_report ON editions (report);
CREATE INDEX deliveries_of_edition ON deliveries (edition);
"""
_VERSION_3 = """
-- file is relative to the record, and source is a hash. Only the name is known of a job until it next runs.
CREATE TABLE jobs (id INTEGER PRIMARY KEY, name TEXT NOT NULL, file TEXT, title TEXT, source TEXT);
INSERT INTO jobs (name) SELECT job FROM runs GROUP BY job ORDER BY min(id);
ALTER TABLE runs ADD job_id INTEGER REFERENCES jobs;
UPDATE runs SET job_id = (SELECT id FROM jobs WHERE name = runs.job);
-- A hash of the predictions' files, where nothing else tells their age.
ALTER TABLE runs ADD predictions TEXT;
-- The last day with a prediction, which may be one whose outcome is pending.
ALTER TABLE reports ADD newest_day TEXT;

-- The window's last day or, with no window, the date on which the job first had these figures.
ALTER TABLE editions ADD window_end TEXT;
CREATE TEMP TABLE ends AS SELECT job, report, coalesce(last_day, min(runs.as_of)) AS day
    FROM editions JOIN runs ON runs.id = run JOIN reports ON reports.id = report GROUP BY job, report;
UPDATE editions SET window_end = day FROM ends, runs
    WHERE runs.id = run AND (ends.job, ends.report) = (runs.job, editions.report);
DROP TABLE ends;
-- JSON: the advice, the failed checks and the key figures. Null in an edition from version 1.
ALTER TABLE editions ADD conclusions TEXT;

-- kind is first, revision or copy. The last two have a subject of their own, and a notice above the body.
ALTER TABLE deliveries ADD kind TEXT NOT NULL DEFAULT 'first';
ALTER TABLE deliveries ADD marked_subject TEXT;
ALTER TABLE deliveries ADD notice TEXT;
UPDATE deliveries SET kind = 'copy' WHERE id IN (
    SELECT id FROM (
        SELECT deliveries.id, sum(status IN ('sent', 'uncertain')) OVER (
            PARTITION BY report, recipient ORDER BY deliveries.id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS had FROM deliveries JOIN editions ON editions.id = edition
    ) WHERE had
);
CREATE INDEX reports_of_filter ON reports (filter, first_day);

-- The bands that a measurement was last given, for one job and filter. key names the column and the edges
-- that were asked for, and edges is a JSON list.
CREATE TABLE bands (
    job INTEGER NOT NULL REFERENCES jobs, filter TEXT NOT NULL, key TEXT NOT NULL, edges TEXT NOT NULL,
    is_whole INTEGER NOT NULL, PRIMARY KEY (job, filter, key)
);
"""
STEPS = {1: _VERSION_1, 3: _VERSION_3}  # By the version that each leads to. No release wrote version 2.
VERSION = max(STEPS)

# Temporary, so no part of the format. An edition's as_of is that of the run that made it.
VIEWS = """
CREATE TEMP VIEW edition_details AS
    SELECT editions.*, job_id AS job, runs.as_of, filter, first_day, last_day, rows_used,
        failed_gates != '[]' AS is_alert
    FROM editions JOIN reports ON reports.id = report JOIN runs ON runs.id = run;
CREATE TEMP VIEW delivery_details AS
    SELECT deliveries.*, job, as_of, report, filter, first_day, window_end, audience, is_alert,
        coalesce(marked_subject, subject) AS subject, coalesce(length(body), 0) > 0 AS is_kept,
        conclusions IS NULL AS is_version_1
    FROM deliveries JOIN edition_details ON edition_details.id = edition;
-- Where each recipient stands with each report.
CREATE TEMP VIEW standing AS SELECT * FROM delivery_details
    WHERE id IN (SELECT max(id) FROM delivery_details GROUP BY job, filter, first_day, window_end, recipient);
"""
