"""When no report can be made, the owner hears why and the readers get nothing."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

import reportgen
from reportgen import InputError, api
from tests.jobs.office import (
    BOARD,
    EAST,
    LAST_MONDAY,
    MONDAY,
    NEXT_MONDAY,
    OWNER,
    REGIONS,
    TUESDAY,
    WEST,
    dated,
)


@pytest.fixture(autouse=True)
def owned(office):
    office.set(owner=f"Model team <{OWNER}>")


def notice(server, outcome):
    assert (outcome.exit_code, server.received, outcome.files) == (2, {OWNER: 1}, ())
    assert "failed" in server.mail[0].subject and not server.mail[0].attachments
    return server.mail[0].body()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"source": "gone.csv"}, "gone.csv"),
        ({"score": "b"}, "'b'"),
        ({"time": "day", "window": "last complete year"}, "no rows from 2025-01-01 to 2025-12-31"),
        ({"gate": {"metric": "acu", "min": 0.5}}, "'acu'"),
        ({"output": "report.doc"}, ".doc"),
        ({"scroe": "a"}, "no setting 'scroe'"),
    ],
)
def test_the_owner_is_told_the_cause(office, server, keys, cause):
    assert cause in notice(server, office.set(audience=REGIONS, **keys).run())


def test_a_title_that_is_not_utf_8_is_named_as_the_cause(office, server):
    outcome = office.run(title=os.fsdecode(b"Caf\xe9"))
    assert "isn't UTF-8" in notice(server, outcome)


def test_a_file_with_a_header_alone_is_no_report(office, server):
    office.save(dated().clear())
    assert "no rows" in notice(server, office.run())


def test_a_mistyped_flag_does_not_trouble_the_owner(office, server):
    assert (office.run("yesterweek").exit_code, server.mail) == (2, [])


def test_rows_older_than_max_age_are_not_reported_however_new_the_file(office, server):
    office.set(time="day", window="last 30 days", max_age="2 days")
    assert "dated 2026-03-15, and max_age allows 2 days" in notice(server, office.run(MONDAY + timedelta(2)))
    assert office.run(TUESDAY).exit_code == 0


def test_a_mistyped_date_in_the_future_does_not_make_old_rows_fresh(office, server):
    office.save(pl.concat([dated(), dated().head(1).with_columns(day=date(2062, 3, 2))]))
    office.set(time="day", window="last 30 days", max_age="2 days")
    assert "dated 2026-03-15" in notice(server, office.run(NEXT_MONDAY))


def test_without_a_time_column_the_files_own_age_counts(office, server):
    office.set(max_age="36 hours")
    for hours, exit_code in ((37, 2), (35, 0)):
        os.utime(office.data, (time.time() - hours * 3600,) * 2)
        assert office.run(date.today()).exit_code == exit_code
    assert "predictions.csv last changed" in server.to(OWNER)[0].body()


def test_an_audience_whose_own_rows_have_stopped_gets_nothing_stale(office, server):
    office.save(dated().filter((pl.col("region") != "West") | (pl.col("day") < LAST_MONDAY)))
    assert office.set(time="day", max_age="3 days", audience=REGIONS).run().exit_code == 2
    assert server.received == {BOARD: 1, EAST: 1, OWNER: 1}


def test_data_unchanged_since_an_earlier_day_is_a_failure_every_time(office, server):
    office.set(audience=REGIONS).run()
    server.mail.clear()
    office.save(dated().reverse())
    assert "unchanged since the run of 2026-03-16" in notice(server, office.run(NEXT_MONDAY))
    assert [office.run(day).exit_code for day in (NEXT_MONDAY, MONDAY)] == [2, 0]
    assert not list(office.folder.glob("out/*03-23*"))


def test_a_new_audience_does_not_make_old_data_new(office, server):
    office.run()
    assert office.set(audience=REGIONS).run(NEXT_MONDAY).exit_code == 2
    assert WEST not in server.received


def test_an_older_file_put_back_is_unchanged_data_too(office):
    for day, seed in ((LAST_MONDAY, 0), (MONDAY, 1), (NEXT_MONDAY, 0)):
        office.save(dated(seed=seed))
        outcome = office.run(day)
    assert "unchanged since the run of 2026-03-09" in str(outcome.error)


def test_a_resend_on_a_later_day_is_taken_as_meant(office, server):
    assert [office.run().exit_code, office.run(TUESDAY, resend=True).exit_code] == [0, 0]
    assert server.received == {BOARD: 2}


def test_a_failure_is_recorded_and_still_exits_2_when_the_owner_cannot_be_reached(office, server):
    server.script[OWNER] = ["550 No such user"]
    assert office.set(source="gone.csv").run().exit_code == 2
    (run,) = office.history()
    assert run["exit_code"] == 2 and "gone.csv" in run["error"]


def test_python_raises_the_cause_after_telling_the_owner(office, server):
    with pytest.raises(InputError, match=r"gone\.csv"):
        reportgen.run(office.job, source=office.folder / "gone.csv")
    assert server.received == {OWNER: 1}


def test_the_owner_hears_of_an_internal_error_but_not_its_text(office, server, monkeypatch):
    monkeypatch.setattr(api, "open_dataset", lambda *_, **__: {}["hunter2"])
    with pytest.raises(KeyError):
        office.run()
    assert "KeyError" in server.mail[0].body() and "hunter2" not in server.mail[0].body()


def test_an_owner_that_is_no_address_is_found_before_it_is_needed(office):
    assert "Can't use owner 'Model team'" in str(office.set(owner="Model team").run().error)


def test_audiences_need_a_mail_server(office):
    office.job.write_text(office.job.read_text().partition("smtp =")[0])
    assert "Add an [smtp] table" in str(office.run().error)


class Refusing(BaseHTTPRequestHandler):
    """Answers with the status that the path starts with, and quotes the signature, as object stores do."""

    def do_GET(self):
        reply = f"<Error>{self.path} <Provided>{self.path.rpartition('sig=')[2]}</Provided></Error>".encode()
        self.send_response(int(self.path.split("/")[1]))
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply if self.command == "GET" else b"")

    do_HEAD = do_GET


@pytest.mark.parametrize("key", ["source", "outcomes"])
@pytest.mark.parametrize(
    "path", ["403/p.csv", "404/p.parquet", "404/a b.csv", "200/p.arrow", "403/p.xlsx", "400/p"]
)
def test_the_signature_of_an_address_that_cannot_be_read_shows_nowhere(office, server, caplog, key, path):
    caplog.set_level(logging.DEBUG, "reportgen")
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as store:
        threading.Thread(target=store.serve_forever, args=(0.01,)).start()
        address = f"http://ann:hunter1@127.0.0.1:{store.server_port}/{path}?sv=1&sig=hunter2%2B/hunter3"
        try:
            outcome = office.set(id="id", **{key: address}).run()
        finally:
            store.shutdown()
    assert path.partition("/")[2] in notice(server, outcome)
    shown = f"{caplog.text}{outcome!r}{server.mail[0].body()}".encode() + office.record.read_bytes()
    assert b"hunter" not in shown


@pytest.mark.parametrize(
    "start", ["import reportgen.cli; reportgen.cli.main()", "reportgen.run(sys.argv[2])"]
)
def test_a_run_that_is_terminated_leaves_no_copy_of_the_rows(office, server, tmp_path, start):
    (temporary := tmp_path / "temporary").mkdir()
    dated().select("id", "y").write_csv(office.folder / "outcomes.csv")
    office.set(engine="streaming", id="id", outcomes="outcomes.csv").save(dated().drop("y"))
    stop = (
        "import os, signal, sys, reportgen; from reportgen.engines.backends.scratch import Scratch\n"
        "keep = Scratch.keep\n"
        "def stopped(*given): keep(*given); print(*os.listdir(os.environ['TMPDIR']), flush=True); "
        "signal.raise_signal(signal.SIGTERM)\n"
        "Scratch.keep = stopped\n"
    )
    command = [sys.executable, "-c", stop + start, "run", office.job]
    done = subprocess.run(
        command, env=os.environ | {"TMPDIR": str(temporary)}, capture_output=True, timeout=120
    )
    assert (done.returncode, b"reportgen-" in done.stdout) == (128 + signal.SIGTERM, True)
    assert (list(temporary.iterdir()), server.mail) == ([], [])
