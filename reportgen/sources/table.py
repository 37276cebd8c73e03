"""The cleaned rows of one report, from which the usable ones are selected."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from functools import reduce
from itertools import cycle
from operator import or_

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources import left_out
from reportgen.sources.activity import prediction_columns, summarise
from reportgen.sources.banding.columns import memory_key
from reportgen.sources.cleaning.checks import check_no_stray_days, scope
from reportgen.sources.cleaning.mappings import Mappings, categories, model_columns
from reportgen.sources.cleaning.profile import Profile
from reportgen.sources.columns.roles import ModelRoles, Roles
from reportgen.sources.pending import find_pending, may_be_pending
from reportgen.sources.predictions import (
    CASE,
    CLUSTER,
    NAMED_STRAYS,
    ROWS,
    SIZES,
    SPLIT,
    Days,
    Description,
    Model,
    Pending,
    Predictions,
    Reason,
    Structure,
)

Frames = dict[str, pl.DataFrame]

# A row that lacks several of these is counted under the first.
_NEEDED: dict[Reason, str] = {
    "missing outcome": "actual",
    "missing score": "score",
    "missing prediction": "predicted",
}


class NoRowsError(InputError):
    """A selection holds nothing to report on."""


@frozen
class InputTable:
    """Every row that a report covers, those with missing values included."""

    description: Description  # Its counts and pairing are settled by `select`.
    frames: Mapping[str, pl.DataFrame]  # Side by side, they share all but their predictions.
    ends: Mapping[str, Mapping[str, Sequence[float]]]  # For each model, the range of each of its scores.
    stacked: bool
    known_models: tuple[str, ...]  # Those that the settings may name.
    outcomes_joined: bool
    expected: tuple[str, ...]  # Models whose absence is news. Other stacked ones may simply be retired.

    @classmethod
    def of(
        cls, profiles: Sequence[Profile], roles: Roles, mappings: Mappings, settings: Settings
    ) -> "InputTable":
        """From a profile of each model's rows, which have the columns of `Predictions`."""
        names, source = mappings.stacked or [model.name for model in roles.models], profiles[0].source
        held = model_columns(roles, mappings.classes) * (len(mappings.stacked) or 1)
        ends = [
            {s: p.range(s) for s in own if s.startswith("score")}
            for p, own in zip(profiles, held, strict=True)
        ]
        strays = [mappings.classes.strays.get(f"predicted_{m}", {}) for m in range(len(roles.models))]
        naive = settings.naive_class
        description = Description(
            **{one.name: getattr(roles, one.name) for one in fields(Structure)},
            models=tuple(map(_describe, names, cycle(roles.models), cycle(strays), profiles, held, ends)),
            classes=mappings.classes.names,
            naive_class=None if naive is None else mappings.classes.require(naive, "--naive-class"),
            actual_name=roles.actual.name,
            source_name=source.name,
            cluster_name=roles.cluster.name if roles.cluster else None,
            bands_to_keep={memory_key(roles, r): b for r, b in roles.bandings.items() if not b.is_makeshift},
            filters=source.filters,
            provenance=list if source.filters else source.provenance,
        )
        known = tuple(dict.fromkeys([*names, *roles.named_models]))
        return cls(
            description,
            {name: profile.groups for name, profile in zip(names, profiles, strict=True)},
            dict(zip(names, ends, strict=True)),
            stacked=roles.model is not None,
            known_models=known,
            outcomes_joined=settings.joins_outcomes,
            expected=tuple(name for name in known if not roles.model or name in settings.expected_models),
        )

    def last_day(self) -> date | None:
        days = [frame["time"].max() for frame in self.frames.values() if "time" in frame.columns]
        return max((day for day in days if isinstance(day, date)), default=None)

    def without_outcomes(self) -> "InputTable":
        """Every outcome that is missing reads as class 0, for figures that need only the decisions."""

        def filled(frame: pl.DataFrame) -> pl.DataFrame:
            rows = frame.drop_nulls([name for name in (*SIZES, CLUSTER, "time") if name in frame.columns])
            return rows.with_columns(pl.col("actual").fill_null(0))

        return replace(self, frames={name: filled(frame) for name, frame in self.frames.items()})

    def select(
        self, window: Days | None = None, settings: Settings | None = None, part: str | None = None
    ) -> Predictions:
        """The usable rows within an inclusive window.

        `settings` say which rows are pending. Without them none is. `part` is that of the split, by
        default the last.
        """
        part = part or next(reversed(self.description.parts), None)
        may_wait = settings and may_be_pending(self.frames.values(), settings)
        history = self._matching(part, None) if may_wait else {}
        pending = find_pending(history.values(), settings, window) if settings and history else None
        days = (window[0], pending.last_day) if pending and window else window
        watched = frames = history if history and not days else self._matching(part, days)
        excluded: Counter[Reason] = Counter()
        if pending:
            frames = self._ripe(watched, pending, excluded)
        rows_read = self.count(frames) + excluded.total()
        present, frames = frames, self._without_idle_models(frames, excluded)
        paired = not self.stacked or len(frames) == 1 or _same_cases(list(frames.values()))
        groups = [frames] if paired else [{name: frame} for name, frame in frames.items()]
        kept = [self._usable(group, excluded) for group in groups]
        usable = {name: frame for group, _ in kept for name, frame in group.items() if len(frame)}
        if not usable:
            reasons = ", ".join(f"{n:,} with {why}" for why, n in excluded.items() if why != "pending")
            is_early = window and not pending and excluded.keys() & {"missing outcome", "no outcome yet"}
            cure = ' If outcomes take time to arrive, say how long: --outcome-delay "60 days".'
            raise NoRowsError(
                f"{self.description.source_name} has no usable rows{scope(self.description.filters, window)} "
                f"({reasons or 'every count or weight is zero'}). Check the columns given."
                + (cure if is_early else "")
            )
        is_lossy = bool(excluded.keys() - {"pending"})
        lacks_predictions = excluded.keys() & {"missing score", "missing prediction"}
        description = replace(
            self.description,
            models=tuple(model for model in self.description.models if model.name in usable),
            paired=paired or len(usable) == 1,
            clusters=_clusters_in(usable),
            rows_read=rows_read,
            rows_used=rows_read - excluded.total(),
            model_rows={name: rows for group, rows in kept for name in group if name in usable},
            excluded=dict(excluded),
            excluded_share=left_out.share_lost(present, usable) if is_lossy else None,
            lost_segments=left_out.lost_segments(self.description, present, usable) if is_lossy else (),
            thinned_class=left_out.thinned_class(present, usable) if lacks_predictions else None,
            absent=tuple(name for name in self.expected if name not in usable),
            part=part,
            is_whole_source=not (window or self.description.filters),
            pending=pending,
            activity=pl.concat(
                summarise(name, f, self.ends[name].get("score", ()), not (part or window))
                for name, f in watched.items()
            ),
        )
        if settings and settings.time and not settings.window:
            check_no_stray_days(description.activity["day"], description.source_name)
        whole = sum(map(len, usable.values())) == sum(map(len, self.frames.values()))
        rows = usable if whole else _own_segments(usable)
        is_followed = description.breakdowns and "time" in next(iter(usable.values())).columns
        watched = watched if description.explored or is_followed else {}
        return Predictions(description, rows, history if pending else {}, watched)

    def count(self, frames: Frames | None = None) -> int:
        """The input's rows behind these frames, or behind all."""
        return (sum if self.stacked else max)(map(_rows_in, (frames or self.frames).values()))

    def _matching(self, part: str | None, window: Days | None) -> Frames:
        tests = [pl.col(SPLIT) == part] if part else []
        if window:
            tests.append(pl.col("time").is_between(*window))
        frames = {name: frame.filter(tests) if tests else frame for name, frame in self.frames.items()}
        if not any(map(len, frames.values())):
            raise NoRowsError(
                f"{self.description.source_name} has no{' held-out' * bool(part)} rows"
                f"{scope(self.description.filters, window)}. Check the window against the data."
            )
        return {name: frame for name, frame in frames.items() if len(frame)}

    def _ripe(self, watched: Frames, pending: Pending, excluded: Counter[Reason]) -> Frames:
        ripe = {
            name: frame.filter(pl.col("time").le(pending.ripe[1]) | pl.col("time").is_null())
            for name, frame in watched.items()
        }
        if not any(map(len, ripe.values())):
            days = f"from {pending.ripe[0]} to" if pending.ripe[0] > date.min else "up to"
            raise NoRowsError(
                f"{self.description.source_name} has no rows {days} {pending.ripe[1]}, and outcomes from "
                f"{pending.first_day} on are pending. Check --outcome-delay and --as-of against the data."
            )
        is_pending = pl.col("time") >= pending.first_day
        sizes = pl.selectors.by_name("time", ROWS, require_all=False)
        if rows := self.count({m: frame.select(sizes).filter(is_pending) for m, frame in watched.items()}):
            excluded["pending"] = rows
        return {name: frame for name, frame in ripe.items() if len(frame)}

    def _without_idle_models(self, frames: Frames, excluded: Counter[Reason]) -> Frames:
        """Set aside a model that predicted none of these rows, which would leave the others no rows."""
        idle = {
            name: frame
            for name, frame in frames.items()
            if any(frame[column].null_count() == len(frame) for column in prediction_columns(frame))
        }
        if len(idle) == len(frames):
            return frames
        for name, frame in idle.items() if self.stacked else ():
            self._usable({name: frame}, excluded)
        return {name: frame for name, frame in frames.items() if name not in idle}

    def _usable(self, group: Frames, excluded: Counter[Reason]) -> tuple[Frames, int]:
        """Leave out, for all these models, each row that one of them lacks. They hold the same cases.

        The number is of the input's rows that each model then has.
        """
        first, models = next(iter(group.values())), len(group) if self.stacked else 1
        dropped: list[pl.Series] = []
        counted = 0
        for reason, kind in _NEEDED.items():
            needed = (frame[c] for frame in group.values() for c in frame.columns if c.startswith(kind))
            if gaps := [values.is_null() for values in needed if values.has_nulls()]:
                dropped = [reduce(or_, dropped + gaps)]
                total = int((dropped[0] * first[ROWS] if ROWS in first.columns else dropped[0]).sum())
                if total > counted:
                    is_pending = reason == "missing outcome" and self.outcomes_joined
                    excluded["no outcome yet" if is_pending else reason] += (total - counted) * models
                counted = total
        dropped += [first[size] == 0 for size in SIZES if size in first.columns]
        group = {name: frame.drop(CASE, strict=False) for name, frame in group.items()}
        if dropped and (mask := reduce(or_, dropped)).any():
            group = {name: frame.filter(~mask) for name, frame in group.items()}
        return group, _rows_in(first) - counted


