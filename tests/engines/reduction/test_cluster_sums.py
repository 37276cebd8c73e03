"""With clusters, every engine gives what memory does."""

import polars as pl
import pytest

from reportgen.engines.backends.engine import Engine
from tests.clustered import customers, with_classes
from tests.engines.agreement import assert_close, assert_same, in_memory, stacked

FRAME = customers(200)
SHARED = {"actual": "y", "cluster": "who", "by": "region", "time": "day", "every": "month"}
WIDE = SHARED | {"score": ["a", "b"], "champion": "a"}
COST = "fp=10,fn=value"
LIMITED = {"min_recall": 0.7, "cost": "fp=10,fn=50", "by": None}  # The list's test has the segments.


def test_costs_over_segments_and_time(engine):
    settings = SHARED | {"score": "a", "cost": COST, "count": "cases", "weight": "w"}
    assert_same(engine.evaluate(FRAME, **settings), in_memory(FRAME, **settings))


@pytest.mark.parametrize("goal", [{"top": 40}, LIMITED], ids=["list", "limit"])
def test_models_side_by_side(engine, goal):
    assert_same(engine.evaluate(FRAME, **WIDE | goal), in_memory(FRAME, **WIDE | goal))


@pytest.mark.parametrize("pairing", [{"id": "id"}, {}], ids=["paired", "unpaired"])
def test_stacked_models_with_digits_for_ids(engine, pairing):
    frame = stacked(FRAME).cast({"who": pl.String})
    settings = {"actual": "y", "cluster": "who", "score": "p", "model": "name", "cost": COST} | pairing
    assert_same(engine.evaluate(frame, **settings), in_memory(frame, **settings))


@pytest.mark.parametrize(
    "given", [{"class_score": {k: k for k in "xyz"}}, {"predicted": "said"}], ids=["scores", "labels"]
)
def test_many_classes(engine, given):
    frame, settings = with_classes(FRAME), {"actual": "kind", "cluster": "who", "by": "region"} | given
    assert_same(engine.evaluate(frame, **settings), in_memory(frame, **settings))


def test_binned_scores(engine, binned):
    found, expected = engine.evaluate(FRAME, **WIDE), in_memory(FRAME, **WIDE)
    for name in ("metrics", "comparisons", "shifts", "calibration"):
        assert_close(getattr(found, name), getattr(expected, name), 1e-4)


def test_names_are_dealt_into_folds_by_the_engine(engine):
    frame = FRAME.with_columns(who=pl.format("customer {}", "who"))
    settings = {"actual": "y", "cluster": "who", "score": "a", "cost": "fp=10,fn=50"}
    found, expected = (evaluate(frame, **settings).savings for evaluate in (engine.evaluate, in_memory))
    assert found["saving"][0] == pytest.approx(expected["saving"][0], abs=expected["saving_se"][0])
    assert found["saving_se"][0] == pytest.approx(expected["saving_se"][0], rel=0.25)


def test_nothing_comes_back_for_each_cluster(engine, monkeypatch):
    lengths, collect = [], Engine.collect

    def counted(self, frame):
        lengths.append(len(found := collect(self, frame)))
        return found

    monkeypatch.setattr(Engine, "collect", counted)
    frame = FRAME.with_columns(said=pl.col("a") > 0.3)
    assert engine.evaluate(frame, predicted="said", **SHARED).description.clusters == 200
    assert max(lengths) < 50
