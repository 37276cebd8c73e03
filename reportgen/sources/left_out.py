"""What the rows that can't be used stood for: a share of the cases, whole segments, or much of one class."""

from collections import Counter
from collections.abc import Mapping
from functools import reduce
from operator import mul

import polars as pl

from reportgen.sources import limits
from reportgen.sources.cleaning.mappings import categories
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.sources.predictions import ROWS, SIZES, WORTH, Description

Frames = Mapping[str, pl.DataFrame]

_FEWEST_LOST = 20  # Rows of a segment that is worth naming for having lost them all.
_LOPSIDED = 2  # One class loses so many times the share that the others do.


def _cases(frame: pl.DataFrame) -> pl.Expr:
    if not (sizes := [pl.col(size) for size in SIZES if size in frame.columns]):
        return pl.sum(ROWS) if ROWS in frame.columns else pl.len()
    return pl.sum(WORTH) if WORTH in frame.columns else reduce(mul, sizes).sum()


def share_lost(before: Frames, after: Frames) -> float | None:
    first = next(iter(after.values()))
    if not any(size in first.columns for size in SIZES):
        return None
    whole, kept = (
        sum(frames[name].select(_cases(first)).item() for name in after) for frames in (before, after)
    )
    return float(1 - kept / whole)


def thinned_class(before: Frames, after: Frames) -> tuple[int, float] | None:
    """The class that lost a far larger share of its cases than the others did, and that share."""
    whole, kept = Counter[int](), Counter[int]()
    for name, frame in after.items():
        for counts, rows in ((whole, before[name]), (kept, frame)):
            counts.update(dict(rows.group_by("actual").agg(cases=_cases(frame)).drop_nulls().rows()))
    lost = whole - kept
    if not lost or len(+whole) < 2:
        return None
    share, class_ = max((cases / whole[class_], class_) for class_, cases in lost.items())
    of_others = (lost.total() - lost[class_]) / (whole.total() - whole[class_])
    return (class_, share) if share > _LOPSIDED * of_others else None


def lost_segments(description: Description, before: Frames, after: Frames) -> tuple[tuple[str, str], ...]:
    frame, found = before[next(iter(after))], []
    rows = pl.sum(ROWS) if ROWS in frame.columns else pl.len()
    for by, (column, *crossed) in description.breakdowns.items():
        if (
            crossed
            or column not in frame.columns
            or len(categories(frame[column])) > limits.FOLLOWED_SEGMENTS
        ):
            continue
        kept = {segment for own in after.values() for segment in own[column].unique()} | {MISSING_SEGMENT}
        if not kept.issuperset(frame[column].unique()):
            sizes = frame.group_by(column).agg(rows).rows()
            found += [(-size, by, name) for name, size in sizes if size >= _FEWEST_LOST and name not in kept]
    return tuple((by, name) for _, by, name in sorted(found))
