"""One model's periods: every check of their data, and then the story that the sound ones tell."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np
import polars as pl

from reportgen.evaluation.clusters.levels import DayEffects
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.breakdown import Breakdown, reduce
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.time import inversion, score_gaps, volume
from reportgen.evaluation.time.daily import Days
from reportgen.evaluation.time.episodes import Episode, Ledger, codes_in
from reportgen.evaluation.time.levels import level_changes
from reportgen.evaluation.time.mix import Mixes
from reportgen.evaluation.time.periods import period_starts
from reportgen.evaluation.time.rescaling import OF_THE_WHOLE, rescaled
from reportgen.evaluation.time.ripeness import unripe
from reportgen.evaluation.time.segments import stuck
from reportgen.evaluation.time.segments.days import SegmentDays
from reportgen.evaluation.time.segments.rescaled import Witnesses, in_segments, is_explained
from reportgen.evaluation.time.story import story
from reportgen.evaluation.time.timeline import Timeline, band_cuts, last_days
from reportgen.evaluation.time.weekends import rescaled_at_weekends
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.pending import FAR_FEWER
from reportgen.sources.periods import period_start
from reportgen.sources.predictions import Model, Pending

_Followed = Mapping[Grouping, Mapping[str, float]]  # Each column's `most_tied`.

_BACKWARDS = ("inverted_score", "inverted_segment")
_DATING = ("first_day", "last_day", "is_daily", "since")


class PeriodMonitor:
    def __init__(self, reducer: Reducer, model: Model, whole: ScoreTable | None, ledger: Ledger) -> None:
        self._reducer, self._plan, self._model, self._ledger = reducer, reducer.plan, model, ledger
        self._cuts = band_cuts(whole) if whole else None

    def see(self, found: Breakdown, table: ScoreTable | None) -> None:
        self._line, self._effects = Timeline.of(found, table, self._cuts), DayEffects.of(found)

    def follow(self, followed: _Followed) -> tuple[list[Episode], dict[str, list[Piece]]]:
        """The episodes, and the evidence for them in each period."""
        line, every = self._line, str(self._reducer.periods.every)
        activity, ledger = self._own_activity(), self._ledger
        periods = _by_period(activity, every, self._plan.description.pending)
        is_ripe = ~periods["pending"].gather(periods["period"].search_sorted(line.firsts)).to_numpy()
        mixes = Mixes(self._reducer, self._model, self._cuts, ledger)

        days = Days.of(activity)
        latest = days.where(days.firsts >= min(periods["period"].to_numpy()[-1], days.lasts[-1] - 6))
        columns = [SegmentDays.of(self._reducer, self._model, grouping, latest) for grouping in followed]

        faults = self._of_scores(days, columns, followed, line.where(is_ripe), mixes)
        faults += unripe(_without(line, faults), ledger)
        told = story(sound := _without(line, faults), ledger)
        if told.is_fall and (turned := list(mixes.turned_round(told, sound))):
            faults += turned
            told = story(sound := _without(line, faults), ledger)
        told = mixes.retold(told, sound) if told.is_fall else told
        pending = self._plan.description.pending
        due = periods.filter(pl.col("period") <= pending.ripe[1]) if pending else periods
        told = replace(told, untested=len(due) - (told.tested or 0))
        ripe = _without(line.where(is_ripe), faults)
        episodes = [_leaving_enough(found, line) for found in (*faults, told, *level_changes(ripe, ledger))]
        episodes += volume.drops(days, columns)
        in_part = [piece for column in columns for piece in column.evidence(self._model.name, every, faults)]
        whole = self._evidence(periods, every, line, ripe, faults)
        return episodes, {"activity": [whole], "segment_activity": in_part}

    def _own_activity(self) -> pl.DataFrame:
        """Stacked models come and go, but the champion is missing on a day when only others have rows."""
        everyone = self._plan.description.activity
        own = everyone.filter(model=self._model.name)
        if self._model.name != self._plan.settings.champion:
            return own
        others = everyone.join(own, on="day", how="anti")
        idle = others.group_by("day").agg(pl.max("rows", "known"), scored=0.0)
        return pl.concat([own, idle], how="diagonal").sort("day")

    def _of_scores(
        self,
        days: Days,
        columns: Sequence[SegmentDays],
        ties: _Followed,
        ripe: Timeline,
        mixes: Mixes,
    ) -> list[Episode]:
        line, ledger, effects = self._line, self._ledger, self._effects
        days = days.worth(effects.alike, effects.overlap)
        is_needed = ledger.models == 1 or self._model.name == self._plan.settings.champion
        gaps = list(score_gaps.missing(days, ledger))
        if not is_needed:  # Another model may have started late.
            gaps = [gap for gap in gaps if gap.first_day != days.firsts[0].item()]
        if line.metric != "auc":
            labels = self._labels(line).worth(effects.alike)
            unvaried = list(score_gaps.stuck(labels, "class", labels.lasts[-1], ledger))
            return [*gaps, *unvaried, *inversion.for_a_time(_without(line, unvaried), ledger)]
        if not len(days := days.scorable):
            return gaps
        broken = list(score_gaps.stuck(days, "score", days.lasts[-1], ledger))
        code = "hard_labels" if self._plan.wants_cut_off else "scores_rescaled"
        broken += score_gaps.hardened(days, code, ledger)
        for column in [self._sound(column, broken, effects.alike * effects.overlap) for column in columns]:
            broken += stuck.for_a_time(column, ties[column.grouping], ledger)
        backwards = list(inversion.for_a_time(_without(line, broken), ledger))
        days = days.worth(effects.scores / effects.alike, effects.overlap)
        columns = [self._sound(column, broken, effects.scores) for column in columns]
        for jump in self._jumps(days, columns, _without(ripe, broken), broken, mixes):
            # Scores that are turned round jump too, which dates the fault to the day.
            same = next((found for found in backwards if found.overlaps(jump)), None)
            if same and not jump.by:
                days_of = {name: getattr(jump, name) for name in _DATING}
                backwards[backwards.index(same)] = replace(same, **days_of)
            elif not same or jump.code == "inverted_segment":
                broken.append(jump)
        return [*gaps, *broken, *backwards]

    def _sound(self, column: SegmentDays, faults: Sequence[Episode], effect: float) -> SegmentDays:
        return column.each(
            lambda days: _sound_days(days.scorable, faults).worth(effect, self._effects.overlap)
        )

    def _jumps(
        self,
        days: Days,
        columns: Sequence[SegmentDays],
        line: Timeline,
        broken: Sequence[Episode],
        mixes: Mixes,
    ) -> list[Episode]:
        """Those of segments or of weekends, and those of the whole that neither they nor the mix explain."""
        ledger, final, days = self._ledger, days.lasts[-1], _sound_days(days, broken)
        witnesses = [Witnesses(self._reducer, self._model, self._cuts, line, column) for column in columns]
        in_part = in_segments(witnesses, ledger)
        if len(others := _sound_days(days, in_part)):
            in_part += rescaled_at_weekends(others, partial(self._by_day, line), ledger)
        days = _sound_days(days, [found for found in in_part if found.faulty_days])
        return in_part + [
            found.episode
            for found in rescaled(days, final, lambda: line, OF_THE_WHOLE, ledger)
            if not any(is_explained(found, column, in_part) for column in columns)
            and not mixes.move_the_scores(line, *found.periods)
        ]

    def _by_day(self, line: Timeline) -> Timeline:
        """The days of these periods. It takes a pass over the rows."""
        days = Timeline.of(*reduce(self._reducer, self._model, Grouping(every="day")), self._cuts)
        periods = period_starts(pl.Series(days.firsts), str(self._reducer.periods.every))
        return days.where(np.isin(periods, line.firsts))

    def _labels(self, line: Timeline) -> Days:
        every, firsts, said = str(self._reducer.periods.every), line.firsts, line.said
        if self._plan.description.pending:
            entries = self._reducer.history(self._model, line.first_day(0), lambda ns: ns.lit(0))
            firsts, places = np.unique(entries["period"].to_numpy(), return_inverse=True)
            said = np.zeros((len(firsts), said.shape[1]))
            np.add.at(said, (places, entries["predicted"].to_numpy()), entries["count"].to_numpy())
        return Days.of_labels(firsts, every, said)

    def _evidence(
        self, periods: pl.DataFrame, every: str, line: Timeline, sound: Timeline, faults: Sequence[Episode]
    ) -> Piece:
        firsts = periods["period"].to_numpy()
        codes = codes_in(faults, firsts, last_days(firsts, every))
        positives, foretold = np.full((2, len(firsts)), np.nan)
        if line.is_binary:
            places = firsts.searchsorted(line.firsts)
            positives[places] = line.support[:, 1]
            foretold[places] = line.foretold(sound.risks()[0]) if len(sound) else np.nan
        columns = {column.name: column.to_numpy() for column in periods.drop("period")}
        found = {"period": firsts.tolist(), "positives": positives, "foretold": foretold, "fault": codes}
        return {"model": self._model.name} | columns | found


def _by_period(activity: pl.DataFrame, every: str, pending: Pending | None) -> pl.DataFrame:
    rows, ripe, has_scores = pl.sum("rows"), pl.col("ripe_share"), pl.col("score_min").is_not_null()
    is_due = pl.col("time") <= (pending.ripe[1] if pending else date.max)
    known, due = pl.col("known").filter(is_due), pl.col("rows").filter(is_due)
    return (
        activity.rename({"day": "time"})
        .group_by(period=period_start(every), maintain_order=True)
        .agg(
            rows,
            scored_share=pl.sum("scored") / rows,
            known_share=pl.sum("known") / rows,
            mean_score=pl.sum("score_sum") / pl.col("scored").filter(has_scores).sum(),
            min_score=pl.min("score_min"),
            max_score=pl.max("score_max"),
            ripe_share=(known.sum() / due.sum()).fill_nan(None),
        )
        .with_columns(pending=ripe.is_null() | (ripe < (1 - FAR_FEWER) * ripe.quantile(0.75, "higher")))
        .drop("ripe_share")
    )


def _is_sound(firsts: Array, lasts: Array, faults: Sequence[Episode]) -> Array:
    """Which spans of days no fault touches. Missing scores spoil none of the rows that have one."""
    is_sound = np.ones(len(firsts), dtype=bool)
    for fault in faults:
        if fault.code != "scores_missing":
            # What is dated by its periods may have begun or ended within their neighbours.
            margin = timedelta(fault.code in _BACKWARDS and not fault.is_daily)
            first = np.datetime64(fault.first_day - margin if fault.first_day else date.min)
            last = np.datetime64(fault.last_day + margin if fault.last_day else date.max)
            is_sound &= (lasts < first) | (firsts > last)
    return is_sound


def _sound_days(days: Days, faults: Sequence[Episode]) -> Days:
    return days.where(_is_sound(days.firsts, days.lasts, faults))


def _without(line: Timeline, faults: Sequence[Episode]) -> Timeline:
    return line.where(_is_sound(line.firsts, line.lasts, faults))


def _leaving_enough(found: Episode, line: Timeline) -> Episode:
    """Move `since` back, if the rows from then on are too few to judge."""
    if found.since is None:
        return found
    if found.first_day and found.first_day > line.last_day(len(line)):
        return replace(found, since=None)  # It touched only pending rows.
    start = line.start_with_enough(len(line))
    return replace(found, since=min(found.since, line.first_day(start)) if start else None)
