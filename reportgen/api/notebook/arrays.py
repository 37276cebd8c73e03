"""Tells values from columns' names, and lines the values up as rows of one table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.sources.formats.frames import from_pandas_series
from reportgen.sources.formats.records import column

_BY_POSITION = "Pass it with .to_numpy() if its rows are in the same order, or else reorder it with .loc."


def is_array(value: Any) -> bool:
    return getattr(value, "ndim", 1) > 0 and (hasattr(value, "__array__") or isinstance(value, range))


def is_estimator(value: Any) -> bool:
    return any(hasattr(value, method) for method in ("predict", "predict_proba", "decision_function"))


def is_pandas(value: Any) -> bool:
    return hasattr(value, "iloc")


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def is_values(value: Any) -> bool:
    return is_array(value) or is_list(value)


def plain(value: Any) -> Any:
    """Python's own values for NumPy's, as in `positive=model.classes_[0]`."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if is_list(value):
        return [plain(item) for item in value]
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def as_columns(values: Any, what: str) -> list[pl.Series]:
    """One Series, or one for each column of a table. Those with no name of their own are named ''."""
    if isinstance(values, pl.Series) and values.dtype in (pl.List, pl.Array):
        values = values.to_list()
    if isinstance(values, pl.Series):
        return [values]
    if isinstance(values, pl.DataFrame):
        is_unnamed = values.columns == [f"column_{at}" for at in range(values.width)]
        return [one.alias("") if is_unnamed else one for one in values]
    if is_pandas(values) and values.ndim == 1:
        return [from_pandas_series("", values).alias(values.name if isinstance(values.name, str) else "")]
    if is_pandas(values):
        names = [""] * values.shape[1] if _counts_rows(values.columns) else map(str, values.columns)
        return [from_pandas_series("", values.iloc[:, at]).alias(name) for at, name in enumerate(names)]
    array = np.array(values, object) if is_list(values) else np.asanyarray(values)
    if array.ndim not in (1, 2):
        raise InputError(f"{what} has the shape {array.shape}, where each row needs one value.")
    columns = [array] if array.ndim == 1 else np.asarray(array).T
    return [_from_numpy(one) for one in columns]


def _from_numpy(values: Any) -> pl.Series:
    if values.dtype == object or np.ma.isMaskedArray(values):
        return column("", [item.item() if isinstance(item, np.generic) else item for item in values.tolist()])
    is_time = values.dtype.kind in "Mm"  # Polars takes few of NumPy's units.
    return pl.Series(values.astype(f"{values.dtype.kind}8[us]") if is_time else values)


def _counts_rows(index: Any) -> bool:
    """0, 1, 2..., which pandas gives to anything that has no labels."""
    return index.dtype.kind == "i" and np.array_equal(index, np.arange(len(index)))


class Alignment:
    """The rows that all the values must match: by label where pandas has labels, or else by position."""

    def __init__(self, given: Sequence[tuple[str, Any]], has_source: bool) -> None:
        """`given` has each array under what a message calls it. The source comes first, if there is one."""
        lengths = [(what, v.shape[0] if getattr(v, "shape", ()) else len(v)) for what, v in given]
        first, count = lengths[0]
        for what, length in lengths:
            if length != count:
                raise InputError(
                    f"{what} has {length:,} rows, but {first} has {count:,}. Give the same cases in each."
                )
        indexed = [(what, values.index) for what, values in given if is_pandas(values)]
        labelled = [(what, index) for what, index in indexed if not _counts_rows(index)]
        self._index: Any
        self._name, self._index = labelled[0] if labelled else ("", None)
        # Values with no labels lie in the source's order. With no source, theirs could be any Series'.
        self._may_reorder = len(labelled) == len(given) or (has_source and self._name == first)

    def in_order(self, values: Any, what: str) -> Any:
        ours = self._index
        if ours is None or not is_pandas(values) or values.index.equals(ours):
            return values
        theirs = values.index
        same_labels = ours.is_unique and theirs.is_unique and ours.isin(theirs).all()
        if _counts_rows(theirs) and not same_labels:
            return values
        if not same_labels:
            raise InputError(
                f"The indexes of {what} and {self._name} differ, so they may not be the same cases. "
                + _BY_POSITION
            )
        if _counts_rows(theirs) or not self._may_reorder:
            raise InputError(
                f"{what} has the index of {self._name} in another order, so rows could be matched by label "
                f"or by position. {_BY_POSITION}"
            )
        return values.iloc[theirs.get_indexer(ours)]
