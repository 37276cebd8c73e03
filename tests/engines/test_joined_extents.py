"""Outcomes are joined to a window's or a filter's rows alone, with the result of joining all of them."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import polars as pl
import pytest

from reportgen.errors import InputError
from reportgen.sources.formats import opening
from tests.engines.test_extents import DAY, ROWS, WEEKLY, Stores, assert_same_report, held, opened, report
from tests.outside_rows import MONDAY, WEEK

__all__ = ["opened"]

ID = pl.col("id")
CASES = ROWS.filter(MONDAY - timedelta(20) <= DAY).sort("day").with_columns(id=pl.int_range(pl.len()))
OURS, THEIRS = CASES.drop("y"), CASES.filter(ID % 11 > 0).select("id", "y", "day")
IS_OLD = WEEK[0] - timedelta(3) > DAY
TEXT, PADDED = ID.cast(str), ID.cast(str).str.zfill(5)
EVENTS = {"actual": None, "missing_outcome": "negative"}


def both(*changes, **named):
    return [frame.with_columns(*changes, **named) for frame in (OURS, THEIRS)]


def again(frame, rows, **changes):
    return pl.concat([frame, rows.with_columns(**changes)])


# The predictions, the outcomes, more settings, and whether the week is enough.
JOINS = {
    "numbers": (OURS, THEIRS.drop("day"), {}, True),
    "with days": (OURS, THEIRS, {}, True),
    "text": (*both(id="case " + TEXT), {}, True),
    "written otherwise": (OURS, THEIRS.with_columns(id=" " + PADDED + ".0"), {}, True),
    "fractions": (OURS, THEIRS.with_columns(ID.cast(float)), {}, False),
    "daily": (*both(ID % 30), {}, True),
    "weekly": (*both(ID % 240), {}, True),
    "events": (OURS, THEIRS.filter(y=1).select("id"), EVENTS, True),
    "weekly events": (OURS.with_columns(ID % 240), THEIRS.filter(y=1).with_columns(ID % 240), EVENTS, True),
    "one outcome for each": (OURS.with_columns(ID % 240), THEIRS[:200, :2], {"cluster": "id"}, True),
    "filter": (OURS, THEIRS, {"where": {"region": "West"}, "window": None}, True),
    "filter on the outcomes": (OURS, THEIRS.with_columns(k=ID % 2), {"where": {"k": "1"}}, True),
    "older outcomes": (OURS.with_columns(y=0), THEIRS, {"where": {"y": ["0", "1"]}}, True),
    "days of arrival": (OURS, THEIRS.with_columns(DAY + timedelta(1)), {}, False),
    "an old id recurs": (
        again(OURS, OURS.head(1), day=DAY + timedelta(1)),
        THEIRS.with_columns(day=pl.when(ID % 2 == 0).then(DAY).otherwise(DAY - timedelta(1))),
        {},
        False,
    ),
    "zeros count": (
        OURS.with_columns(id=pl.when(IS_OLD).then(PADDED).otherwise(TEXT)),
        THEIRS.with_columns(id=pl.when(ID % 2 == 0).then(PADDED).otherwise(TEXT)),
        {},
        False,
    ),
}
FAULTS = {
    "repeated outcome": (OURS, again(THEIRS, THEIRS.tail(1)).drop("day"), "row 546: the id '599'"),
    "repeated on its day": (OURS, again(THEIRS, THEIRS.tail(1)), "one row for each id and time"),
    "scored before": (again(OURS, OURS.head(1), id=pl.lit(599, pl.Int64)), THEIRS[:, :2], "recur at diff"),
    "no id": (OURS.with_columns(pl.when(ID < 599).then(ID)), THEIRS, "row 600: column 'id' has no value"),
    "no match": (OURS, THEIRS.with_columns(ID + 1_000), r"No id in .* \(such as '?0"),
}


def in_files(folder, ours, theirs):
    theirs.write_parquet(folder / "later.parquet")
    return Stores(folder, None).file(ours) | {"outcomes": str(folder / "later.parquet"), "id": "id"}


def in_folders(folder, ours, theirs):
    for number, part in enumerate(theirs.iter_slices(100)):
        part.write_parquet(folder / "later" / f"{number}.parquet", mkdir=True)
    return Stores(folder, None).folders(ours) | {"outcomes": str(folder / "later"), "id": "id"}


def in_sqlite(folder, ours, theirs):
    with closing(sqlite3.connect(path := folder / "scores.db")) as connection, connection:
        for name, frame in {"scores": ours, "later": theirs}.items():
            connection.execute(f"CREATE TABLE {name} ({', '.join(frame.columns)})")
            marks = ", ".join("?" * frame.width)
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", frame.cast({pl.Date: str}).rows())
    return {"source": str(path), "table": "scores", "outcomes_table": "later", "id": "id"}


@pytest.mark.parametrize("name", JOINS)
def test_the_report_is_the_one_from_joining_every_row(tmp_path, opened, name):
    ours, theirs, settings, is_enough = JOINS[name]
    expected = report(**in_files(tmp_path, ours, theirs) | {"source": ours} | settings)
    if name == "filter":  # With no window, a frame is filtered before the join too.
        expected = report(OURS.join(THEIRS[:, :2], on="id", how="left", maintain_order="left"), **settings)
    for store in (in_folders, in_sqlite):
        opened.clear()
        found = report(**store(tmp_path, ours, theirs), **settings)
        assert [held(source) < len(ours) / 2 for source in opened] == [is_enough]
        assert found.description.rows_read == expected.description.rows_read
        assert found.description.rows_used == expected.description.rows_used
        assert found.metrics.equals(expected.metrics)


def test_an_engine_joins_the_week_alone(engine, tmp_path, opened):
    ours, theirs, *_ = JOINS["written otherwise"]
    found = engine.evaluate(ours, theirs, **WEEKLY, id="id")
    assert [source.is_partial for source in opened] == [True]
    assert_same_report(found, report(**in_files(tmp_path, ours, theirs) | {"source": ours}))


@pytest.mark.parametrize("store", [in_files, in_sqlite])
@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_of_the_weeks_ids_is_named_among_all_the_rows(tmp_path, store, name):
    ours, theirs, error = FAULTS[name]
    with pytest.raises(InputError, match=error):
        report(**store(tmp_path, ours, theirs))


@pytest.mark.parametrize("store", [in_folders, in_sqlite])
@pytest.mark.parametrize("name", ["numbers", "daily"])
def test_outcomes_of_other_weeks_are_not_read(tmp_path, monkeypatch, store, name):
    read, real = [], opening.open_table

    def watched(*given):
        read.append(source := real(*given))
        return source

    monkeypatch.setattr(opening, "open_table", watched)
    report(**store(tmp_path, *JOINS[name][:2]))
    assert max(map(held, read)) <= 30 * 9
