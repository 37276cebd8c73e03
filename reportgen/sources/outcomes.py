"""Joins outcomes that arrive later, in another table."""

from dataclasses import replace

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.sources import ids
from reportgen.sources.names import Columns, Field, fold
from reportgen.sources.source import Source

_KEY = "reportgen:id"
_PADDING = r"^0+(\d+)$"


def with_outcomes(predictions: Source, outcomes: Source, settings: Settings) -> Source:
    """Each prediction once, with its outcome or null, and any other column that only the outcomes have."""
    assert settings.id and settings.actual
    ours, theirs = Columns(predictions.schema, predictions.name), Columns(outcomes.schema, outcomes.name)
    left, right = ours.get(settings.id, "--id"), theirs.get(settings.id, "--id")
    actual = theirs.get(settings.actual, "--actual")
    within = [ours.get(settings.model, "--model").expr.alias("model")] if settings.model else []
    left_ids, right_ids = _read_ids(predictions, left, within), _read_ids(outcomes, right, [])
    left_key, right_key = _keys(left_ids["id"], right_ids["id"])

    left_ids = left_ids.with_columns(key=left_key(pl.col("id")))
    right_ids = right_ids.with_columns(key=right_key(pl.col("id")))
    _check_present(left_ids["key"], predictions, left)
    _check_unique(left_ids, predictions, left)
    _check_unique(right_ids, outcomes, right)
    if left_ids.join(right_ids, on="key", how="semi").is_empty():
        raise InputError(
            f"No id in {predictions.name} (such as {listing(left_ids['id'].drop_nulls().head(2))}) is in "
            f"{outcomes.name} (such as {listing(right_ids['id'].drop_nulls().head(2))}). Check that --id is "
            "written the same way in both, and that some outcomes have arrived."
        )

    # An outcome column among the predictions is an older, emptier one.
    kept = [n for n, name in enumerate(ours.names) if fold(name) != fold(actual.name)]
    taken = {fold(ours.names[n]) for n in kept}
    added = [column.expr for column in theirs.all() if fold(column.name) not in taken]
    frame = predictions.frame.select(pl.nth(kept), left_key(left.expr).alias(_KEY)).join(
        outcomes.frame.select(*added, right_key(right.expr).alias(_KEY)),
        on=_KEY,
        how="left",
        maintain_order="left",
    )
    return replace(
        predictions,
        name=f"{predictions.name} with outcomes from {outcomes.name}",
        frame=frame.drop(_KEY),
        files=predictions.files + outcomes.files,
        provenance=lambda: predictions.provenance() + outcomes.provenance(),
        decimal_commas=predictions.decimal_commas or outcomes.decimal_commas,
    )


def _read_ids(source: Source, column: Field, within: list[pl.Expr]) -> pl.DataFrame:
    ids.check_type(column)
    found = source.collect(source.frame.select(column.expr.alias("id"), *within))
    ids.check_exact(found["id"], column.name)
    return found


def _keys(left: pl.Series, right: pl.Series) -> tuple[ids.Key, ids.Key]:
    """For each side, ids to keys of one type. Leading zeros count only if both sides have kept them."""
    if left.dtype.is_integer() and right.dtype.is_integer():
        common = left.dtype if left.dtype == right.dtype else pl.Int128
        return (lambda values: values.cast(common),) * 2
    padded = [side.dtype == pl.String and side.str.contains(r"^\s*0\d+\s*$").any() for side in (left, right)]

    def key(side: pl.Series, strip: bool) -> ids.Key:
        def make(values: pl.Expr) -> pl.Expr:
            text = ids.as_key(values, side.dtype).cast(pl.String)
            return text.str.replace(_PADDING, "${1}") if strip else text

        return make

    return key(left, padded[0] and not padded[1]), key(right, padded[1] and not padded[0])


def _check_present(keys: pl.Series, source: Source, column: Field) -> None:
    if keys.has_nulls() and (wrong := keys.is_null() & source.filled_rows()).any():
        raise InputError(
            f"{source.locate(wrong.arg_true()[0])}: column {column.name!r} has no value, so its outcome "
            "can't be found. Fill it in, or remove the row."
        )


def _check_unique(found: pl.DataFrame, source: Source, column: Field) -> None:
    keys = found.drop("id")
    known = keys.drop_nulls("key")
    if known.n_unique() < len(known):
        repeated = keys.select(~pl.struct(pl.all()).is_first_distinct() & pl.col("key").is_not_null())
        row = repeated.to_series().arg_true()[0]
        raise InputError(
            f"{source.locate(row)}: the id {str(found['id'][row])!r} in column {column.name!r} is a "
            "duplicate of an earlier one. Joining would count a case twice: keep one row for each id"
            + (" and model." if "model" in found.columns else ".")
        )
