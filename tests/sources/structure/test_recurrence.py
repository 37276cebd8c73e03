import subprocess
import sys
from datetime import datetime

import polars as pl
import pytest

from reportgen.sources.source import Source
from tests.real_tables import cases, monthly, parts
from tests.sources.helpers import ROLES, column, read, refusal, said

DATED = {**ROLES, "id": "customer", "time": "day"}


def cluster(frame, **settings):
    found = read(frame, **ROLES | settings).description
    return found.cluster_name, found.clusters


def test_an_id_that_recurs_at_different_times_is_the_cluster():
    frame = monthly(name="k")
    assert cluster(frame, id="k", time="day") == ("k", 200)
    assert cluster(parts("m", a=frame, b=frame), id="k", time="day", model="m") == ("k", 200)
    assert cluster(frame, id="k", time="day", cluster="none") == (None, 0)


@pytest.mark.parametrize(
    "name", ["customer_id", "PatientID", "user id", "account_number", "id_client", "customer"]
)
def test_a_persons_id_whose_values_repeat_is_the_cluster(name):
    assert cluster(monthly(name=name)) == (name, 200)
    assert f"“{name}” recur" in said(read(monthly(name=name), **ROLES))[0]


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (monthly(months=1, name="customer_id"), {}),
        (monthly(name="product_id"), {}),
        (monthly(name="k").with_columns(memberIndex=pl.col("k") % 2.0), {}),
        (monthly(8, 10, name="client_id"), {}),
        (monthly(name="customer_id"), {"by": "customer_id"}),
        (parts("m", a=monthly(months=1), b=monthly(months=1)), {"model": "m"}),
        (parts(train=monthly(), test=monthly(months=1)), {}),
    ],
)
def test_other_columns_are_not_clusters(frame, settings):
    assert cluster(frame, **settings) == (None, 0)


