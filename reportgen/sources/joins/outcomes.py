"""Joins outcomes that arrive later, in another table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import narwhals as nw
import polars as pl

from reportgen.errors import InputError, listing
from reportgen.settings import Settings
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.joins import ids, matching
from reportgen.sources.joins.backend import Backend, Frame, Relation, named, placed
from reportgen.sources.joins.days import with_day
from reportgen.sources.source import ROW, PartialSourceError, Source, is_filled

_SAMPLE = 1_000


def with_outcomes(
    backend: Backend, predictions: Relation, outcomes: Relation, settings: Settings
) -> Relation:
    """Each prediction once, with its outcome or null, and any other column that only the outcomes have."""
    assert settings.id and settings.actual_column
    outcomes = _as_events(outcomes, settings) if settings.lists_events else outcomes
    ours, theirs = sources = predictions.source, outcomes.source
    columns = [source.columns.get(settings.id, "--id") for source in sources]
    kept, added = _joined_columns(ours, theirs, settings.actual_column)
    within = [predictions.name_of(ours.columns.get(settings.model, "--model"))] if settings.model else []
    left, right = (
        ids.readable(
            backend, backend.keep(one.frame, one.source).with_columns(id=nw.col(one.name_of(column))), column
        )
        for one, column in zip((predictions, outcomes), columns, strict=True)
    )
    keys = ids.common_keys(backend, [left, right], columns, ours.is_partial)
    left, right = backend.keep(left.with_columns(key=keys[0])), backend.keep(right.with_columns(key=keys[1]))
    join = partial(_join, backend, sources, kept, added, within, settings.lists_events)

    is_own_key = columns[0].dtype.is_integer() and columns[0].dtype == columns[1].dtype
    own_key = predictions.name_of(columns[0]) if is_own_key else None
    frame, (lacking, *repeated, matched) = join(left, right, own_key)
    if lacking["rows"]:
        _check_present(backend, left, ours, columns[0])
    is_unique = not (repeated[0]["rows"] or (repeated[1]["rows"] and not settings.lists_events))
    has_times = bool(settings.time and theirs.columns.find(settings.time))
    is_dated = has_times and not is_unique
    if is_dated:
        left, right = _with_times_in_keys(backend, [predictions, outcomes], [left, right], settings)
        frame, (_, *repeated, matched) = join(left, right)
    elif settings.time and repeated[0]["rows"] and settings.cluster != settings.id:
        _check_one_time_each(backend, predictions, left, within, theirs, settings)
    # Whether the predictions' ids may recur is settled with the repeats and clusters.
    if repeated[1]["rows"] and not settings.lists_events:
        again = backend.find(right.select("id", "key"), nw.col("key") == repeated[1]["key"])
        raise _duplicate(again, theirs, columns[1], is_dated)
    if is_dated and not matched["rows"]:
        raise InputError(
            f"Ids recur, so outcomes are joined on {settings.id!r} and {settings.time!r} together, and no "
            f"pair in {ours.name} is in {theirs.name}. There too, the time must be when the case was scored."
        )
    if not matched["rows"]:
        sides = left.select("id", "key"), right.select("id", "key")
        examples = [listing(backend.collect(rows.drop_nulls("key").head(2))["id"]) for rows in sides]
        if not examples[1]:
            raise InputError(f"{theirs.name} lists no ids. Check that it is the right input, and complete.")
        raise InputError(
            f"No id in {ours.name} (such as {examples[0]}) is in {theirs.name} (such as {examples[1]}). "
            "Check that --id is written the same way in both, and that some outcomes have arrived."
        )
    if has_times and ours.is_partial:
        _check_same_times(backend, [predictions, outcomes], [left, right], settings)

    entries = [list(source.schema.items()) for source in sources]
    schema = dict([*(entries[0][at] for at in kept), *(entries[1][at] for at in added)])
    return Relation(replace(_joined_source(ours, theirs, frame, schema), has_unique_ids=is_unique), frame)


def _with_times_in_keys(
    backend: Backend, relations: Sequence[Relation], sides: Sequence[Frame], settings: Settings
) -> list[Frame]:
    """The day, however each side writes it; or the time as it is written, if an id recurs within a day."""
    assert settings.time
    dated, is_within_day = [], False
    for relation, rows in zip(relations, sides, strict=True):
        column = relation.source.columns.get(settings.time, "--time")
        rows = with_day(backend, relation, rows, column, settings)
        dated.append(rows.with_columns(written=_written_time(relation, settings)))
        if column.dtype != pl.Date and not is_within_day:
            times = backend.keep(dated[-1].select("key", "time", "written"))
            days, instants = (backend.count_distinct(times, ["key", name]) for name in ("time", "written"))
            is_within_day = instants > days
    when = nw.col("written" if is_within_day else "time").cast(nw.String)
    key = nw.concat_str(nw.col("key").cast(nw.String), when, separator=" ")
    return [rows.with_columns(key=key) for rows in dated]


def _written_time(relation: Relation, settings: Settings) -> nw.Expr:
    assert settings.time
    column = relation.source.columns.get(settings.time, "--time")
    written = nw.col(relation.name_of(column))
    if isinstance(column.dtype, pl.Datetime) and relation.frame.implementation.is_polars():
        written = written.dt.timestamp("us")
    return written.cast(nw.String)


def _check_same_times(
    backend: Backend, relations: Sequence[Relation], sides: Sequence[Frame], settings: Settings
) -> None:
    """An id that recurs among the rows left out would put the times in the keys, and part such a pair."""
    ours, theirs = (
        rows.select("key", _written_time(relation, settings).fill_null(name).alias(name))
        for relation, rows, name in zip(relations, sides, ("ours", "theirs"), strict=True)
    )
    if len(backend.collect(ours.join(theirs, on="key").filter(nw.col("ours") != nw.col("theirs")).head(1))):
        raise PartialSourceError


def _check_one_time_each(
    backend: Backend,
    predictions: Relation,
    rows: Frame,
    within: list[str],
    theirs: Source,
    settings: Settings,
) -> None:
    assert settings.time
    time = predictions.name_of(predictions.source.columns.get(settings.time, "--time"))
    rows = backend.keep(rows.select("key", time, *within))
    if backend.count_distinct(rows, ["key", time, *within]) > backend.count_distinct(rows, ["key", *within]):
        raise InputError(
            f"Ids in column {settings.id!r} recur at different times, and {theirs.name} has no column "
            f"{settings.time!r} to say which time an outcome is for. Add it there. If one outcome holds for "
            f"all of an id's rows, add --cluster {settings.id}."
        )


def _as_events(listed: Relation, settings: Settings) -> Relation:
    """The listed ids as positives, with their times in case the predictions' ids recur."""
    assert settings.id and settings.actual_column
    source = listed.source
    found = source.columns.get(settings.id, "--id"), settings.time and source.columns.find(settings.time)
    kept = [column for column in found if column]
    frame = listed.frame.select(**{placed(n): nw.col(listed.name_of(c)) for n, c in enumerate(kept)}).unique()
    frame = frame.with_columns(**{placed(len(kept)): nw.lit(1, nw.Int32)})
    schema = {column.name: column.dtype for column in kept} | {settings.actual_column: pl.Int32()}
    return Relation(replace(source.unordered(), frame=pl.LazyFrame(schema=schema)), frame)


