"""Finds the true class where no setting names it: only if no other column could be it."""

import re
from collections.abc import Collection, Sequence
from itertools import filterfalse, islice, pairwise

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.columns import conventions
from reportgen.sources.columns.conventions import ABOUT, LABEL, LIKELY_TRUTH, TRUTH, prediction_name
from reportgen.sources.columns.inspection import ColumnSample, Inspector
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.columns.roles import ModelRoles, wanted_names
from reportgen.sources.parsing import nested, numbers
from reportgen.sources.parsing.labels import NOT_KNOWN, conventional, key, side
from reportgen.sources.structure.vocabulary import is_named, is_telling, words

_ENOUGH_ROWS = 10  # With fewer, a model may well be right about every one.
_MOST_LISTED = 12


def named_truth(inspector: Inspector) -> Field | None:
    """The likeliest by name alone. It only shows what the classes are called."""
    columns = inspector.columns.all()
    named = (c for names in (TRUTH, LIKELY_TRUTH, LABEL) for c in columns if is_named(c.name, names))
    return next((c for c in named if c.is_scalar and not _is_one_hot(c, columns)), None)


def follows(labels: Field, score: Field, inspector: Inspector) -> bool:
    """Whether cut-offs on the score give the labels."""
    ranges = inspector.ranges(labels, score)
    return len(ranges) > 1 and all(low[1] <= high[0] and low != high for low, high in pairwise(ranges))


def is_confidence_in(labels: Field, score: Field, inspector: Inspector) -> bool:
    """The winner among k classes never has less than 1/k."""
    ranges = inspector.ranges(labels, score)
    whole = 1 if all(high < 1.001 for _, high in ranges) else 100
    is_high = all(low >= whole / max(len(ranges), 2) and high < whole * 1.001 for low, high in ranges)
    return len(ranges) > 1 and is_high and not follows(labels, score, inspector)


def is_models_own(column: Field, model: ModelRoles, inspector: Inspector) -> bool:
    """Whether the model's predictions decide the column."""
    if model.score and not model.predicted and is_confidence_in(column, model.score, inspector):
        return True
    if len(inspector.sample) < _ENOUGH_ROWS:
        return False
    scores = list(model.class_scores.values())
    said = [model.predicted] if model.predicted else []
    if len(scores) > 2:
        top = pl.concat_list(numbers.loosely(score.expr) for score in scores).list.arg_max()
        said.append(Field("", top, pl.UInt32()))
    score = scores[0] if len(scores) == 2 else model.score
    is_said = any(inspector.are_one(column, labels) for labels in said)
    return is_said or bool(score and follows(column, score, inspector))


