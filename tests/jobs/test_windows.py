import json
from datetime import date, timedelta

import pandas as pd
import polars as pl
import pytest

from reportgen import InputError
from reportgen.settings import load_settings
from tests.jobs.office import BOARD, LAST_MONDAY, MONDAY, NEXT_MONDAY, dated, statuses


def days(window, as_of):
    return load_settings(time="day", window=window, as_of=as_of).window_days


@pytest.mark.parametrize(
    ("unit", "frequency"), [("week", "W-SUN"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_complete_periods_are_those_of_pandas(unit, frequency):
    for as_of in (date(2023, 12, 20) + timedelta(step) for step in range(0, 400, 3)):
        current = pd.Period(as_of, frequency)
        for number, window in ((1, f"last complete {unit}"), (5, f"Last 5  complete {unit}s")):
            assert days(window, as_of) == (
                (current - number).start_time.date(),
                (current - 1).end_time.date(),
            )


def test_days_are_counted_back_from_the_day_before_the_report():
    assert days("last 30 days", "2024-03-01") == (date(2024, 1, 31), date(2024, 2, 29))
    assert days("yesterday", "2024-03-01") == (date(2024, 2, 29), date(2024, 2, 29))


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ("last week", '"last complete week"'),
        ("last 0 days", "like"),
        ("last days", "like"),
        ("recent", "like"),
    ],
)
def test_an_unclear_window_is_refused(window, message):
    with pytest.raises(InputError, match=message):
        days(window, MONDAY)


def test_a_window_needs_a_time_column():
    with pytest.raises(InputError, match="--time"):
        load_settings(window="last 7 days")


def test_today_is_that_of_the_named_zone():
    east, west = (load_settings(time_zone=zone).report_date for zone in ("Etc/GMT-14", "Etc/GMT+12"))
    assert east > west


def test_a_report_covers_its_window_from_first_day_to_last(office):
    (path,) = office.set(time="day", window="last complete week").run(LAST_MONDAY + timedelta(3)).files
    expected = dated().filter(pl.col("day").is_between(date(2026, 3, 2), date(2026, 3, 8)))
    assert json.loads(path.read_text())["data"]["rows_used"] == len(expected) == 201


@pytest.mark.parametrize("window", ["last complete week", "last 10 days", None])
def test_a_past_date_gives_the_same_report_after_more_rows_have_come(office, server, window):
    (path,) = office.set(time="day", window=window, output="churn-{date}.md").run().files
    first = path.read_bytes()
    office.save(pl.concat([dated(), dated(seed=1, days=6, last=NEXT_MONDAY - timedelta(1))]).drop("id"))
    assert office.run(NEXT_MONDAY).exit_code == 0
    assert statuses(office.run()) == {BOARD: "already sent"}
    assert (path.read_bytes(), server.received) == (first, {BOARD: 2})


def test_sources_outputs_and_subjects_take_the_date(office, server):
    office.data.rename(office.folder / "scored-2026-03-16.csv")
    outcome = office.set(source="scored-{date}.csv", subject="Churn on {date}").run()
    assert outcome.files == (office.folder / "out" / "churn-2026-03-16.json",)
    assert server.mail[0].subject == "Churn on 2026-03-16"
