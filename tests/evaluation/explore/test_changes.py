from datetime import date

import numpy as np
import polars as pl
import pytest

from reportgen.evaluation.explore.moves import clearest
from reportgen.wording.summary import summarise
from tests.explored import BREAK, broken_input, customers, explored


def over_time(frame, **settings):
    return explored(frame, time="t", **{"every": "month"} | settings)


def moved(evaluation):
    return evaluation.column_changes.select("event", "column", "value", "kind", "first_day").rows()


def test_a_lost_input_is_named_with_its_shares_and_explains_the_fall():
    frame = broken_input()
    found = over_time(frame)
    assert found.advice.action == "retrain"
    assert moved(found) == [("period_drop", "income", "(missing)", "missing", BREAK)]
    shares = (
        frame.group_by(is_late=pl.col("t") >= BREAK).agg(pl.col("income").is_null().mean()).sort("is_late")
    )
    before, during, explained = found.column_changes.select("before", "during", "explained").row(0)
    assert [before, during] == pytest.approx(shares["income"].to_list())
    assert explained > 0.8
    why, todo = summarise(found).advice
    assert f"Since July 2026, income is missing for {during:.0%} of cases, against 2% before." in why
    assert summarise(found).headline.startswith("Check income before retraining")
    assert todo.startswith("First check how income is filled in")


def test_it_needs_no_outcomes():
    frame = broken_input().with_columns(y=pl.when(pl.col("t") < BREAK).then("y"))
    found = over_time(frame)
    assert moved(found) == [("scores_moved", "income", "(missing)", "missing", BREAK)]
    assert found.column_changes["explained"].item() > 0.8
    page = summarise(over_time(frame, cost="fp=1,fn=1"))
    assert (
        page.headline == "Keep the model for now, but check income, which has been different since July 2026"
    )
    assert page.advice[1].startswith("First check how income is filled in")
    assert "income is missing" in page.worth_knowing[0].text