def _describe(
    name: str,
    roles: ModelRoles,
    strays: Mapping[str, str],
    profile: Profile,
    columns: Collection[str],
    ends: Mapping[str, list[float]],
) -> Model:
    # A row that is left out says nothing of the model: it may be a row of totals.
    counted = [profile.low(size) > 0 for size in SIZES if profile.ends(size)[0] in profile.groups.columns]
    odd = [score for score, found in ends.items() if not all(0 <= end <= 1 for end in found)]
    used = (end for score in odd for end in profile.range(score, pl.col("actual").is_not_null(), *counted))
    is_probability = bool(ends) and not roles.is_margin and all(0 <= end <= 1 for end in used)
    answers = tuple(strays.values())[:NAMED_STRAYS]
    return Model(name, bool(ends), "predicted" in columns, is_probability, roles.is_margin, answers)


def _rows_in(frame: pl.DataFrame) -> int:
    return int(frame[ROWS].sum()) if ROWS in frame.columns else len(frame)


def _clusters_in(frames: Frames) -> int:
    """An engine's totals have none, so it counts them itself."""
    found = [frame[CLUSTER].to_numpy() for frame in frames.values() if CLUSTER in frame.columns]
    is_used = np.zeros(max((int(numbers.max()) + 1 for numbers in found), default=0), dtype=bool)
    for numbers in found:
        is_used[numbers] = True
    return int(is_used.sum())


def _same_cases(frames: Sequence[pl.DataFrame]) -> bool:
    """The same ids, each standing for as much under every model, as a paired test assumes."""
    if CASE not in frames[0].columns:
        return False
    shared = [name for name in frames[0].columns if name.startswith((CASE, "count", "weight", "cost_"))]
    return all(
        len(frame) == len(frames[0]) and all((frame[name] == frames[0][name]).all() for name in shared)
        for frame in frames[1:]
    )


def _own_segments(frames: Frames) -> Frames:
    """Forget the segments that these rows lack, so that no name from other rows reaches a report."""
    first = next(iter(frames.values()))
    for name in (name for name in first.columns if name.startswith("by_")):
        present = {segment for frame in frames.values() for segment in frame[name].unique()}
        known = categories(first[name])
        if len(present) < len(known):
            own = pl.Enum([segment for segment in known if segment in present])
            lookup = pl.Series(name, known).cast(own, strict=False)
            frames = {m: f.with_columns(lookup.gather(f[name].to_physical())) for m, f in frames.items()}
    return frames
