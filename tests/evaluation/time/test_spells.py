import polars as pl
import pytest

from reportgen.advice import data_checks
from reportgen.wording.summary import summarise
from tests.streams import in_regions, in_west, spoil, stream, watch, week

S, DAY = pl.col("s"), pl.col("t")
SATURDAY = 5 / 7


def at_weekends(score):
    return pl.when(DAY.dt.weekday() > 5).then(score).otherwise(S)


def faults(results):
    return [(f.code, f.facts["first_day"], f.facts["last_day"]) for f in data_checks.faults(results)]


@pytest.mark.parametrize("end", [12, 11 + 3 / 7], ids=["to a Sunday", "to a Wednesday"])
@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("scores_stuck", 0),
        ("scores_stuck", 0.2),
        ("stuck_segment", in_west(0)),
        ("hard_labels", (S > 0.3).cast(float)),
        ("scores_rescaled", S / 10),
    ],
)
def test_a_fault_of_every_weekend_lasts_and_dates_from_the_first(code, score, end):
    frame = spoil(in_regions(), 4, s=at_weekends(score)).filter(week(end) > DAY)
    found = watch(frame, by="region", cost="fp=1,fn=4")
    assert faults(found) == [(code, week(4 + SATURDAY), None)]
    assert found.advice.action == "fix_scores"


def test_page_one_counts_the_days():
    found = watch(spoil(stream(), 9, s=at_weekends(0)))
    page = summarise(found)
    assert page.headline == "The model’s scores have been stuck on and off since 13 March 2027"
    assert page.advice[0].startswith("During 6 of the days from 13 March to 28 March 2027, every score")
    assert summarise(found.in_language("de")).advice[0].startswith("An 6 der Tage vom 13.")


def test_it_has_ended_once_a_weekend_is_sound():
    found = watch(spoil(stream(), 4, 11, s=at_weekends(0)))
    assert faults(found) == [("scores_stuck", week(4 + SATURDAY), week(11 - 1 / 7))]


def test_a_saturday_that_has_only_begun_does_not_end_it():
    frame = spoil(stream(), 4, s=at_weekends(0))
    last = week(11 + SATURDAY)
    frame = pl.concat([frame.filter(last > DAY), frame.filter(t=last).head(3)])
    assert faults(watch(frame)) == [("scores_stuck", week(4 + SATURDAY), None)]


def test_outages_far_apart_stay_apart():
    frame = spoil(spoil(stream(), 1, 2, s=0), 9, 10, s=0)
    assert [first for _, first, last in faults(watch(frame)) if last] == [week(1), week(9)]
