"""Metrics of the decisions made: everything that follows from the confusion matrix."""

from dataclasses import replace

import polars as pl

from reportgen.metrics.cells import Agreement, Cells, of_agreement, of_cells, rate, ratio
from reportgen.metrics.registry import About, Level

OVERALL: tuple[Level, ...] = ("binary", "multiclass")
NO_POSITIVES = "there are no positive cases"
NO_NEGATIVES = "there are no negative cases"
ONE_CLASS = "all the cases are of one class"


def _count(label: str, meaning: str, higher_is_better: bool | None = None) -> About:
    return About(label=label, meaning=meaning, higher_is_better=higher_is_better, bounds=(0, None))


@of_agreement(
    replace(_count("Cases", "How many cases there are."), needs="outcomes", levels=(*OVERALL, "class"))
)
def n(a: Agreement) -> pl.Expr:
    return a.n


@of_cells(replace(_count("Positives", "How many cases are actually positive."), needs="outcomes"))
def positives(c: Cells) -> pl.Expr:
    return c.tp + c.fn


@of_cells(_count("True positives", "Positives that were flagged.", True))
def tp(c: Cells) -> pl.Expr:
    return c.tp


@of_cells(_count("False positives", "Negatives that were flagged: the false alarms.", False))
def fp(c: Cells) -> pl.Expr:
    return c.fp


@of_cells(_count("False negatives", "Positives that weren't flagged: the misses.", False))
def fn(c: Cells) -> pl.Expr:
    return c.fn


@of_cells(_count("True negatives", "Negatives that were left alone.", True))
def tn(c: Cells) -> pl.Expr:
    return c.tn


@of_agreement(About(label="Accuracy", meaning="The share of predictions that are right.", levels=OVERALL))
def accuracy(a: Agreement) -> pl.Expr:
    return ratio(a.right, a.right + a.wrong)


@of_agreement(
    About(
        label="Misclassification rate",
        meaning="The share of predictions that are wrong.",
        higher_is_better=False,
        levels=OVERALL,
    )
)
def misclassification_rate(a: Agreement) -> pl.Expr:
    return ratio(a.wrong, a.right + a.wrong)


@of_agreement(
    About(
        label="Naive accuracy",
        meaning="The accuracy of predicting the majority class for every case.",
        higher_is_better=None,
        needs="outcomes",
        levels=OVERALL,
    )
)
def naive_accuracy(a: Agreement) -> pl.Expr:
    return ratio(a.naive, a.n)


@of_agreement(
    About(
        label="Expected accuracy",
        meaning="The accuracy of guessing at random, naming each class as often as the model does.",
        higher_is_better=None,
        levels=OVERALL,
    )
)
def expected_accuracy(a: Agreement) -> pl.Expr:
    return 1 - ratio(a.chance_wrong, a.n * a.n)


@of_agreement(
    About(
        label="Kappa",
        meaning="How much of the gap between guessing at random and never being wrong the model closes.",
        undefined="every case and every prediction is of one class",
        bounds=(-1, 1),
        levels=OVERALL,
    )
)
def kappa(a: Agreement) -> pl.Expr:
    return ratio(a.chance_wrong - a.n * a.wrong, a.chance_wrong)


@rate(
    About(
        label="Recall",
        meaning="The share of positives that are flagged; also called sensitivity or the true positive rate.",
        undefined=NO_POSITIVES,
    )
)
def recall(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.tp, c.tp + c.fn


@rate(
    About(
        label="Specificity",
        meaning="The share of negatives that are left alone; also called the true negative rate.",
        undefined=NO_NEGATIVES,
    )
)
def specificity(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.tn, c.tn + c.fp


@rate(
    About(
        label="False positive rate",
        meaning="The share of negatives that are flagged by mistake.",
        undefined=NO_NEGATIVES,
        higher_is_better=False,
    )
)
def false_positive_rate(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.fp, c.tn + c.fp


@rate(
    About(
        label="False negative rate",
        meaning="The share of positives that are missed.",
        undefined=NO_POSITIVES,
        higher_is_better=False,
    )
)
def false_negative_rate(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.fn, c.tp + c.fn


@rate(
    About(
        label="Precision",
        meaning="The share of flagged cases that really are positive.",
        undefined="nothing is flagged",
    )
)
def precision(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.tp, c.tp + c.fp


@rate(
    About(
        label="Negative predictive value",
        meaning="The share of cases left alone that really are negative.",
        undefined="everything is flagged",
    )
)
def npv(c: Cells) -> tuple[pl.Expr, pl.Expr]:
    return c.tn, c.tn + c.fn


@of_cells(
    About(
        label="F1",
        meaning="One figure for precision and recall together, which is high only when both are.",
        undefined="there are no positive cases and nothing is flagged",
    )
)
def f1(c: Cells) -> pl.Expr:
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)


@of_cells(
    About(
        label="Balanced accuracy",
        meaning="The average of recall and specificity: accuracy as if both classes were equally common.",
        undefined=ONE_CLASS,
    )
)
def balanced_accuracy(c: Cells) -> pl.Expr:
    return (ratio(c.tp, c.tp + c.fn) + ratio(c.tn, c.tn + c.fp)) / 2


@of_agreement(
    About(
        label="Matthews correlation",
        meaning="The correlation between predictions and outcomes: 0 for guessing, 1 for no mistakes.",
        undefined="all the cases, or all the predictions, are of one class",
        bounds=(-1, 1),
        levels=OVERALL,
    )
)
def mcc(a: Agreement) -> pl.Expr:
    return ratio(a.chance_wrong - a.n * a.wrong, (a.actual_mix * a.predicted_mix).sqrt()).clip(-1, 1)
