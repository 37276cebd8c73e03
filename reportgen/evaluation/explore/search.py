"""The search for one model's blind spots.

A blind spot bends the curve of what the scores claim, and shows in every group that overlaps it. So each one
that is named is set aside, the curve is fitted again, and the next must still stand out among the other rows.
"""

from collections.abc import Collection, Iterator
from itertools import chain, islice

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.evaluation.comparisons.departures import Scores
from reportgen.evaluation.explore import mending
from reportgen.evaluation.explore.claimed_rows import ClaimedRows
from reportgen.evaluation.explore.clustering import Verdict, in_clusters
from reportgen.evaluation.explore.scan import Places, every_choice, scan
from reportgen.evaluation.explore.suspects import KEYS, Suspect, Suspects
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.sources.predictions import Model
from reportgen.statistics import ALPHA, two_sided, wilson, z_for

MOST = 5  # For each model.
# Of suspects that are tried against the clusters, in one pass and in one round.
_BATCH, _MOST_BATCHES = 24, 8
_TRIES_A_PAIR = 2
_NAMES = ("column", "value", "other_column", "other_value")
# The rows of `blind_spots`, the largest first, and the row of `tests` that says the search was made.
Outcome = tuple[list[Piece], Piece]


def search(reducer: Reducer, model: Model, searches: int) -> Outcome | None:
    """So many `searches` share the chance of a false alarm. None without usable scores."""
    plan = reducer.plan
    # One class's logit or margin says nothing of its chance without the others'.
    if not model.has_score or not (plan.binary or model.is_probability):
        return None
    rows, each = reducer.row_totals(model), Scores.of_each_class(reducer, model)
    classes = [ClaimedRows(rows, plan, one.positive, one.column, one.claims) for one in each if one.claims]
    return _Search(reducer, model, classes, searches).outcome() if classes else None


