"""Values that real tables use for what is missing, and a few rows that outweigh the rest."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.wording.summary import summarise
from tests.advice.stories import found, regions, scored, scores
from tests.streams import spoil, stream, watch

PLACE, SCORE = pl.int_range(pl.len()), pl.col("s")


def asides(evaluation):
    return {aside.code: aside.text for aside in summarise(evaluation).worth_knowing}


def every(n, **columns):
    return [pl.when(PLACE % n == 0).then(new).otherwise(name).alias(name) for name, new in columns.items()]


@pytest.mark.parametrize(("code", "shown"), [(-1.0, "−1"), (-999.0, "−999"), (99.0, "99")])
@pytest.mark.parametrize("kind", [pl.Float64, pl.Float32])
def test_a_code_among_probabilities_is_on_page_one(code, shown, kind):
    frame = scores().with_columns(every(20, s=code)).cast({"s": kind})
    text = asides(scored(frame, score="s", cost="fp=1,fn=5"))["coded_scores"]
    assert f"gives 5% of the cases the score {shown}," in text


@pytest.mark.parametrize(
    "score",
    [
        pl.col("s"),
        (pl.col("s") * 100).round(),
        (pl.col("s") * 4 - 1).clip(-1, 1),
        (pl.col("s") * 3).clip(0, 2),
        (pl.col("s") * 2).round(),
        (pl.col("s") / (1 - pl.col("s"))).log(),
    ],
    ids=["chances", "percent", "from -1 to 1", "from 0 to 2", "grades", "logits"],
)
def test_other_scales_have_no_code(score):
    assert not found(scored(scores().with_columns(s=score)), "coded_scores")


@pytest.mark.parametrize("value", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("seed", range(2))
def test_a_default_among_the_scores_is_on_page_one(value, seed):
    frame = scores(8_000, seed=seed).with_columns(every(5, s=value))
    assert f"20% of the cases the score {value:g}, and" in asides(scored(frame))["coded_scores"]


def test_no_model_is_given_up_for_scores_that_are_a_default():
    frame = scores(8_000, s=1.2)
    assert scored(frame, cost="fp=1,fn=12").advice.action == "set_cut_off"
    evaluation = scored(frame.with_columns(every(4, s=0.0)), cost="fp=1,fn=12", gate="metric=auc,min=0.6")
    page = summarise(evaluation)
    assert (evaluation.advice.action, page.failed_gates) == ("fix_scores", ())
    assert page.headline == "The model has scores that look like stand-ins" and "25%" in page.advice[0]


def test_a_fall_that_began_with_the_defaults_calls_for_no_retraining():
    (filled,) = every(3, s=0.0)
    evaluation = watch(spoil(stream(weeks=24), 21, s=filled), cost="fp=1,fn=4")
    why, _ = summarise(evaluation).advice
    assert (
        evaluation.advice.action == "fix_scores"
        and "33% of the cases" in why
        and "rests on the cases since" in why
    )


def test_defaults_that_were_always_there_excuse_no_fall():
    evaluation = watch(stream(auc=[0.85] * 8 + [0.7] * 4).with_columns(every(20, s=0.0)), cost="fp=1,fn=4")
    assert evaluation.advice.action == "retrain" and found(evaluation, "coded_scores")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "score",
    [SCORE.clip(0.05, 1), SCORE.clip(0, 0.6), SCORE.round(1), SCORE.round(2), *every(5, s=0.2)],
    ids=["a floor", "a ceiling", "tenths", "hundredths", "the base rate, for want of inputs"],
)
def test_ties_that_fit_their_outcomes_are_no_default(score, seed):
    assert not found(scored(scores(8_000, seed=seed).with_columns(s=score)), "coded_scores")


@pytest.mark.parametrize("other", [pl.col("s") * 100, (pl.col("s") / (1 - pl.col("s"))).log()])
def test_a_segment_on_another_scale_stops_the_advice(other):
    frame = regions(north=scores(), south=scores(seed=1), west=scores(1_000, seed=2).with_columns(s=other))
    page = summarise(evaluation := scored(frame, by="region", cost="fp=1,fn=5"))
    assert (evaluation.advice.action, evaluation.advice.cause.segment) == ("fix_scores", "west")
    assert page.headline.endswith("west” are on another scale")


def test_a_safe_segment_s_low_percentages_are_no_other_scale():
    safe = scores(20_000, rate=0.002, s=0.3)
    frame = regions(safe=safe, usual=scores()).with_columns(pl.col("s") * 100)
    assert safe["s"].max() < 0.01 and not found(scored(frame, by="region"), "mixed_scales")


@pytest.mark.parametrize("cost", ["fp=10,fn=amount", "value=amount,action=5"])
def test_amounts_with_the_sign_of_debits_are_refused(cost):
    frame = scores(500).with_columns(amount=-PLACE)
    with pytest.raises(InputError, match="only amounts below 0"):
        scored(frame, cost=cost)
    assert scored(frame, cost="fp=10,tp=amount").advice.action == "set_cut_off"


def test_scores_that_are_stuck_on_a_code_are_told_once():
    evaluation = watch(spoil(stream(size=500), 10, s=-1.0))
    assert evaluation.advice.action == "fix_scores" and not found(evaluation, "coded_scores")


@pytest.mark.parametrize(
    "stray", [date(1970, 1, 1), date(1899, 12, 30), date(2062, 3, 1), date(9999, 12, 31)]
)
@pytest.mark.parametrize("outcome", [pl.col("y"), None], ids=["known", "pending"])
def test_a_stand_in_for_a_date_is_refused(stray, outcome):
    frame = stream(size=200).with_columns(every(100, t=stray, y=outcome))
    with pytest.raises(InputError, match=f"rows dated '{stray}', far from the others"):
        reportgen.evaluate(frame, actual="y", score="s", time="t")


def test_a_window_leaves_stray_dates_out():
    frame = stream(size=200)
    as_of = frame["t"].max()
    odd = pl.concat([frame, frame.head(9).with_columns(t=date(1970, 1, 1))])
    clean, other = (watch(rows, window="last 30 days", as_of=as_of) for rows in (frame, odd))
    assert clean.metrics.equals(other.metrics)


@pytest.mark.parametrize("years", [(1990, 2000, 2010, 2020), (2010, 2024), (2001, *range(2010, 2025))])
def test_years_that_lie_far_apart_are_no_strays(years):
    frame = pl.concat(scores(200, seed=year).with_columns(t=date(year, 6, 30)) for year in years)
    assert scored(frame, time="t").span == (date(years[0], 6, 30), date(years[-1], 6, 30))


@pytest.mark.parametrize(
    ("outcome", "rate", "told"),
    [(True, 0.02, "50% of the positive cases, and"), (False, 0.98, "50% of the cases whose outcome is")],
)
def test_few_rows_without_a_score_may_be_half_of_a_class(outcome, rate, told):
    frame = scores(5_000, rate)
    cases = int((frame["y"] == outcome).sum())
    frame = frame.with_columns(
        s=pl.when((pl.col("y") != outcome) | (PLACE.over("y") >= cases // 2)).then("s")
    )
    assert told in asides(scored(frame))["rows_excluded"]


def test_scores_that_are_missing_at_random_thin_no_class():
    evaluation = scored(scores().with_columns(every(5, s=None)))
    assert evaluation.description.thinned_class is None
    assert "If they differ from the rest" in asides(evaluation)["rows_excluded"]


def priced(largest):
    frame = scores(5_000).with_columns(amount=np.random.default_rng(1).lognormal(4, 1, 5_000))
    missed = pl.col("s") == pl.col("s").filter("y").min()
    frame = frame.with_columns(amount=pl.when(missed).then(largest).otherwise("amount"))
    return frame, scored(frame, score="s", cost="fp=10,fn=amount")


def test_no_saving_is_promised_from_one_amount():
    frame, evaluation = priced(5e7)
    stakes = np.where(frame["y"], frame["amount"], 10)
    assert evaluation.savings["effective_cases"][0] == pytest.approx(stakes.sum() ** 2 / (stakes**2).sum())
    assert "few_large_amounts" in asides(evaluation) and "saves" not in summarise(evaluation).headline


def test_skewed_amounts_alone_get_no_warning():
    _, evaluation = priced(500)
    assert not found(evaluation, "few_large_amounts") and "saves" in summarise(evaluation).headline


def test_a_model_whose_name_is_a_number_reads_as_no_figure():
    evaluation = scored(scores(**{"1": 1.0, "2.1": 2.0}), champion="1", cost="fp=1,fn=5")
    assert summarise(evaluation).headline.startswith("Switch to Model 2.1")
    assert evaluation.advice.model == "2.1"
