import polars as pl
import pytest

from reportgen.advice import data_checks
from reportgen.wording.summary import summarise
from tests.streams import in_regions, in_west, side_by_side, spoil, stream, watch, week

S = pl.col("s")
LOGIT = (S / (1 - S)).log()


def faults(frame, by="region"):
    found = data_checks.faults(watch(frame, by=by))
    return [(f.code, f.segment, f.facts["first_day"], f.facts["last_day"]) for f in found]


@pytest.mark.parametrize("outcomes", [{}, {"y": None}], ids=["ripe", "pending"])
@pytest.mark.parametrize("score", [S / 10, S * 100, LOGIT], ids=["tenth", "percent", "logit"])
def test_the_segment_is_named_and_not_the_whole_or_another_column(score, outcomes):
    frame = in_regions().with_columns(plan=pl.int_range(pl.len()) // 4 % 2)
    found = faults(spoil(frame, 9, s=in_west(score), **outcomes), ["plan", "region", "region*plan"])
    assert found == [("rescaled_segment", "West", week(9), None)]


def test_page_one_shows_the_segment_s_own_scores_and_names_the_others():
    broken = pl.when(pl.col("region").is_in(["East", "West"])).then(S / 10).otherwise(S)
    found = watch(spoil(in_regions(), 9, s=broken), by="region", cost="fp=1,fn=4")
    page = summarise(found)
    assert found.advice.action == "fix_scores"
    assert (
        page.headline == "The model’s scores for region “East” have been on another scale since 8 March 2027"
    )
    assert page.advice[0].endswith("Also affected: region “West”.")
    assert page.charts[0].name == "segment_scores"
    assert float(page.table.rows[0][1][-1]) == pytest.approx(0.02, abs=0.005)


def test_once_it_is_mended_the_advice_rests_on_the_later_rows():
    frame = spoil(in_regions(), 4, 6, s=in_west(S / 10))
    assert faults(frame) == [("rescaled_segment", "West", week(4), week(6 - 1 / 7))]
    assert watch(frame, by="region", cost="fp=1,fn=4").advice.since == week(6)


@pytest.mark.parametrize("seed", range(2))
def test_a_model_that_stops_telling_segments_apart_has_no_fault_in_one(seed):
    levels = {"a": 0.03, "b": 0.06, "c": 0.1, "d": 0.3, "e": 0.45, "f": 0.6}
    parts = (
        stream(10 * seed + at, size=300, base=[base] * 11 + [0.2], auc=[0.8] * 11 + [0.6]).with_columns(
            region=pl.lit(name)
        )
        for at, (name, base) in enumerate(levels.items())
    )
    assert "rescaled_segment" not in [code for code, *_ in faults(spoil(pl.concat(parts), 11, y=None))]


def test_a_jump_in_every_segment_is_the_whole_s():
    assert faults(spoil(in_regions(), 9, s=S / 10)) == [("scores_rescaled", None, week(9), None)]


def test_a_segment_that_is_turned_round_runs_backwards():
    assert faults(spoil(in_regions(), 9, s=in_west(1 - S))) == [("inverted_segment", "West", week(9), None)]


@pytest.mark.parametrize("change", [{"base": [0.1] * 9 + [0.45] * 3}, {"auc": [0.9] * 9 + [0.6] * 3}])
def test_a_jump_that_the_segment_s_outcomes_share_is_no_fault(change):
    assert not faults(side_by_side(North=stream(1), West=stream(2, size=500, **change)))
