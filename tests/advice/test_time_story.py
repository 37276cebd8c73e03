import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.advice import time_story
from reportgen.wording.findings import statements
from reportgen.wording.summary import summarise
from tests.document.pages import html, text_of
from tests.streams import spoil, stream, watch, week

STORIES = {"steady", "period_drop", "decline", "recovered", "mix_change", "no_trend"}


def story(results):
    (told,) = (found for found in statements(results) if found.code in STORIES)
    return told


@pytest.mark.parametrize(
    ("aucs", "severity", "headline", "since"),
    [
        (0.8, "good", "The model shows no clear decline", None),
        (
            [0.84] * 8 + [0.7] * 4,
            "warning",
            "The model has done worse since the week of 1 March 2027",
            week(8),
        ),
        (
            np.linspace(0.86, 0.7, 12),
            "warning",
            "The model has been getting worse since the week of 4 January 2027",
            week(9),
        ),
        (
            [0.84] * 4 + [0.6] + [0.84] * 7,
            "note",
            "The model dipped during the week of 1 February 2027, and has recovered",
            week(5),
        ),
    ],
)
def test_one_story_is_told_with_its_date_and_the_latest_figure(aucs, severity, headline, since):
    results = watch(stream(auc=aucs))
    told, latest = story(results), results.figures.filter(period=week(11))["auc"].item()
    assert (told.severity, told.headline) == (severity, headline)
    assert f"The latest figure, for the week of 22 March 2027, is {latest:.3f}." in told.text
    assert time_story.since(results, "s") == since


def test_periods_that_were_not_tested_are_not_called_steady():
    told = story(watch(spoil(stream(), 9, y=None), outcome_delay="none"))
    assert told.severity == "note"
    assert told.headline == "The model showed no clear decline up to 7 March 2027, and is untested since"
    assert told.text.endswith("3 of the 12 weeks could not be tested.")
    assert story(watch(spoil(stream(), 9, y=None))).headline == told.headline
    assert "was not tested" in story(watch(stream(size=12))).text


def test_a_change_of_mix_names_the_segment_that_grew():
    sizes = np.array([400] * 8 + [1600] * 4)
    parts = {"loyal": stream(1, size=2000 - sizes, auc=0.9), "new": stream(2, size=sizes, auc=0.65)}
    frame = pl.concat(part.with_columns(kind=pl.lit(kind)) for kind, part in parts.items())
    assert "kind “new” grew from 20% to 80% of the cases" in story(watch(frame, by="kind")).text


def test_today_starts_after_the_last_of_several_changes():
    frame = spoil(stream(base=[0.1] * 7 + [0.2] * 5), 2, 4, s=0.0)
    assert time_story.since(watch(frame), "s") == week(7)


def test_without_dates_there_is_no_story():
    results = watch(stream(), time=None, every=None)
    assert (time_story.story(results, "s"), time_story.since(results, "s")) == (None, None)


def test_a_segment_that_weakened_with_a_fall_gets_no_all_clear_from_the_earlier_rows():
    frame = stream(size=1500, weeks=40).with_columns(shop=pl.int_range(pl.len()) % 3)
    noise = pl.when(shop=0).then(pl.col("s").shuffle(0)).otherwise("s")
    found = watch(spoil(frame, 38, s=noise), by="shop")
    assert found.advice.since == week(38) and not found.shifts.drop_nulls("by")["alarm"].any()
    assert {check.code: check.status for check in found.advice.checks}["weak_segments"] == "failed"
    (text,) = found.findings.filter(code="weak_segment", segment="0")["text"]
    assert "since 27 September 2027" in text


def test_page_one_does_not_condemn_scores_that_are_right_again():
    found = watch(stream(base=[0.5] * 8 + [0.2] * 4, trained_at=0.2), cost="fp=1,fn=1")
    page = summarise(found)
    assert found.advice.since == week(8) and "calibrated" in found.findings["code"]
    assert (
        "miscalibrated" not in [one.code for one in page.worth_knowing] and "as chances" not in page.advice[1]
    )


def test_inner_pages_rest_on_the_same_rows_as_page_one():
    frame = stream(size=700).with_columns(old=pl.col("s"))
    frame = spoil(frame, 8, old=pl.col("old").shuffle(0))
    found = reportgen.evaluate(frame, actual="y", score=["old", "s"], time="t", champion="old")
    gap = found.recent.whole("s")["auc"] - found.recent.whole("old")["auc"]
    assert found.advice.since == week(8) and f"AUC +{gap:.3f}" in text_of(html(found, sections=["models"]))


def test_the_latest_line_gives_page_one_s_auc_after_a_recovery():
    frame = spoil(spoil(stream(weeks=14, size=700), 4, 7, s=pl.col("s").shuffle(0)), 12, y=None)
    found = watch(frame)
    auc = found.recent.whole("s")["auc"]
    assert summarise(found).latest.startswith(
        f"On the cases from 22 February 2027 to 28 March 2027, the model’s AUC was {auc:.3f}."
    )


def test_of_two_dips_the_latest_is_told():
    frame = stream(weeks=16, size=1000, auc=[0.8] * 3 + [0.5] * 2 + [0.8] * 7 + [0.58] * 2 + [0.8] * 2)
    told = story(found := watch(frame))
    assert (told.code, told.facts["first_day"], found.advice.since) == ("recovered", week(12), week(14))


@pytest.mark.parametrize("share_scored", [1, 0.6])
def test_a_challenger_that_began_late_is_judged_from_then_on(share_scored):
    frame = stream(size=700)
    noise, draws = map(pl.Series, np.random.default_rng(1).random((2, len(frame))))
    is_scored = (pl.col("t") >= week(7)) & (draws < share_scored)
    frame = frame.with_columns(old=0.6 * pl.col("s") + 0.4 * noise, new=pl.when(is_scored).then("s"))
    found = reportgen.evaluate(frame, actual="y", score=["old", "new"], time="t", champion="old")
    assert (found.advice.action == "switch") == (share_scored == 1)
    assert ("partial_coverage" in found.findings["code"]) == (share_scored < 1)
