"""The arguments of a metric's expression, checked and brought to one type."""

import polars as pl

Column = str | pl.Expr


def column(argument: Column) -> pl.Expr:
    """A name is taken literally: `pl.col` would read `^a$` as a pattern and `*` as every column."""
    if isinstance(argument, pl.Expr):
        return argument
    if not isinstance(argument, str):
        raise TypeError(f"Give a column's name or a Polars expression, not {type(argument).__name__}.")
    is_pattern = argument == "*" or (argument.startswith("^") and argument.endswith("$"))
    return pl.col(f"^{pl.escape_regex(argument)}$" if is_pattern else argument)


def _as_flags(values: pl.Series) -> pl.Series:
    if values.dtype.is_numeric():
        values = values.fill_nan(None) if values.dtype.is_float() else values
        flags = values == 1
        if (flags | (values == 0)).all() or (values.abs() == 1).all():
            return flags
    raise ValueError(
        f"{values.name!r} must be true/false, 1/0 or 1/-1. Compare it with the positive class or a cut-off, "
        f'as in pl.col("churned") == "Yes" or pl.col("score") >= 0.5.'
    )


def as_scores(values: pl.Series) -> pl.Series:
    """Scores as floats, keeping Float32."""
    if not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
        raise ValueError(f"The scores in {values.name!r} are {values.dtype}. Cast them to numbers.")
    return values if values.dtype == pl.Float32 else values.cast(pl.Float64)


def _as_weights(values: pl.Series) -> pl.Series:
    values = values.cast(pl.Float64).fill_nan(None)
    if len(bad := values.filter((values < 0) | values.is_infinite())):
        raise ValueError(
            f"{values.name!r} holds {bad[0]}. Counts and weights must be finite and not negative."
        )
    return values


def flags(argument: Column) -> pl.Expr:
    """Whether each case is positive. A plain cast would take -1, 2 and 0.3 all for true."""

    def convert(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        is_ready = dtype == pl.Boolean
        return values if is_ready else values.map_batches(_as_flags, pl.Boolean, is_elementwise=True)

    return column(argument).pipe_with_dtype(convert)


def weights(count: Column | None, weight: Column | None) -> pl.Expr | None:
    """What each row counts for; None if that is 1."""
    given = [
        column(argument).map_batches(_as_weights, pl.Float64, is_elementwise=True)
        for argument in (count, weight)
        if argument is not None
    ]
    return given[0] * given[1] if len(given) == 2 else next(iter(given), None)