@pytest.mark.parametrize(("slots", "points", "is_named"), [(6, 7, False), (6, 12, True), (12, 7, True)])
def test_a_shift_must_be_larger_where_the_periods_are_few(slots, points, is_named):
    held = np.repeat([2_500.0, 2_500 + 100 * points], slots // 2)
    weight = np.stack([held, 10_000 - held, 0 * held], axis=1)
    assert bool(clearest(weight, weight, [(0, 0), (1, 1), (2, 2)], 2, slots // 2, 10)) == is_named


def test_nothing_is_named_while_the_model_and_its_scores_stay_as_they_were():
    frame = customers().with_columns(channel=pl.when(pl.col("t") < BREAK).then("channel"))
    assert moved(over_time(frame)) == []


def test_a_column_that_moved_too_but_explains_nothing_says_so():
    is_new = (pl.col("t") >= BREAK) & (pl.col("age") < 40)
    found = over_time(
        broken_input().with_columns(channel=pl.when(is_new).then(pl.lit("kiosk")).otherwise("channel"))
    )
    assert moved(found)[1:] == [("period_drop", "channel", "kiosk", "new_value", BREAK)]
    told = found.findings.filter(code="column_moved").row(-1, named=True)
    assert told["severity"] == "note"
    assert told["text"].endswith("little or none of the fall.")


def test_a_column_that_changed_at_another_time_is_not_named():
    frame = broken_input().with_columns(channel=pl.when(pl.col("t") >= date(2026, 3, 1)).then("channel"))
    assert [row[1] for row in moved(over_time(frame))] == ["income"]


def test_a_column_that_came_back_is_not_said_to_be_missing_since():
    is_out = pl.col("t").dt.month() == 7
    frame = broken_input().with_columns(channel=pl.when(~is_out).then("channel"))
    assert [row[1] for row in moved(over_time(frame))] == ["income"]


def test_the_end_of_a_spell_is_no_change():
    is_out = pl.col("t").dt.month().is_in([5, 6])
    frame = broken_input().with_columns(channel=pl.when(~is_out).then("channel"))
    assert [row[1] for row in moved(over_time(frame))] == ["income"]


def test_growth_in_a_hard_group_is_a_change_of_mix_as_it_is_for_a_segment():
    def grow(c):
        plan = np.where(c["luck"] < np.where(c["is_late"], 0.7, 0.1), "flex", "fixed")
        return c | {"plan": plan, "said": np.where(plan == "flex", -1 + 0.2 * c["other"], c["said"])}

    found = over_time(customers(20_000, change=grow))
    assert found.advice.action != "retrain"
    assert found.episodes.filter(code="mix_change").select("by", "segment").row(0) == ("plan", "flex")
    assert moved(found)[0][:4] == ("mix_change", "plan", "flex", "shift")


def test_another_unit_is_dated_to_the_day_on_the_page_that_says_to_fix_the_scores():
    day = date(2026, 9, 10)
    is_late = pl.col("t") >= day
    frame = customers(12_000).with_columns(
        income=pl.when(is_late).then(pl.col("income") * 100).otherwise("income"),
        s=pl.when(is_late).then(0.999).otherwise("s"),
    )
    found = over_time(frame)
    assert found.advice.action == "fix_scores"
    ((event, column, value, kind, first),) = moved(found)
    assert (event, column, kind, first) == ("scores_stuck", "income", "shift", day) and value.endswith(
        "and over"
    )
    assert "Since 10 September 2026, income is" in summarise(found).advice[0]


def test_a_fault_that_has_ended_is_told_in_the_past():
    is_out = pl.col("t").is_between(date(2026, 5, 4), date(2026, 5, 20))
    found = over_time(customers().with_columns(pl.when(~is_out).then(pl.col("s", "income"))))
    (text,) = found.findings.filter(code="column_moved")["text"]
    assert text.startswith("During the days from 4 May to 20 May 2026, income was missing for 100% of cases")


def test_a_column_that_stays_changed_after_the_fault_is_not_told_in_the_past():
    is_out, is_lost = (
        pl.col("t").is_between(date(2026, 5, 4), date(2026, 5, 20)),
        pl.col("t") >= date(2026, 5, 4),
    )
    found = over_time(customers().with_columns(pl.when(~is_out).then("s"), pl.when(~is_lost).then("income")))
    assert found.column_changes.select("first_day", "last_day").rows() == [(date(2026, 5, 4), None)]


def test_labels_alone_and_weights_will_do():
    frame = broken_input(20_000, 0.8).with_columns(s=(pl.col("s") > 0.3).cast(int), w=pl.col("age") / 10)
    found = over_time(frame, score=[], predicted="s", weight="w")
    assert moved(found)[0][1:] == ("income", "(missing)", "missing", BREAK)
    late = frame.filter(pl.col("t") >= BREAK)
    assert found.column_changes["during"][0] == pytest.approx(
        np.average(late["income"].is_null(), weights=late["w"])
    )
    assert found.column_changes["explained"][0] > 0.7


@pytest.mark.parametrize("every", ["week", "month"])
def test_columns_that_only_tell_the_time_are_not_blamed(every):
    day = pl.col("t").dt
    frame = broken_input().with_columns(
        quarter=day.strftime("Q%q"),
        half=pl.col("t") >= BREAK,
        batch=day.strftime("run %B"),
        age_of_run=day.ordinal_day(),
        app_version=day.strftime("v%q"),
        feed=pl.when(pl.col("t") >= BREAK).then(pl.lit("new")).otherwise(pl.lit("old")),
    )
    assert set(over_time(frame, every=every).column_changes["column"]) == {"income", "app_version", "feed"}


def test_pending_predictions_are_not_called_sound_beside_a_lost_input():
    frame = broken_input().with_columns(y=pl.when(pl.col("t") < date(2026, 6, 1)).then("y"))
    assert "pass the checks" in summarise(over_time(frame, explore="plan")).latest
    page = summarise(over_time(frame))
    assert "how income is filled in" in page.advice[1] and "pass the checks" not in page.latest


def test_other_stacked_models_do_not_hide_a_change_among_clusters():
    frame = broken_input().with_row_index("case").with_columns(who=pl.col("case") // 60)
    stacked = pl.concat(frame.with_columns(name=pl.lit(name)) for name in "abcdefgh")
    alone = moved(over_time(frame, id="case", cluster="who"))
    assert alone and set(moved(over_time(stacked, id="case", cluster="who", model="name"))) == set(alone)
