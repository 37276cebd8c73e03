from datetime import date

import polars as pl
import pytest

import reportgen
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import pick, rows
from tests.engines.agreement import dated

RESULTS = reportgen.evaluate(
    dated(), actual="y", score="a", by="region", time="day", every="month", cost="fp=1,fn=5"
)


@pytest.fixture(autouse=True, params=[0, 10_000], ids=["by Polars", "by Python"])
def searched(request, monkeypatch):
    monkeypatch.setattr("reportgen.evaluation.tables._FEW_ROWS", request.param)


@pytest.mark.parametrize("scope", [Scope(), Scope("region", EACH), Scope(EACH, EACH), Scope(period=EACH)])
def test_a_scope_takes_each_case_once(scope):
    assert pick(RESULTS.figures, scope)["n"].sum() == 1_500


def test_a_rows_scope_picks_that_row_alone():
    for row in rows(RESULTS.figures):
        assert rows(RESULTS.figures, Scope.of(row)) == [row]


def test_a_key_that_a_table_lacks_counts_as_null():
    assert len(rows(RESULTS.costs, Scope(), policy="best")) == 1
    assert rows(RESULTS.costs, Scope(period=date(2026, 1, 1))) == []
    assert pick(RESULTS.confusion, Scope()).equals(RESULTS.confusion)


def test_a_value_is_one_or_null_or_any_of_several_and_combines_with_a_condition():
    found = pick(RESULTS.figures, pl.col("n") > 400, segment=("East", "West"), period=None)
    assert found.select("segment", "n").rows() == [("East", len(dated().filter(region="East")))]
    assert pick(RESULTS.figures, model="b").schema == RESULTS.figures.schema
