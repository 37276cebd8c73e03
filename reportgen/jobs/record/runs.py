"""One run's view of the record: what earlier runs made, and what this one adds.

A report is known by its job, its audience's filter and its window. Each run that covers it makes an
edition of it, and only an edition's conclusions say whether it is worth sending to those who have another.
"""

import json
from dataclasses import replace
from datetime import UTC, date, datetime
from sqlite3 import Connection, Cursor, Row
from typing import NamedTuple

from reportgen.frozen import frozen
from reportgen.jobs.audiences import JobAudience
from reportgen.jobs.conclusions import Conclusions
from reportgen.jobs.job import Job
from reportgen.jobs.mail.mime import MailContent
from reportgen.jobs.outcome import Outcome
from reportgen.jobs.record.database import insert
from reportgen.jobs.record.identity import enrol
from reportgen.jobs.record.reports import ReportFigures, agree, stored_values
from reportgen.sources.banding.spans import Banding

_REMEMBERED_REPORTS = 30
_OF_FILTER = "FROM edition_details WHERE job = :job AND filter = :filter"
SAME_REPORT = "filter = :filter AND first_day IS :first_day AND window_end = :window_end"


class ReportKey(NamedTuple):
    filter: str
    first_day: str | None
    window_end: str  # With no window, the date on which the job first had these figures.

    @classmethod
    def of(cls, row: Row) -> "ReportKey":
        return cls(*(row[name] for name in cls._fields))


@frozen
class Edition:
    """What one run made for one audience."""

    id: int
    key: ReportKey
    subject: str
    is_alert: bool  # A gate failed.


