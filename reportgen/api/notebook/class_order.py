"""Which class each column of a probability array is for."""

from collections.abc import Sequence

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.sources.parsing.labels import MISSING, conventional, key, partner

_CURE = "Pass the estimator itself, or a frame whose columns are named after the classes."


def column_classes(
    scores: Sequence[pl.Series], actual: pl.Series | None, settings: Settings, what: str
) -> list[str]:
    """The columns' own names, or else `classes`, or else the labels in sorted order, as `classes_` is."""
    if all(names := [column.name for column in scores]):
        if len(set(names)) < len(names):
            raise InputError(f"{what} has two columns of one name ({listing(names)}). {_CURE}")
        return names
    listed, no_class = settings.classes, MISSING | set(map(key, settings.unlabelled))
    found = [label for label in _sorted_labels(actual) if key(label) not in no_class]
    if not listed and len(scores) == 2 and len(found) == 1 and conventional([key(found[0])]):
        return sorted([found[0], partner(found[0])])
    classes = list(listed) or found
    if not len(classes) == len(set(classes)) == len(scores):
        raise InputError(
            f"{what} has {len(scores):,} columns, but the classes are {listing(classes) or 'unknown'}. "
            f"List each column's class with --classes. {_CURE}"
        )
    # `classes` also sets the order of display, so it may not have been meant for the columns.
    if actual is not None and len(found) == len(scores) and list(map(key, classes)) != list(map(key, found)):
        listed_fit, sorted_fit = (_fit(scores, actual, found, order) for order in (classes, found))
        if sorted_fit > listed_fit:
            raise InputError(
                f"The columns of {what} seem to be for {listing(found)}, and not in the order of --classes. "
                + _CURE
            )
    return classes


def _sorted_labels(actual: pl.Series | None) -> list[str]:
    if actual is None:
        return []
    values = actual.drop_nulls().unique()
    values = values if values.dtype.is_numeric() else values.cast(pl.String)
    return values.sort().cast(pl.String).to_list()


def _fit(
    scores: Sequence[pl.Series], actual: pl.Series, labels: Sequence[str], order: Sequence[str]
) -> float:
    """How far each class's score is above its mean among that class's cases, summed over the classes."""
    texts, columns = actual.cast(pl.String), dict(zip(map(key, order), scores, strict=True))
    own = ((columns[key(label)], texts == label) for label in labels if key(label) in columns)
    gaps = (pl.select(pl.lit(s).filter(rows).mean() - pl.lit(s).mean()).item() for s, rows in own)
    return float(sum(gap or 0 for gap in gaps))