def test_the_wider_of_two_groupings_is_the_cluster():
    assert cluster(monthly().with_columns(household_id=pl.col("customer") // 2)) == ("household_id", 100)


@pytest.mark.parametrize("gap", [None, "NA"])
def test_a_persons_id_with_gaps_is_named_but_not_used(gap):
    ids = pl.when(pl.col("customer") > 5).then(pl.col("customer").cast(pl.String)).otherwise(pl.lit(gap))
    found = read(monthly().with_columns(customer=ids), **ROLES)
    assert found.description.cluster_name is None and "too narrow" in said(found)[0]
    assert not read(monthly(months=1).with_columns(customer=ids), **ROLES, id="customer").description.notes


def test_duplicates_are_refused_by_row_column_and_cure(tmp_path):
    frame = cases(50).with_row_index("case")
    pl.concat([frame, frame[7]]).write_csv(tmp_path / "p.csv")
    message = refusal(tmp_path / "p.csv", **ROLES, id="case")
    assert all(part in message for part in ("row 52", "'7'", "'case'", "--cluster"))
    assert cluster(tmp_path / "p.csv", id="case", cluster="case") == ("case", 50)


def test_neither_a_time_nor_a_fold_excuses_a_duplicate():
    assert "at one time" in refusal(pl.concat([monthly(), monthly()[3]]), **DATED)
    frame = cases(50).with_row_index("case").with_columns(fold=pl.col("case") % 5)
    assert "--cluster" in refusal(
        pl.concat([frame, frame[3].with_columns(pl.col("fold") + 1)]), **ROLES, id="case"
    )


@pytest.mark.parametrize("form", [None, "%d %b %Y", "%Y-%m-%d 00:00:00"])
def test_outcomes_join_on_id_and_time_where_ids_recur(form, tmp_path):
    frame = monthly().with_columns(y=(pl.col("customer") + pl.col("day").dt.month()) % 2)
    outcomes = frame.select("customer", "day", "y").reverse()
    outcomes.with_columns(pl.col("day").dt.strftime(form or "%F")).write_csv(tmp_path / "o.csv")
    found = read(frame.drop("y"), **DATED, outcomes=tmp_path / "o.csv")
    assert column(found, "actual") == frame["y"].to_list()
    assert found.description.cluster_name == "customer"


def test_ids_that_recur_within_a_day_join_on_the_time_of_day(tmp_path):
    frame = pl.DataFrame(
        {"customer": 1, "day": [datetime(2026, 1, 1, h) for h in (9, 15)], "s": 0.5, "y": [1, 0]}
    )
    frame.drop("s").reverse().cast({"day": pl.Datetime("ms")}).write_parquet(tmp_path / "o.parquet")
    assert column(read(frame.drop("y"), **DATED, outcomes=tmp_path / "o.parquet"), "actual") == [1, 0]


def test_one_outcome_for_an_id_that_recurs_must_be_meant(tmp_path):
    frame, settings = monthly(), {**DATED, "outcomes": tmp_path / "o.csv"}
    frame.select("customer", "y").unique().write_csv(tmp_path / "o.csv")
    assert "--cluster customer" in refusal(frame.drop("y"), **settings)
    assert column(read(frame.drop("y"), **settings, cluster="customer"), "actual") == frame["y"].to_list()


def test_dated_outcomes_that_repeat_or_match_nothing_are_refused(tmp_path):
    frame, settings = monthly(), {**DATED, "outcomes": tmp_path / "o.csv"}
    pl.concat([frame, frame[0]]).drop("s").write_csv(tmp_path / "o.csv")
    assert "row 802" in refusal(frame.drop("y"), **settings)
    frame.drop("s").with_columns(pl.col("day").dt.offset_by("9d")).write_csv(tmp_path / "o.csv")
    assert "when the case was scored" in refusal(frame.drop("y"), **settings)


def test_a_table_with_none_of_the_names_is_not_looked_at():
    program = (
        "import sys, polars, reportgen;"
        "reportgen.evaluate(polars.DataFrame({'id': [1, 1], 'y': [0, 1], 's': 0.5}), actual='y', score='s');"
        "sys.exit('reportgen.sources.structure.survey' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("setting", ["id", "split", "fold", "repeat"])
def test_a_nested_column_can_take_none_of_these_roles(setting):
    frame = cases(20).with_columns(k=pl.concat_list("y"))
    assert f"Give --{setting} another" in refusal(frame, **ROLES, **{setting: "k"})


def test_duplicates_among_binary_ids_are_named_in_hexadecimal():
    assert "'ff00'" in refusal(cases(2).with_columns(k=b"\xff\x00"), **ROLES, id="k")


def test_customers_seen_monthly_in_repeats_count_once_a_month_and_stay_clusters():
    found = read(pl.concat(monthly().with_columns(repeat=r) for r in range(3)), **DATED)
    assert sum(column(found, "count")) == pytest.approx(800)
    assert (found.description.clusters, found.description.clusters_are_cases) == (200, False)
    assert "one case" not in " ".join(said(found))


@pytest.mark.parametrize("months", [1, 3])
@pytest.mark.parametrize("settings", [{}, {"id": "customer", "time": "day"}, {"by": "customer"}], ids=str)
def test_text_is_read_once_for_its_ids_and_its_rows(tmp_path, monkeypatch, months, settings):
    frame = parts("m", a=monthly(months=months), b=monthly(months=months))
    frame.write_csv(path := tmp_path / "scores.csv")
    expected, passes, real = read(frame, **ROLES, model="m", **settings), [], Source.collect

    def watched(source, query):
        passes.extend(plan for plan in [query.explain()] if "Csv SCAN" in plan and "SLICE" not in plan)
        return real(source, query)

    monkeypatch.setattr(Source, "collect", watched)
    found = read(path, **ROLES, model="m", **settings)
    assert len(passes) == 1
    assert found.description.clusters == expected.description.clusters
    assert found.description.paired == expected.description.paired
    assert found.rows["b"].select("actual", "score").equals(expected.rows["b"].select("actual", "score"))


def test_a_duplicate_in_text_is_named_by_its_row(tmp_path):
    frame = parts("m", a=monthly(), b=monthly())
    pl.concat([frame, frame.tail(1)]).write_csv(path := tmp_path / "scores.csv")
    assert f"row {len(frame) + 2}: the id" in refusal(path, **DATED, model="m")