def _joined_columns(ours: Source, theirs: Source, actual: str) -> tuple[list[int], list[int]]:
    """The positions of the columns to take from the predictions, and from the outcomes."""
    # An outcome column among the predictions is an older, emptier one.
    outcome = fold(theirs.columns.get(actual, "--actual").name)
    kept = {at: fold(name) for at, name in enumerate(ours.schema) if fold(name) != outcome}
    return list(kept), [at for at, name in enumerate(theirs.schema) if fold(name) not in kept.values()]


def _joined_source(ours: Source, theirs: Source, frame: Frame, schema: dict[str, pl.DataType]) -> Source:
    return replace(
        ours,
        name=f"{ours.name} with outcomes from {theirs.name}",
        general_name=" with outcomes from ".join(one.general_name or one.name for one in (ours, theirs)),
        frame=named(frame, schema),
        files=ours.files + theirs.files,
        provenance=lambda: ours.provenance() + theirs.provenance(),
        decimal_commas=ours.decimal_commas or theirs.decimal_commas,
    )


def _join(
    backend: Backend,
    sources: Sequence[Source],
    kept: Sequence[int],
    added: Sequence[int],
    within: Sequence[str],
    are_events: bool,
    left: Frame,
    right: Frame,
    own_key: str | None = None,
) -> tuple[Frame, list[dict[str, object]]]:
    """The joined rows, which are of use only if the keys allow, and `_compared` for the keys.

    An engine that works a bucket of keys at a time so deals the rows out just once. `own_key` is a
    column that equals the key, and so needn't travel beside it.
    """
    found, names = [], [placed(at) for at in kept]

    def work(*sides: Frame) -> Frame:
        local = Backend() if sides[0].implementation.is_polars() else backend
        ours, theirs = map(local.keep, sides, sources)
        found.append(local.collect(_compared(ours.select("key", *within), theirs.select("key"))))
        if found[-1]["rows"][2]:
            # One case may have several events. Any other repeat would only multiply the rows.
            theirs = theirs.group_by("key").agg(nw.all().min()) if are_events else theirs.head(0)
        ours = ours.select(
            "key", **{placed(n): "key" if name == own_key else name for n, name in enumerate(names)}
        )
        return local.left_join(ours, theirs, "key").drop("key")

    left = left.select("key", *dict.fromkeys([*(name for name in names if name != own_key), *within]))
    right = right.select("key", **{placed(n): placed(at) for n, at in enumerate(added, len(kept))})
    frame = backend.by_key("key", work, left, right)
    counts = pl.concat(found).group_by("part").agg(pl.col("key").min(), pl.col("rows").sum())
    return frame, counts.sort("part").to_dicts()


