"""Numbers, dates, segments and limits."""

import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from reportgen.errors import InputError
from reportgen.settings import load_settings
from tests.sources.helpers import ROLES, column, read, refusal


def having(**columns):
    return pl.DataFrame(columns).with_columns(y=1, s=0.5)


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1 234,5", "1\u202f234"], [1234.5, 1234]),
        (["1'234.5", "$7", "7 €", "-$7", "(7.5)", "−7", "+7"], [1234.5, 7, 7, -7, -7.5, -7, 7]),
        (["40.5%", "7 %", " .5 ", "1E-3"], [0.405, 0.07, 0.5, 0.001]),
        (["0,123", "1,234", "1,5e-3"], [0.123, 1.234, 0.0015]),
    ],
)
def test_numbers_are_read_as_people_write_them(texts, numbers):
    assert column(read(having(v=texts), **ROLES, cost="fp=1,fn=v"), "cost_0") == numbers


@pytest.mark.parametrize("texts", [["0.5", "0,5"], ["1,23,4"], ["-"], ["5 kg"], ["%"], ["1.5.2"], ["$"]])
def test_what_is_not_one_kind_of_number_is_refused(texts):
    assert "isn't a number" in refusal(having(v=texts), actual="y", score="v")


def test_a_number_that_could_be_read_two_ways_is_settled_by_other_columns_or_asked(save):
    costs = {"cost": "fp=1,fn=v", "actual": "y"}
    assert column(read(save("y;s;v\n1;0,5;1.234\n"), score="s", **costs), "cost_0") == [1234]
    assert column(read(save("y;s;v\n1;0.5;1.234\n"), score="s", **costs), "cost_0") == [1.234]
    assert "--decimal" in refusal(save("y\tp\tv\n1\t1\t1.000\n"), predicted="p", **costs)
    path = save("y;p;v\n1;1;1.234\n")
    assert "--decimal" in refusal(path, predicted="p", **costs)
    assert column(read(path, predicted="p", decimal=",", **costs), "cost_0") == [1234]


def test_scores_keep_their_type_and_infinity_and_lose_nan():
    frame = pl.DataFrame({"y": 1, "s": pl.Series([0.7, float("nan"), float("inf")], dtype=pl.Float32)})
    found = read(frame, **ROLES)
    assert (found.rows["s"]["score"].dtype, found.description.excluded) == (pl.Float32, {"missing score": 1})
    assert not found.description.models[0].is_probability


def test_a_row_that_is_left_out_does_not_stop_scores_being_probabilities():
    assert (
        read(pl.DataFrame({"y": [1, None], "s": [0.9, 57.2]}), **ROLES).description.models[0].is_probability
    )


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("weight", -4, "row 2: -4 in column 'v' is negative"),
        ("weight", float("inf"), "isn't finite"),
        ("weight", None, "row 2: column 'v' has no value"),
        ("count", 2.5, "use --weight"),
    ],
)
def test_impossible_amounts_are_refused(setting, value, words):
    assert words in refusal(having(v=pl.Series([1, value], dtype=pl.Float64)), **ROLES, **{setting: "v"})


@pytest.mark.parametrize("setting", ["actual", "score", "by", "time", "weight", "model"])
@pytest.mark.parametrize("value", [timedelta(1), [[1]], {"a": 1}])
def test_a_column_of_an_unusable_type_is_refused_by_name(setting, value):
    assert "'v'" in refusal(having(v=[value]), **ROLES | {setting: "v"})


def test_rows_with_a_zero_count_vanish():
    found = read(having(n=[3, 0], g=["a", "b"]), **ROLES, count="n", by="g")
    assert (column(found, "count"), found.description.excluded) == ([3], {})
    assert found.rows["s"]["by_0"].dtype.categories.to_list() == ["a"]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14",
        "2026/3/14",
        "20260314",
        "14/03/2026",
        "3/14/26 11:59 PM",
        "14.03.2026 23:59:59",
        "14-Mar-26",
        "14MAR2026",
        "Saturday, March 14th, 2026",
        "2026-03-14T23:59:59.123456",
        "2026-03-15T01:00:00+02:00",
        "2026-03-13 23:00:00-0500",
        "2026-03-14 10:00:00.5+00",
        "2026-03-14 10:00:00 UTC",
        "2026-03-14T10:00Z",
    ],
)
def test_the_usual_spellings_of_a_date_are_read(text):
    assert column(read(having(t=[text]), **ROLES, time="t"), "time") == [date(2026, 3, 14)]


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("01/02/2026 09:00", "%d/%m/%Y"),
        ("2/1/26", "%m/%d/%y"),
        (46054, "excel"),
        (1769940000, "unix"),
        ("2026|032", "%Y|%j"),
        ("01/02/2026 23:30", "%d/%m/%Y %R"),
        ("02/01/26 23:30:01", "%D %X"),
        (2026032.0, "%Y%j"),
    ],
)
def test_a_date_format_settles_the_rest(value, written):
    assert "--date-format" in refusal(having(t=[value]), **ROLES, time="t")
    assert column(read(having(t=[value]), **ROLES, time="t", date_format=written), "time") == [
        date(2026, 2, 1)
    ]


def test_one_unambiguous_date_settles_the_order_and_a_mixture_is_refused():
    assert column(read(having(t=["01/02/2026", "01/13/2026"]), **ROLES, time="t"), "time")[0] == date(
        2026, 1, 2
    )
    assert "14/01/2026" in refusal(having(t=["14/01/2026", "01/13/2026", "01/15/2026"]), **ROLES, time="t")
    assert "row 2: '2026-02-30'" in refusal(having(t=["2026-02-03", "2026-02-30"]), **ROLES, time="t")
    assert "doesn't fit" in refusal(having(t=["01/02/26"]), **ROLES, time="t", date_format="%d/%m/%Y")


