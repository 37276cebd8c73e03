"""Predictions with fixed column names and types: all that later stages know of the input."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, field
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from reportgen.frozen import frozen
from reportgen.messages import N_

if TYPE_CHECKING:
    from reportgen.sources.banding.spans import Banding, Span
    from reportgen.sources.explored.levels import Explored, Skipped

FRAME_NAME = N_("the data frame")  # The one source name that is ours, and so is translated.
CROSS = " × "  # Joins the values that make a crossed segment.
SIZES = ("count", "weight")
CASE = "case"  # Equal for the rows of stacked models that are one case.
CLUSTER = "cluster"  # Equal for rows that aren't independent.
STRAY = "stray"  # Numbers a model's answers that are no class, from 1. It is 0 for the others.
NAMED_STRAYS = 100  # Rarer ones share one number.
NO_CLASS = "(no class)"  # With more than two classes, the last one if any answer is stray. It is never true.
# Classes with no rows, which keep a report on many classes such where its rows hold under three.
STAND_INS = ("(other)", "(another)")
SPLIT, FOLD, REPEAT = "split", "fold", "repeat"  # Read as segments are.
CLUSTER_FOLD, FOLDS = "cluster_fold", 5  # The fold that a cluster is in when a saving is validated.
# Where a row stands for many rows of the input, as in an engine's totals: how many, the sum of their counts,
# and the sum of their counts times their weights.
ROWS, CASES, WORTH = "rows", "cases", "worth"

Days = tuple[date, date]  # The first and the last.
# Why a row is left out. The JSON has these codes.
Reason = Literal["pending", "missing outcome", "no outcome yet", "missing score", "missing prediction"]

# Cases that are present, that have a prediction, an outcome, and both. The rest is about finite two-class
# scores. Without a time column, `day` and the two sums are null.
ACTIVITY = pl.Schema(
    {"model": pl.String(), "day": pl.Date()}
    | dict.fromkeys(("rows", "scored", "known", "scored_known"), pl.Float64())
    | dict.fromkeys(("score_sum", "score_squares", "score_min", "score_max"), pl.Float64())
)


@frozen
class Note:
    """Something to tell the reader about the input or how it was read. `wording.notes` puts it in words."""

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    unasked: tuple[str, ...] = ()  # The settings that would decline it, where nobody asked for it.


def taken_columns(notes: Sequence[Note]) -> list[str]:
    """The user's names for the columns that the notes say were taken for something."""
    single = (note.facts.get(key) for note in notes for key in ("column", FOLD, REPEAT, "case"))
    return [*filter(None, single), *(name for note in notes for name in note.facts.get("columns", ()))]


@frozen
class Model:
    """What one model's rows hold."""

    name: str
    has_score: bool  # `score` with two classes; `score_0`, `score_1`, ... with more.
    has_predicted: bool  # The input gave its decisions.
    is_probability: bool  # Every score is within 0 to 1.
    is_margin: bool = False  # The score's natural cut-off is 0.
    # Answers that are no class, in the order of their numbers. Other rows than a report's may hold them.
    strays: tuple[str, ...] = field(default=(), repr=False)


@frozen
class Pending:
    """The rows from `first_day` to `last_day` are in no figure, but their scores are checked."""

    first_day: date
    ripe: Days  # The days that the figures may cover. A window can end before `first_day`.
    last_day: date  # With a window, the report's date; otherwise there is none but `date.max`.
    every: str  # The report's length of period, chosen with these rows in view.
    is_stated: bool  # By a delay. Otherwise the rows lack their outcomes.


@frozen
class Resampling:
    """How the rows were cross-validated."""

    folds: int  # 1 where there is no such column.
    repeats: int
    is_repeated: bool  # A case has several rows, and each one's `count` is its share.
    columns: tuple[str, ...]  # The fixed columns whose combinations show the spread, unless too many.


@frozen
class Structure:
    """How the rows are grouped and related. `Roles` gathers this, and `Description` passes it on."""

    _: KW_ONLY
    # Each entry of `by`, without any edges, to the one or more fixed columns it groups by.
    breakdowns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The same for `protected`; and for those that name one, the group to compare with.
    protected: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    # The bands of each measurement, by its fixed column. Until the rows are read, those that a job had.
    bandings: "Mapping[str, Banding]" = field(default_factory=dict)
    cost_columns: Mapping[str, str] = field(default_factory=dict)  # Each as given, to its fixed column.
    parts: tuple[str, ...] = ()  # Of the split, in order: `train`, `validation`, `test`.
    resampling: Resampling | None = None
    clusters_are_cases: bool = False  # Each holds one case's repeats, and nothing more.
    explored: "tuple[Explored, ...]" = ()
    unexplored: "Mapping[str, Skipped]" = field(default_factory=dict)  # Those that were passed over, and why.
    notes: tuple[Note, ...] = ()  # What was taken for what.

    @property
    def is_repeated(self) -> bool:
        return bool(self.resampling and self.resampling.is_repeated)