class RunRecord:
    def __init__(self, database: Connection, job: Job) -> None:
        self.database, self._window, as_of = database, job.settings.window_days, job.as_of.isoformat()
        with database:
            number = enrol(database, job)
            self.run = insert(database, "runs", job=job.name, job_id=number, as_of=as_of, started=_now())
        self._keys = {"run": self.run, "job": number, "as_of": as_of}

    def execute(self, query: str, **values: object) -> Cursor:
        """A query may also use this run's `:run`, `:job` and `:as_of`, and the time as `:now`."""
        return self.database.execute(query, {"now": _now(), **self._keys, **values})

    def key(self, figures: ReportFigures) -> ReportKey:
        if self._window:
            return ReportKey(figures.filter, *map(str, self._window))
        query = f"SELECT min(window_end) {_OF_FILTER} AND report = :report"
        days = [self.execute(query, filter=figures.filter, report=n).fetchone()[0] for n in figures.earlier()]
        return ReportKey(figures.filter, None, min(filter(None, days), default=str(self._keys["as_of"])))

    def earlier_windows(self, key: ReportKey) -> list[Row]:
        """The last edition of each, the latest window first."""
        query = (
            f"SELECT max(id), report, as_of, conclusions {_OF_FILTER} AND window_end < :window_end "
            "GROUP BY window_end, first_day ORDER BY window_end DESC, 1 DESC"
        )
        return self.execute(query, **key._asdict()).fetchall()

    def reported_models(self, filter: str) -> list[str]:
        """Those in the audience's latest reports. The source may no longer show that they scored its rows."""
        reports = f"SELECT DISTINCT report {_OF_FILTER} AND as_of <= :as_of ORDER BY report DESC LIMIT :most"
        query = f"SELECT DISTINCT model FROM metrics WHERE report IN ({reports})"
        return [row["model"] for row in self.execute(query, filter=filter, most=_REMEMBERED_REPORTS)]

    def bands(self, filter: str) -> dict[str, Banding]:
        """Each audience has its own, since edges tell of the rows that they were found on."""
        rows = self.execute("SELECT * FROM bands WHERE job = :job AND filter = :filter", filter=filter)
        return {row["key"]: Banding(tuple(json.loads(row["edges"])), bool(row["is_whole"])) for row in rows}

    def has_alerted(self, key: ReportKey) -> bool:
        query = f"SELECT 1 FROM delivery_details WHERE job = :job AND {SAME_REPORT} AND is_alert"
        return bool(self.execute(query, **key._asdict()).fetchone())

    def first_seen(self, predictions: str) -> date:
        """Note the hash of this run's predictions, and give the date of the first run that had it."""
        with self.database:
            self.execute("UPDATE runs SET predictions = :hash WHERE id = :run", hash=predictions)
        query = "SELECT min(as_of) FROM runs WHERE job_id = :job AND predictions = :hash"
        return date.fromisoformat(self.execute(query, hash=predictions).fetchone()[0])

    def edition(self, id: int) -> Edition:
        row = self._details(id)
        return Edition(id, ReportKey.of(row), row["subject"], bool(row["is_alert"]))

    def _details(self, edition: int) -> Row:
        row: Row = self.execute("SELECT * FROM edition_details WHERE id = :id", id=edition).fetchone()
        return row

    def latest(self, audience: JobAudience) -> Edition | None:
        """The newest edition of these rows, up to this run's date."""
        order = "as_of DESC, run DESC, length(body) > 0 DESC, audience = :name DESC"
        query = f"SELECT id {_OF_FILTER} AND as_of <= :as_of ORDER BY {order}"
        row = self.execute(query, filter=audience.filter, name=audience.name).fetchone()
        return self.edition(row["id"]) if row else None

    def add(
        self,
        audience: JobAudience,
        key: ReportKey,
        figures: ReportFigures,
        mail: MailContent,
        failed: list[str],
    ) -> Edition:
        """Add an edition, within the caller's transaction."""
        query = "REPLACE INTO bands VALUES (:job, :filter, :key, :edges, :whole)"
        for name, bands in figures.results.description.bands_to_keep.items():
            self.execute(
                query, filter=key.filter, key=name, edges=json.dumps(bands.edges), whole=bands.is_whole
            )
        id = insert(
            self.database,
            "editions",
            run=self.run,
            report=figures.store(),
            window_end=key.window_end,
            audience=audience.name,
            subject=mail.subject,
            body=mail.body,
            failed_gates=json.dumps(failed),
            conclusions=Conclusions.of(figures.results).to_json(),
        )
        return Edition(id, key, mail.subject, bool(failed))

    def changes(self, had: int, edition: Edition) -> list[str]:
        """Why an edition is a revision of the one that a reader had."""
        then, now = (self._conclusions(id, edition.key) for id in (had, edition.id))
        return now.changes_since(then) if then and now else []

    def mail(self, edition: int) -> MailContent | None:
        row = self._details(edition)
        return MailContent(row["subject"], row["body"]) if row["body"] else None

    def finish(self, outcome: Outcome) -> None:
        """Only each filter's newest mail is kept, and any that is still due, so the record stays small."""
        with self.database:
            query = "UPDATE runs SET exit_code = :code, error = :error WHERE id = :run"
            self.execute(query, code=outcome.exit_code, error=str(outcome.error) if outcome.error else None)
            self.execute(
                """UPDATE editions SET body = NULL
                WHERE body IS NOT NULL AND id NOT IN (
                    SELECT edition FROM standing
                    WHERE status IN ('owed', 'sending') OR (is_alert AND status IN ('refused', 'uncertain'))
                ) AND id IN (SELECT id FROM (
                    SELECT id, rank() OVER (PARTITION BY job, filter ORDER BY as_of DESC, run DESC) AS place
                    FROM edition_details
                ) WHERE place > 1)"""
            )

    def _conclusions(self, edition: int, key: ReportKey) -> Conclusions | None:
        """Version 1 kept none. Its editions are taken to say what the next one does, so that an upgrade
        alone revises nothing. Only a gate that new figures have made fail is still news.
        """
        own = self._details(edition)
        if own["conclusions"]:
            return Conclusions.from_json(own["conclusions"])
        query = f"SELECT * FROM edition_details WHERE job = :job AND {SAME_REPORT} AND conclusions NOT NULL"
        if not (later := self.execute(f"{query} ORDER BY id", **key._asdict()).fetchone()):
            return None
        taken = Conclusions.from_json(later["conclusions"])
        if len(taken.failures) <= len(json.loads(own["failed_gates"])):
            return taken
        # Late outcomes add rows. Fewer are the upgrade's doing: it sets training or pending rows aside.
        values = (stored_values(self.database, row["report"]) for row in (own, later))
        is_same_data = later["rows_used"] < own["rows_used"] or agree(*values)
        return taken if is_same_data else replace(taken, failures=[])


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
