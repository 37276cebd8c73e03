import numpy as np
import polars as pl
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics as sk

from reportgen import metrics
from tests.samples import predictions


def cell(index):
    return lambda y, p, **kw: sk.confusion_matrix(y, p, **kw).ravel()[index]


def share(y, sample_weight):
    return np.average(y, weights=sample_weight)


def widest_gap(y, s, **kw):
    fpr, tpr, _ = sk.roc_curve(y, s, **kw)
    return np.abs(tpr - fpr).max()


OF_DECISIONS = {
    "n": lambda y, p, **kw: sk.confusion_matrix(y, p, **kw).sum(),
    "positives": lambda y, p, **kw: sk.confusion_matrix(y, p, **kw)[1].sum(),
    "tn": cell(0),
    "fp": cell(1),
    "fn": cell(2),
    "tp": cell(3),
    "accuracy": sk.accuracy_score,
    "misclassification_rate": sk.zero_one_loss,
    "naive_accuracy": lambda y, p, **kw: max(share(y, **kw), share(~y, **kw)),
    "expected_accuracy": lambda y, p, **kw: (
        share(y, **kw) * share(p, **kw) + share(~y, **kw) * share(~p, **kw)
    ),
    "kappa": sk.cohen_kappa_score,
    "recall": sk.recall_score,
    "specificity": lambda y, p, **kw: sk.recall_score(~y, ~p, **kw),
    "false_positive_rate": lambda y, p, **kw: sk.recall_score(~y, p, **kw),
    "false_negative_rate": lambda y, p, **kw: sk.recall_score(y, ~p, **kw),
    "precision": sk.precision_score,
    "npv": lambda y, p, **kw: sk.precision_score(~y, ~p, **kw),
    "f1": sk.f1_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
}
OF_SCORES = {
    "auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "ks": widest_gap,
    "brier": sk.brier_score_loss,
    "log_loss": sk.log_loss,
}


def outside_answer(key, frame, weight=None):
    y, s, weights = frame["y"].to_numpy(), frame["a"].to_numpy(), frame[weight].to_numpy() if weight else None
    if key in OF_SCORES:
        return OF_SCORES[key](y, s, sample_weight=weights)
    return OF_DECISIONS[key](y, s >= 0.5, sample_weight=weights)


def test_every_expression_has_an_outside_answer():
    assert {key for key in metrics.REGISTRY if hasattr(metrics, key)} == {*OF_DECISIONS, *OF_SCORES}


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("key", [*OF_DECISIONS, *OF_SCORES])
def test_agrees_under_heavy_ties(key, weight):
    for seed, digits in enumerate((1, 2, 12)):
        frame = predictions(500, seed, digits)
        second = "a" if key in OF_SCORES else pl.col("a") >= 0.5
        got = frame.select(getattr(metrics, key)("y", second, weight=weight))[key].item()
        assert got == pytest.approx(outside_answer(key, frame, weight), rel=1e-11)


def test_ks_is_the_two_sample_statistic_for_an_inverted_score_too():
    frame = predictions().with_columns(a=-pl.col("a"))
    expected = ks_2samp(frame.filter("y")["a"], frame.filter(~pl.col("y"))["a"]).statistic
    assert frame.select(metrics.ks("y", "a")).item() == pytest.approx(expected)


@pytest.mark.parametrize("digits", [3, 15])
def test_auc_agrees_at_a_size_that_uses_threads_and_blocks(digits):
    frame = predictions(800_000, digits=digits)
    before = frame["a"].to_numpy().copy()
    assert frame.select(metrics.auc("y", "a")).item() == pytest.approx(
        outside_answer("auc", frame), rel=1e-12
    )
    for plan, got in frame.group_by("plan").agg(metrics.auc("y", "a")).rows():
        assert got == pytest.approx(outside_answer("auc", frame.filter(plan=plan)), rel=1e-12)
    assert (frame["a"].to_numpy() == before).all()