def test_a_two_digit_year_that_may_come_first_is_a_question():
    assert "%y-%m-%d" in refusal(having(t=["26-03-14", "26-03-15"]), **ROLES, time="t")
    assert "%y/%m/%d" in refusal(having(t=["26/3/14", "26/3/15"]), **ROLES, time="t")
    assert column(read(having(t=["14-03-26", "15-03-26"]), **ROLES, time="t"), "time")[0] == date(2026, 3, 14)


@pytest.mark.parametrize("convert", [lambda at: at, datetime.isoformat])
def test_only_times_with_a_zone_move_to_the_reports_zone(convert):
    at = datetime(2026, 3, 1, 23, 30)
    for time, day in ((at.replace(tzinfo=UTC), 2), (at, 1)):
        found = read(having(t=[convert(time)]), **ROLES, time="t", time_zone="Europe/Paris")
        assert column(found, "time") == [date(2026, 3, day)]


@pytest.mark.parametrize(("ending", "day"), [("Z", 2), (" UTC", 2), ("", 1)])
def test_a_zone_that_a_format_spells_out_is_a_zone(ending, day):
    frame, written = having(t=[f"2026-03-01T23:30:00{ending}"]), f"%Y-%m-%dT%H:%M:%S{ending}"
    found = read(frame, **ROLES, time="t", time_zone="Europe/Paris", date_format=written)
    assert column(found, "time") == [date(2026, 3, day)]


@pytest.mark.parametrize("setting", [{"time_zone": "Paris"}, {"encoding": "klingon"}, {"encoding": "hex"}])
def test_an_unknown_zone_or_encoding_is_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        load_settings(**setting)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["007", "7", "NA", "", None], ["007", "7", "NA", "(missing)", "(missing)"]),
        (["West", "west ", "West", "a1B", "A1b"], ["West", "West", "West", "a1B", "A1b"]),
        ([1.0, float("nan")], ["1", "(missing)"]),
        (["1.0", "1.1", "1.10"], ["1.0", "1.1", "1.10"]),
        (['="007"', "007"], ["007", "007"]),
        ([True, None], ["true", "(missing)"]),
        ([None, None], ["(missing)", "(missing)"]),
        ([date(2026, 1, 2)], ["2026-01-02"]),
        (["<b>{{ x }}\x00", "=1+1"], ["<b>{{ x }}\x00", "=1+1"]),
    ],
)
def test_segments_keep_their_names(values, names):
    assert column(read(having(g=values), **ROLES, by="g"), "by_0") == names


def test_segments_are_in_natural_order_or_in_the_one_declared():
    def order(values):
        return read(having(g=values), **ROLES, by="g").rows["s"]["by_0"].dtype.categories.to_list()

    assert order([None, "Group 10", "Group 2"]) == ["Group 2", "Group 10", "(missing)"]
    assert order(pl.Series(["high", "low"], dtype=pl.Enum(["low", "mid", "high"]))) == ["low", "high"]


def test_crossed_segments_share_their_columns():
    found = read(having(a=["x"], b=["z"], **{"c*d": ["q"]}), **ROLES, by=["a", "a * b", "c*d"])
    assert found.description.breakdowns == {"a": ("by_0",), "a * b": ("by_0", "by_1"), "c*d": ("by_2",)}


@pytest.mark.parametrize("dtype", [pl.Int64, pl.String])
@pytest.mark.parametrize("rows", [25_000, 70_000])
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({**ROLES, "by": "v"}, "an id or a measurement"),
        ({**ROLES, "model": "v"}, "--model takes"),
        ({"actual": "v", "score": "s"}, "a score or an id"),
        ({"actual": "y", "predicted": "v"}, "Pass it to --score"),
    ],
)
def test_passing_a_limit_names_the_likely_mistake(settings, words, rows, dtype):
    assert words in refusal(having(v=pl.Series(np.arange(rows)).cast(dtype)), **settings)


def test_a_crossing_is_limited_by_the_pairs_that_occur():
    n = np.arange(30_000)
    assert read(having(a=n % 200, b=n % 200), **ROLES, by="a*b").description.rows_used == 30_000
    assert "'a*b' has more than" in refusal(having(a=n % 200, b=n // 200), **ROLES, by="a*b")


def test_twelve_models_and_5000_segments_are_within_the_limits():
    n = np.arange(60_000)
    found = read(having(m=n // 5_000, g=(n % 5_000).astype(str)), **ROLES, model="m", by="g")
    assert [frame["by_0"].n_unique() for frame in found.rows.values()] == [5_000] * 12


def test_a_large_table_keeps_each_rows_own_values():
    n = np.arange(1_200_000)
    frame = pl.DataFrame({"y": n % 3 == 0, "s": n, "g": pl.Series(["a", "b"]).gather(n // 1_000_000)})
    rows = read(frame, **ROLES, by="g").rows["s"]
    assert rows.select(y=pl.col("actual") == 1, s="score", g=pl.col("by_0").cast(pl.String)).equals(frame)


def test_reading_a_file_imports_no_optional_library(save):
    script = (
        "import sys; from reportgen import settings; from reportgen.engines import choice;"
        "choice.open_source(None, settings.load_settings(source=sys.argv[1], actual='y', score='s')).load();"
        "print({'pandas', 'pyarrow', 'psycopg', 'deltalake', 'fastexcel', 'sqlite3'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, save("y,s\n1,.9\n")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"
