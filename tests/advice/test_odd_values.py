"""Values that real tables use for what is missing, and a few rows that outweigh the rest."""

from datetime import date

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.wording.summary import summarise
from tests.advice.stories import found, scored, scores
from tests.streams import spoil, stream, watch

PLACE = pl.int_range(pl.len())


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
