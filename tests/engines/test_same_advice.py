"""Every engine advises what memory does, from whole scores or from bins."""

import polars as pl
import pytest

from reportgen.errors import InputError
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.grouping import Grouping
from tests.advice.situations import BruteForce, cases
from tests.engines.agreement import assert_same_advice, in_memory

WEEKLY = {"time": "t", "every": "week"}
PROFIT = {"value": "worth", "action": "fee", "success": "chance"}
GOALS = {
    "switch": {"score": ["old", "s"], "champion": "old", "cost": {"fp": 10, "fn": 60}, "by": "region"},
    "switch with no goal": {"score": ["old", "s"], "champion": "old"},
    "limits": {"cost": PROFIT, "max_false_positive_rate": 0.2, "weight": "w"},
    "list": {"top": "10%", "count": "cases"},
    "weekly list": {"cost": {"value": "worth", "action": 50}, "top": 165, **WEEKLY},
}


def both(engine, frame, goal):
    settings = {"actual": "y", "score": "s"} | GOALS[goal]
    return engine.evaluate(frame, **settings), in_memory(frame, **settings), settings


@pytest.mark.parametrize("goal", GOALS)
def test_whole_scores_give_the_same_advice(engine, goal):
    frame = cases(digits=2, old=0.9, s=1.6).with_columns(pl.col("s").cast(pl.Float32))
    found, expected, _ = both(engine, frame, goal)
    assert expected.advice.advised
    assert_same_advice(found, expected)


@pytest.mark.usefixtures("binned")
@pytest.mark.parametrize("goal", GOALS)
def test_bins_give_the_same_action_and_exact_counts(engine, goal):
    frame = cases(digits=6, old=0.9, s=1.6).with_columns(pl.col("s").cast(pl.Float32))
    found, expected, settings = both(engine, frame, goal)
    assert_same_advice(found, expected, tolerance=0.01)
    advised, search = found.advice.advised, BruteForce(frame, settings)
    cells = search.cells(search.flags(advised.threshold))
    assert {cell: getattr(advised, cell) for cell in cells} == pytest.approx(cells)


@pytest.mark.usefixtures("binned")
@pytest.mark.parametrize("floor", [0.45, 0.55, 0.6])
def test_a_cut_off_for_binned_weekly_lists_meets_its_limit(streaming, floor):
    frame = pl.concat([cases(), cases(1, size=4_000).with_columns(t=pl.col("t").min())])
    advised = streaming.evaluate(
        frame, actual="y", score="s", top=700, min_recall=floor, **WEEKLY
    ).advice.advised
    assert floor <= advised.tp / (advised.tp + advised.fn) <= floor + 0.01


def test_a_success_column_outside_0_to_1_is_refused(engine):
    frame = cases(size=300)
    frame[7, "chance"] = 30
    with pytest.raises(InputError, match="30 in column 'chance' isn't from 0 to 1"):
        engine.evaluate(frame, actual="y", score="s", cost=PROFIT)


@pytest.mark.usefixtures("binned")
@pytest.mark.parametrize(("cut", "passes"), [(0.25, 0), (0.250_05, 1)])
def test_a_cut_off_takes_a_pass_only_if_it_parts_a_bin(streaming, cut, passes):
    close = pl.DataFrame({"y": [0, 1, 1], "s": [0.250_01, 0.250_02, 0.250_09]})
    frame = pl.concat([cases().select(pl.col("y").cast(pl.Int64), "s"), close])
    frame = frame.with_columns(w=1 + pl.int_range(pl.len()) % 3)
    dataset = streaming.open(frame, actual="y", score="s", weight="w")
    reducer = dataset.opened.load().reducer(dataset.settings, None)
    (model,), progress = reducer.plan.description.models, reducer._selection.engine.progress
    reducer.cells(model, Grouping(), "score")
    before = progress.passes
    found = reducer.crosstab_of_cuts([(model, Policy(model.name, cut).code)], Grouping())
    assert progress.passes - before == passes
    expected = frame.group_by("y", x=pl.col("s") >= cut).agg(pl.len(), pl.sum("w")).sort("y", "x")
    assert found.select("actual", "x0", "count", "weight").rows() == expected.rows()
