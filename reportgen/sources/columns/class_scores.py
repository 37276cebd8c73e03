"""One model's score for each class: in several columns, or in one that holds a list."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.columns.inspection import Inspector
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import ModelRoles
from reportgen.sources.parsing import nested, numbers
from reportgen.sources.parsing.labels import conventional, key
from reportgen.sources.structure.vocabulary import words

ByClass = dict[str, Field]


def are_classes(names: Collection[str], labels: Collection[str]) -> bool:
    """Not so for two models' scores in `prob_old` and `prob_new`."""
    keys = set(map(key, names))
    return not labels or not keys.isdisjoint(labels) or conventional({*keys, *labels})


def matched(scores: ByClass, inspector: Inspector, labelled: Field | None, settings: Settings) -> ByClass:
    """The scores under the labels that their names spell, if every label has one."""
    texts = inspector.distinct(labelled.expr) if labelled else []
    spellings = {words(text).removeprefix("class "): text for text in texts if not key(text).startswith("-")}
    found = {spellings.get(words(name), name): column for name, column in scores.items()}
    renames = {key(old): key(new) for old, new in settings.relabel.items()}
    keys, labels = ({renames.get(k, k) for k in map(key, some)} for some in (found, texts))
    is_whole = labels <= keys or conventional(labels | keys)
    return found if texts and is_whole and len(found) == len(scores) else {}


def by_decisions(scores: ByClass, inspector: Inspector, predicted: Field | None) -> ByClass:
    """The scores under the predicted labels that they go with, if each has its own."""
    if not predicted:
        return {}
    texts = {key(text): text for text in inspector.distinct(predicted.expr)}
    values = {str(n): numbers.loosely(column.expr) for n, column in enumerate(scores.values())}
    means = inspector.select(label=inspector.keys(predicted), **values).drop_nulls().group_by("label").mean()
    if len(means) != len(scores):
        return {}
    highest = (texts[means["label"][means[n].arg_max() or 0]] for n in values)
    found = dict(zip(highest, scores.values(), strict=True))
    return found if len(found) == len(scores) else {}


def softmax(logits: Mapping[str, Field]) -> ByClass:
    """A logit means nothing alone: only how far it is above the others."""

    def number(column: Field) -> pl.Expr:
        text = numbers.bare(numbers.unprinted(column.expr.cast(pl.String))).str.replace(",", ".")
        return (text if column.is_text else column.expr).cast(pl.Float64)

    values = {label: number(column) for label, column in logits.items()}
    top = pl.max_horizontal(values.values())
    odds = {label: (value - top).exp() for label, value in values.items()}
    total = pl.sum_horizontal(odds.values(), ignore_nulls=False)
    return {label: Field(column.name, odds[label] / total, pl.Float64()) for label, column in logits.items()}


def holds_lists(column: Field, inspector: Inspector) -> bool:
    return column.dtype.is_nested() or nested.is_list(inspector.first_text(column))


def with_listed(
    model: ModelRoles, columns: list[Field], inspector: Inspector, actual: Field | None, settings: Settings
) -> ModelRoles | None:
    """The model with the scores that are in a column of lists, or in two parallel ones."""
    name = columns[-1].name
    lists = nested.class_lists(columns, inspector.first_text(columns[-1]))
    if not lists:
        return None
    classes, scores = lists
    shortest, longest = inspector.select(low=scores.list.len().min(), high=scores.list.len().max()).row(0)
    if not longest:
        return None
    if classes is None:
        listed = (scores.list.get(n, null_on_oob=True) for n in range(longest))
        by_place = {str(n): inspector.derived(name, score) for n, score in enumerate(listed)}
        if longest == 1:
            return replace(model, score=by_place["0"])
        by_class = _in_order(by_place, inspector, model.predicted, actual, settings)
        by_class = softmax(by_class) if "logit" in words(name) else by_class
        return replace(model, score=None, class_scores=by_class)
    labels = inspector.distinct(classes.explode(empty_as_null=False), whole=True)
    if shortest == longest < max(len(labels), 2):  # Only the likeliest are listed.
        best = scores.list.eval(numbers.loosely(pl.element())).list.arg_max()
        said, sure = (inspector.derived(name, values.list.get(best)) for values in (classes, scores))
        return replace(model, score=sure, predicted=said, confidence=True)
    by_class = {label: inspector.derived(name, nested.score_of(label, classes, scores)) for label in labels}
    return replace(model, score=None, class_scores=by_class)


def _in_order(
    scores: ByClass, inspector: Inspector, predicted: Field | None, actual: Field | None, settings: Settings
) -> ByClass:
    """Which class each place in a bare list stands for."""
    labelled = predicted or actual
    found = matched(scores, inspector, labelled, settings) or by_decisions(scores, inspector, predicted)
    if not found and len(settings.classes) == len(scores):
        return dict(zip(settings.classes, scores.values(), strict=True))
    labels = inspector.labels(labelled)
    if not found and not any(re.fullmatch(r"\d+", label) or conventional([label]) for label in labels or "0"):
        raise InputError(
            f"Column {scores['0'].name!r} lists {len(scores)} scores in each row, and nothing says which "
            "class each is for. List the classes in that order with --classes."
        )
    return found or scores


def bare_scores(inspector: Inspector, labelled: Field | None, settings: Settings) -> ByClass:
    """Columns named just as the classes are."""
    if settings.classes:
        keys = set(map(key, settings.classes))
    elif labelled:
        keys = inspector.labels(labelled)
    else:
        keys = {k for k in map(key, inspector.columns.names) if k.isdigit() or conventional([k])}
    others = [c for c in inspector.columns.all() if not c.dtype.is_nested() and c is not labelled]
    if labelled and not settings.classes and any(key(c.name) in keys for c in others):
        keys = inspector.labels(labelled, whole=True)  # Only now is it worth reading them all.
    found = {c.name: c for c in others if key(c.name) in keys}
    # pandas also names unnamed features 0, 1, 2. Scores, unlike those, add up to one.
    return found if len(found) > 1 and (settings.classes or inspector.add_up_to_one(found.values())) else {}