@frozen
class Description(Structure):
    """What the predictions are, apart from their rows."""

    models: tuple[Model, ...]
    # With two classes: (negative, positive). With more: display order. `actual` indexes this.
    classes: tuple[str, ...]
    naive_class: int | None  # The setting, as an index into `classes`.
    actual_name: str  # The user's name for the outcome column, for wording alone.
    source_name: str  # Safe to print: no folder and no credentials.
    paired: bool = False  # Every model's rows are the same cases in the same order.
    cluster_name: str | None = None  # The user's name for the column of clusters, if the rows have them.
    clusters: int = 0  # How many there are among the rows used.
    part: str | None = None  # The one of `parts` that these rows are.
    rows_read: int = 0
    rows_used: int = 0  # Those of stacked models are added up.
    model_rows: Mapping[str, int] = field(default_factory=dict)  # How many of them are each model's.
    excluded: Mapping[Reason, int] = field(default_factory=dict)  # Each reason's code to its number of rows.
    # The share of the cases that `excluded` stands for, where rows have counts or weights and it is known.
    excluded_share: float | None = None
    # Each breakdown's segments that have rows, and none that can be used. The largest first.
    lost_segments: tuple[tuple[str, str], ...] = ()
    # The class that lost far more of its cases to missing predictions than the others, and the share.
    thinned_class: tuple[int, float] | None = None
    # Models that the settings name, as a column, the champion or a gate's, with no prediction in these rows.
    absent: tuple[str, ...] = ()
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Column to the values kept.
    # What identifies the input: each file's SHA-256, or a query's text and row count.
    # Worked out when called. Empty for a filtered selection, since they describe other rows too.
    provenance: Callable[[], list[Note]] = field(default=list, compare=False, repr=False)
    pending: Pending | None = None
    # The selected rows, those that are pending or left out included. See `ACTIVITY`.
    activity: pl.DataFrame = field(default_factory=ACTIVITY.to_frame, compare=False, repr=False)
    is_whole_source: bool = True  # No filter or window picked these rows.
    bands_to_keep: "Mapping[str, Banding]" = field(default_factory=dict, repr=False)  # By `memory_key`.

    def bands_in(self, by: str, segment: str) -> "list[tuple[str, dict[str, Span]]]":
        """Each part of a segment's name, with its column's bands by their labels. Most columns have none."""
        columns = self.breakdowns.get(by) or self.protected.get(by, ())
        if not columns and (own := next((c.banding for c in self.explored if c.name == by), None)):
            return [(segment, own.by_label)]
        parts = segment.split(CROSS) if len(columns) > 1 else [segment]
        if len(parts) != len(columns):  # A value holds the sign itself.
            return [(segment, {})]
        found = (self.bandings.get(column) for column in columns)
        return [(part, one.by_label if one else {}) for part, one in zip(parts, found, strict=True)]

    def can_have(self, by: str, segment: str) -> bool:
        """Whether a segment's name fits today's bands."""
        return all(part in bands for part, bands in self.bands_in(by, segment) if bands)

    def is_banded(self, by: str) -> bool:
        return any(column in self.bandings for column in self.breakdowns.get(by, ()))

    @property
    def groups_cases(self) -> bool:
        """There are clusters, and they are more than each case's repeats."""
        return self.cluster_name is not None and not self.clusters_are_cases

    @property
    def class_count(self) -> int:
        """Without `NO_CLASS` and `STAND_INS`, which come last."""
        return len(set(self.classes) - {NO_CLASS, *STAND_INS})

    @property
    def positive(self) -> str | None:
        return self.classes[1] if len(self.classes) == 2 else None


@frozen
class Predictions:
    """One frame for each model. No frame is empty, and only an explored column holds a null.

    | Column | Type | Present |
    |---|---|---|
    | `actual` | UInt8 | always |
    | `predicted` | UInt8 | `has_predicted` |
    | `stray` | UInt8 | `strays` |
    | `score`, or `score_0`... | Float32 as given, otherwise Float64 | `has_score` |
    | `count`, `weight` | Float64, above 0 | when set |
    | `cost_0`... | Float64 | when a cost names a column |
    | `by_0`... | Enum, categories in display order | for each segment column |
    | `explored_0`... | Int16, and null for a missing value | for each of `explored` |
    | `cluster` | UInt32, from 0 with gaps | `cluster_name` |
    | `cluster_fold` | UInt8, below `FOLDS` | the same, with costs |
    | `time` | Date, in the report's zone | when set |
    """

    description: Description
    rows: Mapping[str, pl.DataFrame]
    # Where rows are pending: all that are in this `part`, whatever their day and whatever they lack.
    history: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    # Where columns are explored, or segments followed over time: those behind `Description.activity`.
    watched: Mapping[str, pl.DataFrame] = field(default_factory=dict)
