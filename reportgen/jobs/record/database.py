"""The record's file: its format, its version and its lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import InputError, ReportgenError
from reportgen.jobs.log import log
from reportgen.jobs.record.schema import APPLICATION_ID, STEPS, VERSION, VIEWS

LONGEST_WAIT = 3600  # Seconds, for another run of the same job.


@contextmanager
def open_record(path: Path) -> Iterator[sqlite3.Connection]:
    """The record, held against every other run until the block ends or the process dies."""
    with _explained(path), _lock(path), closing(sqlite3.connect(path, timeout=60)) as database:
        yield _prepared(database, path)


def move_record(old: Path, new: Path) -> None:
    with _lock(new), _lock(old):
        if not new.exists():  # Another run may have moved it meanwhile.
            old.rename(new)


@contextmanager
def copy_of_record(path: Path) -> Iterator[sqlite3.Connection]:
    """A copy to read or to try a run on. The record isn't changed, nor made if there is none."""
    # The empty name is a temporary database, which spills to disk when it is large.
    with _explained(path), closing(sqlite3.connect("")) as copy:
        if path.exists():
            with closing(sqlite3.connect(path, timeout=60)) as database:
                database.backup(copy)
        yield _prepared(copy, path)


def insert(database: sqlite3.Connection, table: str, **values: object) -> int:
    """Add a row, and return its id."""
    query = f"INSERT INTO {table} ({', '.join(values)}) VALUES (:{', :'.join(values)}) RETURNING id"
    return int(database.execute(query, values).fetchone()[0])


def _prepared(database: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    is_new = not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    if not is_new and database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is another program's database. Set record to a file of its own.")
    if (version := 0 if is_new else database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise InputError(
            f"{path} is a version {version} record, and this release reads up to version {VERSION}. "
            "Upgrade reportgen."
        )
    if version < VERSION:  # In one transaction, so that a run that dies leaves the record as it was.
        lacking = "".join(step for reached, step in STEPS.items() if reached > version)
        database.executescript(f"BEGIN; {lacking} PRAGMA user_version = {VERSION}; COMMIT;")
    database.executescript(VIEWS)
    database.row_factory = sqlite3.Row
    return database


def _lock(path: Path) -> AbstractContextManager[object]:
    lock = FileLock(f"{path.resolve()}.lock")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            return lock.acquire(blocking=False)
        except Timeout:
            log("Another run is using the record. Waiting for it to finish.")
            return lock.acquire(timeout=LONGEST_WAIT)
    except Timeout:
        raise ReportgenError(f"Another run has held {path} for an hour. See whether it is stuck.") from None
    except OSError as error:
        raise ReportgenError(
            f"Can't write the record {path}: {error.strerror}. Set record to a place that can be written."
        ) from None


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise ReportgenError(
            f"Can't use the record {path}: {error}. Nothing is sent without it. If it is damaged, restore "
            "it, or move it away and accept that the next run sends to everyone."
        ) from None
    except UnicodeEncodeError as error:
        raise InputError(f"The record can't hold {error.object!r}, which isn't UTF-8. Rename it.") from None