class TruthFinder:
    def __init__(self, inspector: Inspector, models: Sequence[ModelRoles], settings: Settings) -> None:
        self._inspector, self._models, self._settings = inspector, models, settings
        used = [name for model in models for name in model.names]
        self._stems = [name.stem for column in used if (name := prediction_name(column))]
        taken = set(map(fold, [*used, *wanted_names(settings)]))
        self._others = [c for c in inspector.columns.all() if fold(c.name) not in taken]
        self._samples = [
            s
            for s in inspector.samples
            if fold(s.name) not in taken and (s.named(TRUTH) or not (s.named(ABOUT) or is_telling(s.name)))
        ]
        self._classes = {key(label) for label in settings.classes}
        for model in models:
            self._classes |= set(map(key, model.class_scores)) or inspector.labels(model.predicted)

    def find(self, by_tool: bool, guess: bool) -> Field:
        """A tool writes the truth as it does its own labels. With `guess`, a person checks the result."""
        if hot := self._one_hot():
            return hot
        named = [s for s in self._samples if s.named(TRUTH, LIKELY_TRUTH, LABEL) or self._is_echoed(s)]
        named = [s for s in named if s.named(TRUTH) or not prediction_name(s.name)]
        own = [s for s in named if not s.named(TRUTH) and self._is_own(s)]
        named = [s for s in named if s not in own]
        found = [s for s in named if self._holds_classes(s, exactly=False) or self._is_coded_apart(s)]
        found = found or [s for s in named if s.named(TRUTH) or not s.has_fractions]
        # The name that models give their own answers is no evidence against another column.
        if not found or (all(s.named(LABEL) for s in found) and not by_tool):
            found += self._unnamed([s for s in self._samples if s not in [*named, *own]], by_tool, guess)
        found = self._without_copies(found)
        if len(found) == 1 and (guess or by_tool or found[0] in named or self._is_no_input(found[0], own)):
            return self._checked(found[0])
        empty = [c for c in self._others if is_named(c.name, TRUTH, LABEL)]
        if len(empty) == 1 and not (found or own):
            return empty[0]  # Its first rows are empty, or hold lists.
        raise self._question(found, own)

    def _is_own(self, sample: ColumnSample) -> bool:
        signs = (is_models_own(sample.field, model, self._inspector) for model in self._models)
        return _is_labels(sample) and any(signs)

    def _is_echoed(self, sample: ColumnSample) -> bool:
        """`churn`, beside `predicted_churn`."""
        is_echo = words(sample.name).removeprefix("target ") in map(words, filter(None, self._stems))
        return is_echo and (not self._classes or self._holds_classes(sample, exactly=False))

    def _holds_classes(self, sample: ColumnSample, exactly: bool) -> bool:
        labels = sample.labels
        if not conventional(labels):
            labels = {k for k in labels if k in self._classes or not re.fullmatch(NOT_KNOWN, k)}
        if not _is_labels(sample) or not labels:
            return False
        if not self._classes:
            given = set(map(key, [self._settings.positive or "", *self._stems]))
            return len(labels) <= 2 and (conventional(labels) or not labels.isdisjoint(given))
        if labels <= self._classes or (not sample.is_number and len(labels & self._classes) > 1):
            return True
        return not exactly and conventional(labels | self._classes)

    def _is_coded_apart(self, sample: ColumnSample) -> bool:
        """A column that is plainly named as the truth stays in question, whatever its labels are."""
        is_alike = len(sample.labels) == max(len(self._classes), 2)
        return _is_labels(sample) and (sample.named(TRUTH) or is_alike)

    def _unnamed(self, samples: Sequence[ColumnSample], by_tool: bool, guess: bool) -> list[ColumnSample]:
        free = [s for s in samples if len(s.labels) > 1 and not prediction_name(s.name)]
        found = [s for s in free if self._holds_classes(s, exactly=by_tool)]
        if not found and guess and not self._classes and len(samples) == len(self._samples):
            binary = (s for s in free if len(s.labels) == 2 and _is_labels(s))
            found = [s for s in binary if not s.named(conventions.MODEL)]
        return list(islice(filterfalse(self._is_own, found), _MOST_LISTED))

    def _without_copies(self, found: Sequence[ColumnSample]) -> list[ColumnSample]:
        """Of `true_label` and `true_index`, the one that is coded as the predictions are."""

        def fit(s: ColumnSample) -> tuple[bool, ...]:
            return s.labels.isdisjoint(self._classes), not s.named(TRUTH), *s.obscurity

        ranked = sorted(found, key=fit)
        is_long = len(self._inspector.sample) >= _ENOUGH_ROWS
        if is_long and all(self._inspector.are_one(ranked[0].field, s.field) for s in ranked[1:]):
            return ranked[:1]
        return list(found)

    def _is_no_input(self, sample: ColumnSample, own: Sequence[ColumnSample]) -> bool:
        """Among a model's inputs, one may be a yes or no although the outcomes aren't there at all."""
        measures = (s for s in self._samples if s.is_number and not s.named(conventions.ID, conventions.TIME))
        is_in_words = not sample.is_number and not conventional(sample.labels)
        return is_in_words or all(s is sample or s in own for s in measures)

    def _checked(self, sample: ColumnSample) -> Field:
        if sample.has_fractions and not self._settings.classes:
            raise InputError(
                f"Column {sample.name!r} of {self._inspector.source.name} holds measurements "
                f"({listing(sample.texts[:3])}), and reportgen reports on classes. Name the true class with "
                "--actual or, if these are classes, list them in --classes."
            )
        return sample.field

    def _one_hot(self) -> Field | None:
        """A yes or no for each class, as in `true_cat` and `true_dog`."""
        groups: dict[str, dict[str, Field]] = {}
        for sample in self._samples:
            if (match := re.fullmatch(conventions.ONE_HOT, sample.name)) and conventional(sample.labels):
                groups.setdefault(fold(match[1]), {})[match["c"]] = sample.field
        found = [g for g in groups.values() if len(g) > 1 and self._classes <= set(map(key, g))]
        if len(found) != 1 or not self._classes or any(s.named(TRUTH) for s in self._samples):
            return None
        source, name = self._inspector.source, ", ".join(column.name for column in found[0].values())
        marks = {label: self._is_yes(column) for label, column in found[0].items()}
        if source.collect(source.frame.select((pl.sum_horizontal(marks.values()) > 1).any())).item():
            raise InputError(
                f"Some rows of {source.name} have several true classes (in {name}), and a report takes one "
                "for each case. Report on one class at a time, with its own --actual and --score."
            )
        marked = pl.coalesce(pl.when(mark).then(pl.lit(label)) for label, mark in marks.items())
        return Field(name, marked, pl.String())

    def _is_yes(self, column: Field) -> pl.Expr:
        texts = [text for text in self._inspector.distinct(column.expr, whole=True) if side(key(text))]
        return column.expr.cast(pl.String).is_in(texts)

    def _question(self, found: Collection[ColumnSample], own: Sequence[ColumnSample]) -> InputError:
        self._inspector.check_header()
        most = max(2, len(self._inspector.sample) // 2)
        few = (s for s in self._samples if _is_labels(s) and len(s.labels) <= most and s not in own)
        names = [s.name for s in found or few]
        said = [m.predicted.name for m in self._models if m.predicted and is_named(m.predicted.name, LABEL)]
        doubts = (
            f" Column {name!r} goes with the predictions, so it seems to be the model's own."
            for name in [*said, *(s.name for s in own)]
        )
        return InputError(
            f"Which column of {self._inspector.source.name} holds the true class? Name it with --actual. "
            + (f"It could be {listing(names, _MOST_LISTED)}." if names else "No column looks like it.")
            + "".join(doubts)
            + " If the outcomes are in another table, give it to --outcomes."
        )


def _is_labels(sample: ColumnSample) -> bool:
    are_few = not sample.has_fractions and len(sample.labels) <= limits.CLASSES
    return are_few and not any(map(nested.is_list, sample.labels))


def _is_one_hot(column: Field, columns: Sequence[Field]) -> bool:
    match = re.fullmatch(conventions.ONE_HOT, column.name)
    is_named_so = match and not is_named(column.name, TRUTH, LABEL)
    return bool(match and is_named_so and sum(other.name.startswith(match[1]) for other in columns) > 1)
