"""Each result table, declared once. `Results`, the exports and docs/results.md follow from this."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, field, fields
from functools import cached_property, partial
from typing import Any, NamedTuple

import polars as pl

from reportgen.evaluation import frames
from reportgen.evaluation.grouping import SCOPE
from reportgen.frozen import frozen


class TableColumn(NamedTuple):
    dtype: type[pl.DataType]
    meaning: str


text, number, flag, day = (
    partial(TableColumn, kind) for kind in (pl.String, pl.Float64, pl.Boolean, pl.Date)
)

# The columns that mean the same in every table that has them.
COMMON = {
    "model": text("The model's name."),
    "other": text("The model that it is compared with."),
    "by": text("The column that gives the segments."),
    "segment": text("One of its values. A crossed segment reads `North × Plus`."),
    "period": day("A period's first day."),
    "class": text("With more than two classes, the one that is taken against the rest."),
    "scenario": text("A cost scenario. One with no name is named after its cells."),
    "metric": text("The figure's key, as in [Metrics](metrics.md)."),
    "threshold": number("A cut-off. Null where nobody is flagged, or labels decide."),
    "tp": number("Positives flagged."),
    "fp": number("Negatives flagged."),
    "fn": number("Positives not flagged."),
    "tn": number("Negatives not flagged."),
    "start": number("The lower edge of a bin of scores."),
    "end": number("Its upper edge."),
    "n": number("The number of cases."),
    "value": number("The figure."),
    "reference": number("What it is tested against."),
    "low": number("The lower end of its 95% interval."),
    "high": number("The upper end."),
    "p_value": number("The test's p-value. Null where nothing was tested."),
    "p_adjusted": number("The same, allowing for the number of tests where the method does."),
    "clear": flag("Beyond noise, by the row's method."),
    "method": text("The code of the [test and adjustment](#methods) that were used."),
    "too_few": flag("Too few cases to judge."),
    "note": text("Why a figure is missing or doubtful, in English."),
    "note_code": text("The same as a [code](#notes)."),
}
_CELLS, _NOTE, _P = ("tp", "fp", "fn", "tn"), ("note", "note_code"), ("p_value", "p_adjusted")


@frozen
class TableSchema:
    meaning: str
    columns: Mapping[str, TableColumn]
    exported: bool = True

    def table(self, pieces: Sequence[frames.Piece]) -> pl.DataFrame:
        return frames.table(pieces, self.types) if pieces else self._empty.clone()

    @cached_property
    def _empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.types)

    @cached_property
    def types(self) -> pl.Schema:
        return pl.Schema({name: column.dtype for name, column in self.columns.items()})


def table(meaning: str, *columns: str | Mapping[str, TableColumn], exported: bool = True) -> Any:
    """A field that is empty by default. A column is one of `COMMON` by name, or is described here."""
    parts = ({column: COMMON[column]} if isinstance(column, str) else column for column in columns)
    schema = TableSchema(meaning, {name: c for part in parts for name, c in part.items()}, exported)
    return field(default_factory=partial(schema.table, ()), metadata={"schema": schema})


_POLICY = (
    "model", "by", "segment", "scenario",
    {"policy": text("A [way to decide](methods.md#costs).")},
    "threshold",
    {"flagged": number("Cases flagged."), "cost": number("The total. Negative is a gain.")},
    {"cost_per_1000": number("The same for each 1,000 cases.")}, *_CELLS, *_NOTE,
    {"naive_class": text("The class that the `naive` policy always names.")},
    {"next_score": number("The highest score, or bin, that a chosen cut-off leaves unflagged.")},
)  # fmt: skip
_ESTIMATE = (
    "model", "period", "metric",
    {"value": number("The estimate."), "low": number("The lower end of its 95% range.")}, "high",
)  # fmt: skip

_PARITY: tuple[Any, ...] = (
    "model", "by", "segment",
    {
        "reference": text("The group that it is compared with. That group has a row too."),
        "favourable_rate": number("The share of its cases that get the `favourable` decision."),
        "impact_ratio": number("That, over the reference's."),
    },
    "low", "high", {"adverse": flag("The ratio is under 0.8, and clearly under 1.")},
    *(
        {
            key: number("As in `metrics`."),
            f"{key}_gap": number("The group's minus the reference's."),
            f"{key}_gap_low": COMMON["low"],
            f"{key}_gap_high": COMMON["high"],
            f"{key}_gap_clear": flag("Beyond noise. Null with too few cases."),
        }
        for key in ("false_positive_rate", "false_negative_rate", "precision")
    ),
    "n", {"base_rate": number("The share of positives among its cases with an outcome.")},
    {"favourable_low": number("The lower end of the favourable rate's 95% interval.")},
    {"favourable_high": COMMON["high"], "is_named": flag("The settings named the reference.")},
    "too_few", *_P, "method",
)  # fmt: skip


_MAIN = {key: number("As in `metrics`.") for key in ("auc", "kappa", "accuracy", "recall", "precision")}


@frozen
class ResultTables:
    _: KW_ONLY
    metrics: pl.DataFrame = table(
        "Each metric, for each model and scope.",
        *SCOPE, "metric", "value", "low", "high", {"band": text("Its band, if it has bands.")}, *_NOTE,
    )  # fmt: skip
    costs: pl.DataFrame = table(
        "Each policy under each scenario. A limit with no costs gives `limited` rows with no scenario.",
        *_POLICY,
    )
    comparisons: pl.DataFrame = table(
        "Each pair of models, on `auc`, `accuracy`, `cost` and `best_cost`. For unpaired models the last "
        "two end in `_per_1000`.",
        "model", "other", "metric", "scenario", {"difference": number("Model minus other.")}, "low", "high",
        *_P, {"paired": flag("On the same cases.")},
        {"more_cases": number("How many more would settle an open difference.")},
        *_NOTE, "method",
    )  # fmt: skip
    savings: pl.DataFrame = table(
        "What the best cut-off saves on the whole data, for each model with scores and each scenario.",
        "model", "scenario", "threshold",
        {
            "validated": number("Its cost on cases that didn't choose it."),
            "saving": number("The current cost minus that."),
            "saving_se": number("Its standard error."),
            "saves": flag("The saving is beyond noise."),
            "baseline": text("The cheaper of `flag_none` and `flag_all`."),
            "baseline_cost": number("What that costs."),
            "gain": number("The baseline's cost minus the validated one."),
            "gain_se": number("Its standard error."),
            "beats_baseline": flag("The gain is beyond noise."),
            "baseline_saving": number("The current cost minus the baseline's."),
            "baseline_saving_se": number("Its standard error."),
            "baseline_saves": flag("That saving is beyond noise."),
            "holds_from": number("The least ratio of a miss to a false alarm at which the cut-off wins."),
            "holds_to": number("The greatest. Both are against today and the baselines; null is no bound."),
            "saving_low": number("With 95% confidence, the saving is at least this."),
        },
        "method",
        {"effective_cases": number("Where each row has its amounts: as many equal ones would vary as much.")},
    )  # fmt: skip
    ratio_ranges: pl.DataFrame = table(
        "What is cheapest as a miss goes from 1/100 to 1,000 times the cost of a false alarm.",
        "model",
        {
            "policy": text("As in `costs`. A baseline has no model."),
            "low": number("From this ratio."),
            "high": number("To this."),
        },
    )
    shifts: pl.DataFrame = table(
        "Each segment against the other segments, and each period against the earlier ones.",
        *SCOPE[:4], "metric", "value", "reference", "p_value",
        {"alarm": flag("Beyond noise, and large enough to matter.")}, "p_adjusted", "method",
        {"kind": text("[Why](segments.md#weak-segments) it is weak: `overrated`, `harder` or `unknown`.")},
    )  # fmt: skip
    gaps: pl.DataFrame = table(
        "The widest gap between a column's segments, in `flag_rate`, `recall` and `false_positive_rate`.",
        "model", "by", "metric",
        {"highest": text("The segment at the top."), "highest_value": number("Its rate.")},
        {"lowest": text("The segment at the bottom."), "lowest_value": number("Its rate.")},
        {"gap": number("Highest minus lowest.")}, "low", "high", "clear", *_P, "method",
    )  # fmt: skip
    parity: pl.DataFrame = table(
        "Each [protected group](fairness.md) against the reference group, at each model's cut-off in force.",
        *_PARITY,
    )
    advised_parity: pl.DataFrame = table(
        "The same for the advised decision, on the rows that the advice rests on.", *_PARITY
    )
    pending_parity: pl.DataFrame = table(
        "`parity` for the pending rows alone. The figures that need outcomes are null.", *_PARITY
    )
    group_calibration: pl.DataFrame = table(
        "Whether each model's scores mean the same in each protected group.",
        "model", "by", "segment", "n",
        {
            "mean_score": number("Of probabilities."),
            "expected": number("The share of positives that the same scores bring over all the rows."),
            "observed": number("The group's own share of positives."),
        },
        "low", "high",
        {
            "slope": number("Of the outcomes' log odds on the expected ones. It should be 1."),
            "kind": text("A clear, large departure: `more` or `fewer` positives, or a `flatter` slope."),
        },
        "too_few", "clear", *_P, "method",
    )  # fmt: skip
    tests: pl.DataFrame = table(
        "Every other test that a sentence rests on. `evaluation.test(code, model)` gives one row.",
        "model", "other", *SCOPE[1:4], "scenario", {"test": text("The [question](methods.md#other-tests).")},
        "metric", "method", "value", "reference", *_P, "clear",
    )  # fmt: skip
    episodes: pl.DataFrame = table(
        "Each [fault in the data](methods.md#checks-of-the-data), each model's "
        "[story over time](methods.md#the-story-over-time), and each lasting change of level or volume.",
        "model", {"code": text("The finding's code.")}, "by", "segment",
        {
            "first_day": day("When it began. Null if it is true of all the data."),
            "last_day": day("When it ended. Null while it lasts."),
            "is_daily": flag("Those days are exact. Otherwise they are the ends of periods."),
            "since": day("The first day of the rows that it leaves describing today."),
            "metric": text("What `before` and `during` measure."),
            "before": number("The usual figure. For a count, the number expected; for a slide, its top."),
            "during": number("The figure meanwhile. For a slide, the fitted line's end."),
            "share_before": number("For a change of mix or volume, the segment's earlier share of cases."),
            "share_during": number("Its later share. For a code among the scores, its share of the cases."),
            "latest": number("The figure in the latest periods that could be tested."),
            "latest_from": day("Their first day."),
            "latest_to": day("Their last day, or the last of the `faulty_days`."),
            "tested": number("The periods that the story rests on."),
            "untested": number("The other periods that aren't pending: at fault, or with no usable rows."),
            "faulty_days": number("For a fault that comes and goes, how many days it was there."),
        },
    )  # fmt: skip
    activity: pl.DataFrame = table(
        "Each model's rows by period, with or without an outcome or a score. Only with `time`.",
        "model", "period",
        {
            "rows": number("Cases, without weights."),
            "scored_share": number("The share of them with a prediction."),
            "known_share": number("The share with an outcome."),
            "mean_score": number("Of all the finite two-class scores."),
            "min_score": number("The lowest."),
            "max_score": number("The highest."),
            "positives": number("Positives recorded among the usable rows."),
            "foretold": number("Those that their scores stand for, going by the sound periods."),
            "pending": flag("None of its rows is ripe, or far more outcomes are unknown than usual."),
            "fault": text("The code of a fault that touches the period."),
        },
    )  # fmt: skip
    segment_activity: pl.DataFrame = table(
        "The same for each segment whose scores were stuck or on another scale for a time.",
        "model", "by", "segment", "period",
        {
            "rows": number("Cases, without weights."),
            "mean_score": number("Of all the finite scores."),
            "min_score": number("The lowest."),
            "max_score": number("The highest."),
            "fault": text("The code of a fault of that segment that touches the period."),
        },
    )  # fmt: skip
    estimates: pl.DataFrame = table(
        "What each period's [pending rows](real-tables.md#outcomes-that-come-later) will show, if the scores "
        "keep their meaning: `auc`, `base_rate` and, with a cut-off, `accuracy`, `precision`, "
        "`recall` and `f1`.",
        *_ESTIMATE,
    )  # fmt: skip
    backtests: pl.DataFrame = table(
        "The same estimates for known periods, each made from earlier outcomes alone.",
        *_ESTIMATE,
        {"observed": number("What the period showed.")},
        {"known_to": day("The last period whose outcomes were used.")},
    )  # fmt: skip
    blind_spots: pl.DataFrame = table(
        "Each model's [blind spots](explore.md), the largest first. Only with `explore`.",
        "model", "class",
        {
            "segment": text("The group, as in `plan: prepaid and age: 25 to 39`."),
            "column": text("The first column that describes it."),
            "value": text("That column's value or band."),
            "other_column": text("The second column, if there is one."),
            "other_value": text("Its value or band."),
            "kind": text("`more_positives`, `fewer_positives` or `overconfident`."),
            "n": COMMON["n"],
            "expected": number("The positives that the group's scores stand for, going by all the rows."),
            "observed": number("Those that there are."),
            "expected_upper": number("`expected`, for the half of the group with the higher scores."),
            "observed_upper": number("Likewise."),
            "low": number("The 95% interval of the group's share of positives."),
            "high": number("Its upper end."),
            "low_upper": number("`low`, for the half with the higher scores."),
            "high_upper": number("Likewise."),
            "low_lower": number("`low`, for the other half."),
            "high_lower": number("Likewise."),
            "effect": number("How far off the log odds are or, if `overconfident`, their slope."),
            "effective_n": number("How many independent, unweighted cases the group is worth."),
            "worth": number("What mending it would save on these rows, in the first scenario."),
        },
        *_P, "method",
    )  # fmt: skip
    column_changes: pl.DataFrame = table(
        "The explored columns that [moved](explore.md#what-changed) with a model's performance or scores.",
        "model",
        {
            "event": text("What they moved with: a code in `episodes`, or else `scores_moved`."),
            "column": text("An explored column."),
            "value": text("The value or band whose share changed most clearly."),
            "kind": text("`missing`, `new_value` or `shift`."),
            "first_day": day("When the column changed."),
            "last_day": day("When the event ended. Null while the column stays changed."),
            "is_daily": flag("The first day is exact. Otherwise it starts a period."),
            "before": number("The value's share of the earlier cases."),
            "during": number("Its share from then on, pending rows included."),
            "explained": number("The share of the event that goes when the earlier mix is restored."),
        },
        *_P, "method",
    )  # fmt: skip
    confusion: pl.DataFrame = table(
        "The confusion matrix of the whole data.",
        "model",
        {"actual": text("The true class."), "predicted": text("The model's."), "count": number("Cases.")},
    )
    strays: pl.DataFrame = table(
        "The answers that are no class at all, and count as wrong.",
        "model",
        {"answer": text("As it is written. Null for all the rarest together."), "count": number("Cases.")},
    )
    calibration: pl.DataFrame = table(
        "What the probabilities said against what happened, in up to ten bins.",
        "model", "start", "end", "n",
        {"predicted": number("The mean score."), "observed": number("The share of positives.")},
        "low", "high", "too_few", {"off": flag("The two differ by more than noise.")}, *_P, "method",
    )  # fmt: skip
    deciles: pl.DataFrame = table(
        "Each tenth of the whole data, as one ranked list.",
        "model", {"decile": TableColumn(pl.Int64, "1 is the top.")}, "threshold", "n",
        {"positives": number("In this tenth."), "precision": number("Their share of it.")},
        {"lift": number("That, over the base rate."), "cumulative_recall": number("Down to here.")},
        {"cumulative_lift": number("The lift down to here.")},
    )  # fmt: skip
    auc_bounds: pl.DataFrame = table(
        "Only with a [large-data engine](scale.md).",
        *SCOPE, {"auc_bound": number("The most that bins can have moved AUC.")},
    )  # fmt: skip
    figures: pl.DataFrame = table(
        "`metrics` with a column for each, and for `base_rate` and `flag_rate`. `auc_low` and `auc_high`, "
        "and so on, are the intervals.",
        *SCOPE,
        {
            "naive_class": text("The class that the naive model names."),
            "auc_se": number("The standard error of AUC, where it has an interval."),
            "kappa_se": number("Likewise."),
            "mean_score": number("Of probabilities."),
            "base_brier": number("The Brier score of always saying the base rate."),
            "top_size": number("Cases on the `top` list."),
            "top_positives": number("Positives on it."),
            "effective_n": number("How many independent, unweighted cases the rows are worth."),
            "effective_positives": number("The same for the positives."),
            "effective_top_size": number("The same for the list."),
            "clusters": number("With `cluster`, how many there are."),
            "positive_clusters": number("Those with a positive."),
            "negative_clusters": number("Those with a negative."),
            "incomplete": flag("A period that the data covers only in part."),
        },
        "too_few", exported=False,
    )  # fmt: skip
    splits: pl.DataFrame = table(
        "The main figures on each part of a split.",
        "model", {"split": text("`train`, `validation` or `test`.")}, "n", _MAIN, "too_few",
    )  # fmt: skip
    folds: pl.DataFrame = table(
        "The main figures in each fold of each repeat. Empty past 200 of those.",
        "model", {"repeat": text("As the input names it."), "fold": text("Likewise.")}, _MAIN,
    )  # fmt: skip
    what_if: pl.DataFrame = table(
        "With no cost set, `costs` at 1:1, 5:1 and 18:1, where a false alarm costs 1.",
        *_POLICY,
        exported=False,
    )
    curves: pl.DataFrame = table(
        "Exact counts at a few hundred cut-offs; at fewer for classes, and for up to 20 segments a column.",
        "model", "by", "segment", "class", "threshold", *_CELLS, exported=False,
    )  # fmt: skip
    cost_curves: pl.DataFrame = table(
        "The cost at the whole data's cut-offs in `curves`.",
        "model", "scenario", "threshold", {"cost": number("In all.")}, exported=False,
    )  # fmt: skip
    corners: pl.DataFrame = table(
        "The corners of the whole data's ROC hull: each cut-off that is cheapest at some ratio of costs.",
        "model", "threshold", {"score_below": number("The highest score that it leaves unflagged.")},
        "tp", "fp", exported=False,
    )  # fmt: skip
    distribution: pl.DataFrame = table(
        "The scores in equal bins.",
        "model", "start", "end", {"positives": number("In the bin."), "negatives": number("Likewise.")},
        exported=False,
    )  # fmt: skip


SCHEMAS: dict[str, TableSchema] = {table.name: table.metadata["schema"] for table in fields(ResultTables)}
# Worked out from the other tables when it is asked for.
FINDINGS: TableSchema = table(
    "What the report found.",
    {"code": text("Which finding."), "severity": text("`critical`, `warning`, `note` or `good`.")},
    *SCOPE[:4], {"text": text("Its sentences.")},
).metadata["schema"]  # fmt: skip
