import polars as pl
import pytest

import reportgen
from reportgen.advice import data_checks
from reportgen.wording.summary import summarise
from tests.document.pages import html, text_of
from tests.streams import in_regions, in_west, spoil, watch, week

S, IS_WEST = pl.col("s"), pl.col("region") == "West"


def faults(results):
    return [
        (f.code, f.segment, f.facts["first_day"], f.facts["last_day"]) for f in data_checks.faults(results)
    ]


@pytest.mark.parametrize(
    ("value", "kind", "engine"),
    [
        (0, pl.Float64, "memory"),
        (0.3, pl.Float32, "memory"),
        (-1, pl.Float64, "memory"),
        (0.3, pl.Float64, "streaming"),
    ],
)
def test_one_region_s_broken_feed_leads_the_page_with_its_day(value, kind, engine, tmp_path):
    spoil(in_regions(), 9 + 2 / 7, s=in_west(value)).cast({"s": kind}).write_parquet(
        path := tmp_path / "p.parquet"
    )
    found = reportgen.evaluate(
        path, actual="y", score="s", time="t", by="region", cost="fp=1,fn=8", engine=engine
    )
    assert faults(found) == [("stuck_segment", "West", week(9 + 2 / 7), None)]
    page = summarise(found)
    assert found.advice.action == "fix_scores"
    assert page.headline == "The model’s scores for region “West” have been stuck since 10 March 2027"
    assert not {"weak_segment", "period_drop"} & {finding.code for finding in page.findings}


def test_once_it_is_mended_the_advice_rests_on_the_later_rows():
    found = watch(spoil(in_regions(), 4, 6, s=in_west(0)), by="region", cost="fp=1,fn=8")
    assert faults(found) == [("stuck_segment", "West", week(4), week(6 - 1 / 7))]
    assert (found.advice.action, found.advice.since) == ("set_cut_off", week(6))


@pytest.mark.parametrize("value", [0, 0.5])
def test_a_region_that_never_had_real_scores_needs_no_dates(value):
    found = reportgen.evaluate(
        in_regions().with_columns(s=in_west(value)), actual="y", score="s", by="region"
    )
    assert summarise(found).headline == "The model’s scores for region “West” are stuck on one value"


def test_scores_that_are_stuck_everywhere_are_one_fault():
    assert [fault[:2] for fault in faults(watch(spoil(in_regions(), 9, s=0), by="region"))] == [
        ("scores_stuck", None)
    ]


@pytest.mark.parametrize(
    "scores",
    [
        S.round(1),
        pl.when(S < 0.5).then(0).otherwise(S),
        in_west(0.2),
        pl.when(IS_WEST).then(0.6).otherwise(S.round(1)),
    ],
    ids=["rounded", "mostly zero", "a leaf that fits", "a tree with class weights"],
)
def test_ordinary_ties_are_no_fault(scores):
    assert not faults(watch(in_regions().with_columns(s=scores), by="region"))


@pytest.mark.parametrize("end", [None, 8])
def test_no_page_excuses_the_broken_region_as_harder(end):
    found = watch(spoil(in_regions(), 3, end, s=in_west(0)), by="region")
    assert found.shifts.filter(segment="West", alarm=True)["kind"].to_list() == ["harder"]
    assert "harder" not in text_of(html(found, sections="summary,segments")).replace("is simply harder", "")


@pytest.mark.parametrize("value", [0, 0.2])
def test_a_region_that_is_stuck_in_the_pending_rows_alone_is_named(value):
    found = watch(spoil(in_regions(), 11, s=in_west(value), y=None), by="region")
    assert faults(found) == [("stuck_segment", "West", week(11), None)]
    assert found.advice.action == "fix_scores"
    assert float(summarise(found).table.rows[0][1][-1]) == value


def test_a_quiet_region_s_run_of_its_usual_zeros_is_no_fault():
    rare = pl.when((pl.int_range(pl.len()) % 40 == 3) & (pl.col("t") < week(2))).then(0.9).otherwise(0)
    frame = in_regions(size=40).with_columns(s=in_west(rare), y=pl.when(~IS_WEST).then("y").otherwise(0))
    assert not faults(watch(frame, by="region"))