class _Search:
    def __init__(self, reducer: Reducer, model: Model, classes: list[ClaimedRows], searches: int) -> None:
        self._plan, self._model, self._columns = reducer.plan, model, reducer.plan.description.explored
        self._classes = {one.class_: one for one in classes}
        choices = every_choice(self._columns)
        self._first = self._suspects(self._classes, dict.fromkeys(self._classes, choices))
        self._tests = max(self._first.tests, 1) * searches
        self._least_z = z_for(ALPHA / self._tests / 2)

    def _suspects(self, classes: dict[int, ClaimedRows], wanted: dict[int, list[Places]]) -> Suspects:
        size = self._plan.description.rows_used
        groups = (
            (class_, *found)
            for class_, choices in wanted.items()
            for found in scan(classes[class_].rows, size, self._columns, choices, classes[class_].terms)
        )
        return Suspects.among(self._columns, groups)

    def outcome(self) -> Outcome:
        spots = [self._described(*found) for found in islice(self._causes(), MOST)]
        spots.sort(key=lambda spot: -(spot["worth"] or 0))
        test = {"model": self._model.name, "test": "blind_spots", "method": "blind_spots"}
        return spots, {**test, "value": self._first.tests, "clear": bool(spots)}

    def _causes(self) -> Iterator[tuple[Suspect, Verdict]]:
        """Each with its sums over all the rows, and the verdict on those that were left."""
        classes, suspects = self._classes, self._first
        if suspects.table.is_empty():
            return
        first = standing = suspects.that_matter(self._least_z)
        while found := self._clearest(classes, suspects, standing):
            spot, verdict = found
            yield (
                suspects.of(first.filter(**{key: spot.row[key] for key in KEYS}).row(0, named=True)),
                verdict,
            )
            others = ~spot.holds(self._columns)
            wanted = _choices(standing)
            classes = {class_: classes[class_].among(others) for class_ in wanted}
            if (suspects := self._suspects(classes, wanted)).table.is_empty():
                return
            standing = suspects.that_matter(self._least_z).join(first, KEYS, "semi", maintain_order="left")

    def _clearest(
        self, classes: dict[int, ClaimedRows], suspects: Suspects, standing: pl.DataFrame
    ) -> tuple[Suspect, Verdict] | None:
        candidates: Iterator[Suspect] = (
            self._at_fault(classes[one.row["class"]], one, suspects.opposite(one, standing))
            for one in suspects.simplest(standing, self._least_z)
        )
        if not self._plan.is_clustered:
            return next(((one, Verdict(one.row["z"], 1.0)) for one in candidates), None)
        candidates = _varied(candidates)
        for _ in range(_MOST_BATCHES):
            if not (batch := list(islice(candidates, _BATCH))):
                break
            for one, verdict in zip(batch, in_clusters(classes, self._columns, batch), strict=True):
                if verdict.z > self._least_z:
                    return one, verdict
        return None

    def _at_fault(self, rows: ClaimedRows, one: Suspect, opposite: Suspect | None) -> Suspect:
        """Each of two sides departs from the curve that both bend. Probabilities can say which is right."""
        if not (opposite and self._model.is_probability):
            return one

        def error(side: Suspect) -> float:
            said = {"said": rows.weight() * nw.col(rows.score).cast(nw.Float64)}
            total = float(rows.within(side.holds(self._columns)).plain.by([], said)["said"])
            return float(abs(side.row["observed"] - total) / side.row["n"])

        return opposite if 2 * error(one) < error(opposite) else one

    def _described(self, spot: Suspect, verdict: Verdict) -> Piece:
        row, residuals, plan = spot.row, spot.residuals, self._plan
        names = [(self._columns[at].name, self._columns[at].label(*run)) for at, *run in spot.conditions]
        own = self._classes[row["class"]].within(spot.holds(self._columns))
        binned = own.binned().used
        upper = mending.upper_half(own.claims, binned)
        effect = float(residuals.variance(0)[0]) / row["spread0"] * verdict.clustering
        return {
            "model": self._model.name,
            "class": None if plan.binary else plan.description.classes[row["class"]],
            "segment": " and ".join(f"{column}: {value}" for column, value in names),
            **dict(zip(_NAMES, chain(*names), strict=False)),
            **{key: row[key] for key in ("kind", "n", "expected", "observed")},
            "effect": row["effect"] * (1 if spot.kind == "more_positives" else -1),
            "effective_n": row["n"] / effect,
            **upper,
            **_intervals(row["observed"], upper["observed_upper"], row["n"], effect),
            "worth": mending.worth(own, binned),
            **tested("blind_spots", two_sided(verdict.z), self._tests),
        }


def _intervals(observed: float, upper: float, cases: float, effect: float) -> dict[str, float]:
    """Of the share of positives in a group and in each of its halves, under a design effect."""
    sizes = cases * np.array([1, 0.5, 0.5])
    ends = wilson((np.array([observed, upper, observed - upper]) / sizes).clip(0, 1), sizes / effect)
    return {
        end + part: value
        for end, values in zip(("low", "high"), ends, strict=True)
        for part, value in zip(("", "_upper", "_lower"), values.tolist(), strict=True)
    }


def _choices(standing: pl.DataFrame) -> dict[int, list[Places]]:
    """For each class, the columns that describe these suspects, together and alone."""
    wanted: dict[int, set[Places]] = {}
    for class_, a, b in standing.select("class", "a", "b").unique().sort("class").rows():
        wanted.setdefault(class_, set()).update([(a,)] if b < 0 else [(a, b), (a,), (b,)])
    return {class_: sorted(choices) for class_, choices in wanted.items()}


def _varied(candidates: Iterator[Suspect]) -> Iterator[Suspect]:
    """Runs of bands describe much the same rows many times over, which would use up the tries."""
    tried: list[Collection[object]] = []
    for one in candidates:
        if tried.count(key := [one.row[name] for name in ("class", "kind", "a", "b")]) < _TRIES_A_PAIR:
            tried.append(key)
            yield one
