"""Which of a record's jobs a job file is, when files share a record, move or are renamed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection, Row

from reportgen.errors import ReportgenError
from reportgen.jobs.job import RECORD_SUFFIX, Job
from reportgen.jobs.log import log, warn
from reportgen.jobs.record.database import copy_of_record, insert
from reportgen.sources.formats.secrets import scrub


def find_record(job: Job) -> Path:
    """The job's record. A default one is named after the job file, so a renamed job left it behind."""
    if job.settings.record or job.record.exists():
        return job.record
    found = []
    for path in job.path.parent.glob(f"*{RECORD_SUFFIX}"):
        if not path.with_name(path.name.removesuffix(RECORD_SUFFIX) + ".toml").exists():
            with suppress(ReportgenError), copy_of_record(path) as database:
                jobs = database.execute("SELECT * FROM jobs").fetchall()
                if all(_is_gone(job, row) for row in jobs) and _known_as(database, job):
                    found.append(path)
    return found[0] if len(found) == 1 else job.record


def enrol(database: Connection, job: Job) -> int:
    """The job's number in the record, which learns what the job is called today."""
    known, marks = _known_as(database, job), _marks(job)
    if known and known["name"] != job.name:
        log(f"Carrying on from {known['name']}.toml, which is gone and was the same job.")
    number = known["id"] if known else insert(database, "jobs", **marks)
    query = "UPDATE jobs SET name = :name, file = :file, title = :title, source = :source WHERE id = :id"
    database.execute(query, marks | {"id": number})
    owing = "SELECT * FROM jobs WHERE id IN (SELECT job FROM delivery_details WHERE status = 'owed')"
    for row in database.execute(owing):
        if _is_gone(job, row):
            warn(f"{row['name']}.toml is gone but still owes mail. Put it back and run it once.")
    return number


def _known_as(database: Connection, job: Job) -> Row | None:
    marks = _marks(job)
    jobs: list[Row] = database.execute("SELECT * FROM jobs ORDER BY id DESC").fetchall()
    here = [row for row in jobs if row["file"] == marks["file"]]
    # A deployment may put each version of a job in a new folder, and leave the old one there.
    alike = [row for row in jobs if (row["title"], row["source"]) == (marks["title"], marks["source"])]
    namesakes = (row for row in jobs if row["name"] == job.name)
    moved = [row for row in namesakes if not row["file"] or _is_gone(job, row) or row in alike]
    if here or moved:
        return next(iter(here or moved))
    renamed = [row for row in jobs if _is_gone(job, row) and _resembles(database, job, row)]
    return renamed[0] if len(renamed) == 1 else None


def _resembles(database: Connection, job: Job, row: Row) -> bool:
    """It has the same source or title, and made a report for one of the same readers."""
    title = job.settings.title
    mailed = database.execute(
        "SELECT filter, recipient, subject FROM delivery_details WHERE job = ?", (row["id"],)
    ).fetchall()
    is_alike = row["source"] == _marks(job)["source"] or (title and row["title"] == title)
    if not row["file"]:  # Version 1 kept neither, but a subject usually holds the title.
        is_alike = not title or any(job.settings.dated(title)[:60] in sent["subject"] for sent in mailed)
    readers = {(audience.filter, name) for audience in job.audiences for name in audience.recipients}
    return bool(is_alike) and (not mailed or any((sent[0], sent[1]) in readers for sent in mailed))


def _is_gone(job: Job, row: Row) -> bool:
    if not row["file"]:
        return not job.path.with_name(f"{row['name']}.toml").exists()
    return not (job.record.resolve().parent / row["file"]).exists()


def _marks(job: Job) -> dict[str, str | None]:
    settings = job.settings
    places = [
        scrub(place) if "://" in place else _relative(place, job.path.parent) for place in settings.source
    ]
    source = hashlib.sha256(repr((places, settings.table, settings.query)).encode()).hexdigest()
    file = _relative(job.path.parent.resolve() / job.path.name, job.record.resolve().parent)
    return {"name": job.name, "file": file, "title": settings.title, "source": source}


def _relative(path: str | Path, folder: Path) -> str:
    """So that a folder can be moved whole."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On another drive.
        return str(path)
