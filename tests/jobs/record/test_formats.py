"""Records and job files of each format. Never regenerate these: a new format gets a new folder."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from reportgen import jobs
from reportgen.jobs.record import database, schema
from reportgen.settings import load_settings
from tests.jobs.office import BOARD, EAST, LAST_MONDAY, MONDAY, NEXT_MONDAY, TUESDAY, WEST, statuses
from tests.jobs.record.test_record import query

VERSION_1, VERSION_3 = (Path(__file__).parents[1] / f"version_{number}" for number in (1, 3))
# Three jobs on one record, as release 0.1.0 left it on Monday. It passed East's stuck scores.
SHARED = VERSION_1.with_name("version_1_shared")


def holds(later, earlier):
    """All that was there still is; a later release may add keys."""
    if isinstance(earlier, dict):
        return all(key in later and holds(later[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds, later, earlier))
    return later == earlier


@pytest.fixture
def old_job(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "old") / "job.toml"


def test_a_version_1_job_file_keeps_its_meaning(old_job, monkeypatch):
    monkeypatch.chdir(old_job.parent)
    expected = json.loads((VERSION_1 / "settings.json").read_text())
    assert holds(load_settings("job.toml").model_dump(mode="json"), expected)


def test_a_version_1_record_opens_whole(old_job):
    assert query(old_job.with_name("runs.db"), "PRAGMA user_version") == [(1,)]
    assert holds(jobs.history(old_job)["runs"], json.loads((VERSION_1 / "history.json").read_text()))


def test_a_job_carries_on_from_a_version_1_record(old_job, office, server):
    outcome = jobs.run(old_job, as_of=NEXT_MONDAY, smtp=office.smtp, output=old_job.with_name("r.json"))
    owed = [(d.recipient, d.as_of) for d in outcome.deliveries if d.as_of < NEXT_MONDAY]
    assert (owed, server.received[WEST]) == ([(WEST, MONDAY)], 2)
    assert "16 March 2026" in server.to(BOARD)[0].body()
    assert len(jobs.history(old_job)["runs"]) == 4


def contents(path):
    with closing(sqlite3.connect(path)) as record:
        record.row_factory = sqlite3.Row
        tables = ("runs", "reports", "metrics", "costs", "editions", "deliveries")
        return {
            name: list(map(dict, record.execute(f"SELECT * FROM {name} ORDER BY rowid"))) for name in tables
        }


@pytest.fixture
def shared(tmp_path, office):
    """Runs one of the three jobs."""
    folder = shutil.copytree(SHARED, tmp_path / "shared")
    return lambda name, as_of=MONDAY, **options: jobs.execute(
        folder / f"{name}.toml", as_of=as_of, smtp=office.smtp, **options
    )


@pytest.mark.parametrize("folder", [VERSION_1, SHARED])
def test_the_migration_keeps_every_cell_of_every_row(tmp_path, folder):
    path = Path(shutil.copy(folder / "runs.db", tmp_path))
    before = contents(path)
    with database.open_record(path):
        pass
    assert holds(contents(path), before)
    assert query(path, "PRAGMA user_version") == [(3,)]
    assert query(path, "PRAGMA foreign_key_check") == []
    assert all(row["window_end"] for row in contents(path)["editions"])


def test_a_migration_that_fails_leaves_the_record_as_it_was(old_job, office, monkeypatch):
    monkeypatch.setitem(schema.STEPS, 3, schema.STEPS[3] + "SELECT no_such_column;")
    before = old_job.with_name("runs.db").read_bytes()
    assert jobs.execute(old_job, as_of=MONDAY, smtp=office.smtp).exit_code == 1
    assert old_job.with_name("runs.db").read_bytes() == before


def test_history_and_a_dry_run_leave_a_record_at_its_version(old_job, office):
    jobs.history(old_job)
    jobs.run(old_job, as_of=MONDAY, smtp=office.smtp, dry_run=True)
    assert old_job.with_name("runs.db").read_bytes() == (VERSION_1 / "runs.db").read_bytes()


def test_the_first_run_after_an_upgrade_sends_only_what_was_owed(old_job, office, server):
    for day in (MONDAY, TUESDAY, LAST_MONDAY):
        jobs.execute(old_job, as_of=day, smtp=office.smtp)
        assert server.received == {WEST: 1} | ({"risk@example.com": 1} if day == LAST_MONDAY else {})


def test_a_check_that_only_this_release_fails_sends_nothing_again(shared, server):
    for day in (MONDAY, MONDAY, TUESDAY):
        outcome = shared("weekly", day)
        assert (outcome.exit_code, set(statuses(outcome).values())) == (3, {"already sent"})
    assert any("Until that is mended" in text for text in outcome.failed_gates) and server.mail == []
    assert statuses(shared("weekly", resend=EAST))[EAST] == "sent"


def test_a_job_whose_figures_another_had_sent_does_not_send_them_after_an_upgrade(shared, server):
    assert (statuses(shared("twin")), server.mail) == ({BOARD: "already sent"}, [])


def test_unchanged_data_is_recognised_across_an_upgrade(shared, server):
    assert statuses(shared("snapshot")) == {BOARD: "already sent"}
    assert "unchanged since the run of 2026-03-16" in str(shared("snapshot", NEXT_MONDAY).error)
    assert server.mail == []


@pytest.mark.parametrize(("flipped", "sent"), [(1, 0), (400, 1)])
def test_after_an_upgrade_late_outcomes_go_out_only_if_they_fail_a_gate(
    shared, tmp_path, server, flipped, sent
):
    data = pl.read_csv(path := tmp_path / "shared" / "predictions.csv")
    in_west = (pl.col("region") == "West") & (pl.col("day") >= str(LAST_MONDAY))
    data.with_columns(y=pl.col("y") ^ (in_west & (in_west.cum_sum() <= flipped))).write_csv(path)
    shared("weekly", TUESDAY)
    assert [mail.subject[:8] for mail in server.to(WEST)] == ["Revised:"] * sent


def test_rows_that_only_this_release_sets_aside_send_nothing_again(shared, tmp_path, server):
    data = pl.read_csv(path := tmp_path / "shared" / "predictions.csv")
    is_hard = (pl.col("a") > 0.5) != pl.col("y")
    held_out = is_hard | (pl.int_range(pl.len()) % 5 == 0)
    data.with_columns(split=pl.when(held_out).then(pl.lit("test")).otherwise(pl.lit("train"))).write_csv(path)
    outcome = shared("weekly")
    assert any(text.startswith("[region: West]") for text in outcome.failed_gates) and server.mail == []


def test_a_job_that_is_renamed_at_the_upgrade_keeps_its_debts(old_job, office, server):
    jobs.run(old_job.rename(old_job.with_name("new.toml")), as_of=MONDAY, smtp=office.smtp)
    assert server.received == {WEST: 1}


def test_a_version_3_record_opens_whole_and_its_job_carries_on(tmp_path, office, server):
    job = shutil.copytree(VERSION_3, tmp_path / "old") / "job.toml"
    assert query(job.with_name("runs.db"), "PRAGMA user_version") == [(3,)]
    assert holds(jobs.history(job)["runs"], json.loads((VERSION_3 / "history.json").read_text())["runs"])
    outcome = jobs.run(job, as_of=TUESDAY, smtp=office.smtp)
    assert (statuses(outcome), server.received) == ({BOARD: "already sent", WEST: "sent"}, {WEST: 1})
    assert server.mail[0].subject.startswith("Revised: ")
