"""What a report says of rows in clusters."""

from datetime import date, timedelta

import narwhals as nw
import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.sources.joins.backend import Backend
from reportgen.sources.joins.ids import with_folds
from reportgen.wording.summary import summarise
from reportgen.wording.voice import Wording
from tests.clustered import customers, with_classes

FRAME = customers(300)
SETTINGS = {"actual": "y", "score": "a", "threshold": 0.4, "cluster": "who"}


def cohorts(seed):
    """In July all the customers are replaced by others of the same kind. Each is scored alike every month."""
    rng = np.random.default_rng(seed)
    y = rng.random(600) < 0.3
    people = pl.DataFrame(
        {"who": range(600), "y": y, "a": 1 / (1 + np.exp(1.4 - rng.normal(size=600) - 1.1 * y))}
    )
    months = (
        people[month // 6 * 300 :][:300].with_columns(day=date(2026, month + 1, 1)) for month in range(12)
    )
    return pl.concat(months)


def test_customers_who_come_and_go_are_no_change_over_time():
    def changes(cluster):
        found = (
            reportgen.evaluate(cohorts(seed), **SETTINGS | {"cluster": cluster}, time="day")
            for seed in range(20)
        )
        return sum(one.episodes["code"].to_list() != ["steady"] or bool(one.advice.since) for one in found)

    assert changes("who") <= 1
    assert changes("none") >= 5


def test_a_quiet_day_with_one_customer_is_not_stuck():
    rng = np.random.default_rng(0)
    days = [date(2026, 1, 1) + timedelta(n // 20) for n in range(401)]
    people = pl.DataFrame({"who": range(401), "y": rng.random(401) < 0.3, "a": rng.random(401), "day": days})
    frame = pl.concat([people] * 25)

    def faults(frame, cluster):
        return reportgen.evaluate(frame, **SETTINGS | {"cluster": cluster}, time="day").episodes["code"]

    assert "scores_stuck" in faults(frame, "none")
    assert "scores_stuck" not in faults(frame, "who")
    assert "scores_stuck" in faults(
        frame.with_columns(a=pl.when(pl.col("who") < 360).then("a").otherwise(0.5)), "who"
    )


def test_clusters_stay_whole_in_the_folds():
    """Each fold's cut-off is the best on the other folds' clusters, written out in full."""
    settings = SETTINGS | {"cost": "fp=10,fn=50"}
    rows = with_folds(Backend(), nw.from_native(FRAME.lazy().rename({"who": "cluster"}))).collect()
    y, score, fold = (rows[name].to_numpy() for name in ("y", "a", "cluster_fold"))
    cuts = np.unique(score[y == 1])[::-1]
    costs = np.where(score >= cuts[:, None], 10 * (y == 0), 50 * (y == 1))
    expected = sum(costs[costs[:, fold != k].sum(axis=1).argmin(), fold == k].sum() for k in range(5))
    assert reportgen.evaluate(FRAME, **settings).savings["validated"][0] == expected
    assert np.bincount(fold).min() > len(fold) / 8


@pytest.mark.parametrize(
    "goal", [{"top": "20%"}, {"min_recall": 0.8}, {"cost": "fp=10,fn=50", "threshold": 0.8}], ids=str
)
def test_copies_make_no_test_of_the_advice_surer(goal):
    cases = FRAME.with_columns(who="id", b=pl.col("b") * 0.5 + pl.col("a") * 0.5)
    settings = SETTINGS | {"score": ["a", "b"], "champion": "a", "by": "region", "time": "day"} | goal
    once, copied = (reportgen.evaluate(pl.concat([cases] * n), **settings) for n in (1, 10))
    assert copied.advice.action == once.advice.action
    methods = ["goal_gap", "advice_checks", "cross_validated"]
    expected, found = (one.tests.filter(pl.col("method").is_in(methods))["p_value"] for one in (once, copied))
    assert len(expected)
    np.testing.assert_allclose(found, expected, rtol=0.1, atol=0.01)


@pytest.mark.parametrize(
    ("column", "words", "noun", "rows"),
    [
        ("CustomerID", {}, "customers", "Cases"),
        ("customer_id", {"cases": "customers"}, "customers", "Cases"),
        ("customer_id", {"cases": "retail customers with loans"}, "retail customers with loans", "Cases"),
        ("customer_id", {"cases": "customer-months"}, "customers", "Customer-months"),
        ("household", {"cases": "payments"}, "households", "Payments"),
        ("mrn", {"cases": "patients"}, "patients", "Cases"),
        ("kunde_nr", {"cases": "Kunden"}, "Kunden", "Cases"),
        ("id_2", {}, "clusters", "Cases"),
    ],
)
def test_rows_and_clusters_are_counted_under_different_names(column, words, noun, rows):
    found = reportgen.evaluate(FRAME.rename({"who": column}), **SETTINGS | {"cluster": column}, words=words)
    assert summarise(found).scope.startswith(f"{len(FRAME):,} rows from 300 {noun};")
    assert Wording(results=found).say("{Cases} flagged") == f"{rows} flagged"
    assert (found.data["cluster"], found.data["clusters"]) == (column, 300)


def test_the_methods_say_how_the_rows_were_taken():
    for cluster, code in (("who", "clustered"), ("none", "independent")):
        methods = reportgen.evaluate(FRAME, **SETTINGS | {"cluster": cluster}).methods
        assert {method.code for method in methods} & {"clustered", "independent"} == {code}


AWKWARD = {
    "one class": (FRAME.with_columns(y=False), {"positive": "true"}),
    "one score": (FRAME.with_columns(a=0.3), {"cost": "fp=1,fn=3"}),
    "perfect": (FRAME.with_columns(a=pl.col("y") * 0.5 + pl.col("a") / 4), {"score": ["a", "b"], "top": 9}),
    "infinite": (FRAME.with_columns(a=(pl.col("a").round(1) / (1 - pl.col("a").round(1))).log()), {}),
    "float32": (FRAME.cast({"a": pl.Float32}), {"top": "10%", "cost": "fp=1,fn=value"}),
    "no cut-off": (FRAME.with_columns(pl.col("a") * 900), {"threshold": None, "cost": "fp=1,fn=3"}),
    "tiny segments": (FRAME, {"by": ["id", "value*region"], "every": "day"}),
    "labels": (
        FRAME.with_columns(said=pl.col("a") > 0.4),
        {"score": [], "predicted": "said", "cost": "fp=1,fn=3"},
    ),
    "ordered": (
        with_classes(FRAME),
        {"actual": "kind", "score": [], "threshold": None, "predicted": "said"}
        | {"classes": "x,y,z", "ordered": True},
    ),
    "validation": (
        FRAME.with_columns(split=pl.when(pl.col("who") < 150).then(pl.lit("val")).otherwise(pl.lit("test"))),
        {"cost": "fp=1,fn=3"},
    ),
    "pending": (FRAME.with_columns(y=pl.when(pl.col("day") < date(2026, 6, 1)).then("y")), {}),
}


@pytest.mark.parametrize(("frame", "more"), AWKWARD.values(), ids=AWKWARD)
def test_clusters_change_no_value(frame, more):
    settings = SETTINGS | {"by": "region", "time": "day"} | more
    found, plain = (reportgen.evaluate(frame, **settings | {"cluster": name}) for name in ("who", "none"))
    np.testing.assert_allclose(found.metrics["value"], plain.metrics["value"], rtol=1e-12)
    assert not (found.metrics["low"] > plain.metrics["low"] + 1e-12).any()
    assert "rows from" in summarise(found).scope


@pytest.mark.parametrize("cluster", ["who", "none"])
@pytest.mark.parametrize(("lacking", "case"), [(0, {"id": "id"}), (0, {}), (40, {})])
def test_weighted_rows_are_counted_for_one_of_the_stacked_models(cluster, lacking, case):
    frame = FRAME.with_columns(b=pl.when(pl.col("id") >= lacking).then("b"))
    stacked = frame.unpivot(["a", "b"], index=["id", "who", "y", "w"], variable_name="name", value_name="p")
    found = reportgen.evaluate(
        stacked, actual="y", score="p", model="name", weight="w", cluster=cluster, **case
    )
    sizes = [Wording(results=found).sample(model).split(" rows")[0] for model in "ab"]
    assert sizes == [f"{len(FRAME):,}", f"{len(FRAME) - lacking:,}"]