def _compared(ours: Frame, theirs: Frame) -> Frame:
    """How many there are, and the least key, of: missing keys, each side's repeated ones, and a match."""
    doubtful = known = [rows.drop_nulls("key") for rows in (ours, theirs)]
    match = known[0].join(known[1], on="key", how="semi").head(1)
    if ours.implementation.is_polars():  # The usual answers can be had without a hash table of every key.
        doubtful = [r.head(0) if matching.all_differ(r.to_native().collect()) else r for r in known]
        early = known[0].join(known[1].head(_SAMPLE), on="key", how="semi").head(1).collect()
        match = early.lazy() if len(early) else match
    counted = (rows.group_by(list(rows.collect_schema())).agg(n=nw.len()) for rows in doubtful)
    parts = [ours.filter(nw.col("key").is_null()), *(rows.filter(nw.col("n") > 1) for rows in counted), match]
    return nw.concat(
        part.select(nw.col("key").min(), rows=nw.len()).with_columns(part=nw.lit(n))
        for n, part in enumerate(parts)
    ).sort("part")


def _check_present(backend: Backend, rows: Frame, source: Source, column: Field) -> None:
    lacks_id = nw.col("key").is_null()
    if source.spaced:
        native = rows.to_native()
        filled = is_filled(native.collect_schema())
        if backend.holds_rows:  # The columns that weren't read count too.
            filled = pl.lit(source.collect(source.frame.select(is_filled(source.schema))).to_series())
        rows = nw.from_native(native.with_columns(filled=filled))
        lacks_id &= nw.col("filled")
    if len(found := backend.find(rows.select(lacks_id=lacks_id), nw.col("lacks_id"))):
        raise InputError(
            f"{source.locate(found[ROW][0])}: column {column.name!r} has no value, so its outcome can't be "
            "found. Fill it in, or remove the row."
        )


def _duplicate(rows: pl.DataFrame, source: Source, column: Field, is_dated: bool) -> InputError:
    """`rows` are the outcomes that have one key."""
    return InputError(
        f"{source.locate(rows[ROW][1])}: the id {str(rows['id'][1])!r} in column {column.name!r} is a "
        "duplicate of an earlier one. Joining would count a case twice: keep one row for each "
        + ("id and time." if is_dated else "id, or give both tables a --time column if ids recur over time.")
    )
