"""Do the intervals cover, are alarms rare, and does the advice pay, on data whose truth is known?

    python -m benchmarks.simulation [--effort 0.1]

Many samples go through one evaluation as its segments, since a segment's figures are those of its rows alone.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product
from statistics import NormalDist

import numpy as np
import polars as pl

import reportgen
from benchmarks import clustered, explored, situations
from benchmarks.timing import line

NORMAL = NormalDist()
ROWS_AT_ONCE = 2_000_000
WEIGHT_SIGMA = 0.8  # Lognormal weights with this sigma make a case worth 0.53 of an unweighted one.


@dataclass(frozen=True)
class Outcome:
    check: str
    case: str
    share: float
    trials: int
    target: tuple[float, float]

    def holds(self, standard_errors: float = 0) -> bool:
        """Whether the share is on target, give or take that much of the simulation's own noise."""
        slack = standard_errors * (0.05 * 0.95 / self.trials) ** 0.5
        return self.target[0] - slack <= self.share <= self.target[1] + slack


def separation(auc):
    """The distance between two unit normals that have this AUC."""
    return 2**0.5 * NORMAL.inv_cdf(auc)


def scored(rng, actual, auc):
    return rng.normal(size=len(actual)) + separation(auc) * actual


def _coverage(rng, trials, size, base_rate, auc, recall, weighted):
    """How often each interval holds the truth, or None where the formula isn't claimed to apply."""
    threshold = separation(auc) - NORMAL.inv_cdf(recall)
    false_alarms = 1 - NORMAL.cdf(threshold)
    flagged = base_rate * recall + (1 - base_rate) * false_alarms
    accuracy = base_rate * recall + (1 - base_rate) * (1 - false_alarms)
    chance = base_rate * flagged + (1 - base_rate) * (1 - flagged)
    rates = {
        "recall": recall,
        "specificity": 1 - false_alarms,
        "precision": base_rate * recall / flagged,
        "npv": (1 - base_rate) * (1 - false_alarms) / (1 - flagged),
        "accuracy": accuracy,
        "f1": 2 * base_rate * recall / (base_rate + flagged),
        "balanced_accuracy": (recall + 1 - false_alarms) / 2,
    }
    truths = {"auc": auc} | {key: rate for key, rate in rates.items() if 0.1 <= rate <= 0.9}
    if size * min(flagged, 1 - flagged) >= 10:
        truths["kappa"] = (accuracy - chance) / (1 - chance)
    rows = round(size / base_rate * (np.exp(WEIGHT_SIGMA**2) if weighted else 1))
    parts = []
    for batch in np.array_split(np.arange(trials), max(trials * rows // ROWS_AT_ONCE, trials // 2_000, 1)):
        actual = rng.random(len(batch) * rows) < base_rate
        frame = pl.DataFrame({"y": actual, "s": scored(rng, actual, auc), "trial": batch.repeat(rows)})
        frame = frame.with_columns(w=rng.lognormal(0, WEIGHT_SIGMA, len(frame)))
        settings = {"threshold": threshold, "by": "trial", "weight": "w" if weighted else None}
        parts.append(reportgen.evaluate(frame, actual="y", score="s", **settings).figures.drop_nulls("by"))
    figures = pl.concat(parts)
    return {
        key: ((figures[f"{key}_low"] <= truth) & (truth <= figures[f"{key}_high"])).mean()
        for key, truth in truths.items()
    }


def coverage(rng, trials) -> Iterator[Outcome]:
    for weighted, sizes in ((False, (100, 400)), (True, (200,))):
        for size, base_rate, (auc, recall) in product(
            sizes, (0.5, 0.15), ((0.6, 0.15), (0.78, 0.6), (0.9, 0.88))
        ):
            case = f"{size} positives, base rate {base_rate}, AUC {auc}, recall {recall}"
            for key, share in _coverage(rng, trials, size, base_rate, auc, recall, weighted).items():
                kind = key if key in ("auc", "kappa") else "rates"
                check = f"Interval covers: {kind}{', weighted' if weighted else ''}"
                yield Outcome(check, f"{key}, {case}", share, trials, (0.92, 0.97))


def _sound(rng, rows=24_000):
    """Thirty segments of unequal size and base rate over twelve weeks, all with an AUC of 0.78."""
    sizes, base_rates = rng.lognormal(0, 1, 30), rng.uniform(0.04, 0.4, 30)
    segment = rng.choice(30, rows, p=sizes / sizes.sum())
    actual = rng.random(rows) < base_rates[segment]
    score = scored(rng, actual, 0.78) + np.log(base_rates / (1 - base_rates))[segment]
    return pl.DataFrame({"y": actual, "s": score, "segment": segment, "week": rng.integers(0, 12, rows)})


def _alarms(frame):
    dated = frame.with_columns(day=pl.lit(date(2026, 1, 5)) + pl.duration(weeks="week"))
    result = reportgen.evaluate(dated, actual="y", score="s", by="segment", time="day", every="week")
    return result.findings.filter(
        pl.col("code").is_in(["weak_segment", "period_drop", "decline", "recovered"])
    )


def _with_fall(rng, **place):
    actual = rng.random(2_000) < 0.15
    columns = {"segment": rng.integers(0, 30, 2_000), "week": rng.integers(0, 12, 2_000)} | place
    return pl.DataFrame({"y": actual, "s": scored(rng, actual, 0.6) + np.log(0.15 / 0.85)} | columns)


def alarms(rng, trials) -> Iterator[Outcome]:
    raised = [len(_alarms(_sound(rng))) > 0 for _ in range(trials)]
    yield Outcome("False alarm on sound data", "30 segments, 12 periods", np.mean(raised), trials, (0, 0.05))
    segments, periods = [], []
    for _ in range(trials := trials // 4):
        found = _alarms(pl.concat([_sound(rng), _with_fall(rng, segment=30)], how="vertical_relaxed"))
        segments.append("30" in found["segment"])
        week = int(rng.integers(1, 12))
        parts = [_sound(rng).filter(pl.col("week") != week), _with_fall(rng, week=week)]
        found = _alarms(pl.concat(parts, how="vertical_relaxed"))
        periods.append(str(date(2026, 1, 5) + timedelta(weeks=week)) in found["period"].cast(pl.String))
    yield Outcome("Fall from 0.78 to 0.60 found", "segment", np.mean(segments), trials, (0.95, 1))
    yield Outcome("Fall from 0.78 to 0.60 found", "period", np.mean(periods), trials, (0.95, 1))


def _is_told_apart(rng):
    actual = rng.random(2_000) < 0.15
    shared = scored(rng, actual, 0.82) - 1.5
    scores = {name: 1 / (1 + np.exp(-shared - 0.6 * rng.normal(size=2_000))) for name in ("a", "b")}
    result = reportgen.evaluate(
        pl.DataFrame({"y": actual} | scores), actual="y", score=["a", "b"], cost="fp=1,fn=6"
    )
    return (result.comparisons["p_adjusted"] < 0.05).any()


def equal_models(rng, trials) -> Iterator[Outcome]:
    share = np.mean([_is_told_apart(rng) for _ in range(trials)])
    yield Outcome("Equal models told apart", "on AUC, errors or cost", share, trials, (0, 0.05))


def noise(rng, trials) -> Iterator[Outcome]:
    """The hardest case is where flagging nobody and everybody cost the same: 15% positives at 17 to 3."""
    costs = ["name=even,fp=3,fn=17", "name=5:1,fp=1,fn=5", "name=18:1,fp=1,fn=18"]
    for rows in (500, 5_000):
        frames = (pl.DataFrame({"y": rng.random(rows) < 0.15, "s": rng.random(rows)}) for _ in range(trials))
        found = pl.concat(
            reportgen.evaluate(frame, actual="y", score="s", cost=costs).savings for frame in frames
        )
        for scenario, share in (
            found.group_by("scenario", maintain_order=True).agg(pl.mean("beats_baseline")).rows()
        ):
            yield Outcome("Saving promised on noise", f"{rows} rows, {scenario}", share, trials, (0, 0.05))


def advice(rng, trials) -> Iterator[Outcome]:
    scored = [situations.score(rng.spawn(1)[0], number) for number in range(trials)]

    def outcome(check, values, target=(0, 1), case="", summary=np.mean):
        return Outcome(check, case or "all", summary(values), len(values), target)

    # Today's decision is no yardstick where it breaks a limit or overruns the list.
    fair = [one for one in scored if one.is_today_allowed]
    yield outcome("Advice dearer than today", [one.is_dearer for one in fair], (0, 0.05))
    yield outcome(
        "The same, where it is a change", [one.is_dearer for one in fair if one.is_change], (0, 0.05)
    )
    regrets = [one.regret for one in scored if one.positives >= 500 and one.best < np.inf]
    yield outcome("Cost above the best possible: median", regrets, (0, 0.02), summary=np.median)
    yield outcome(
        "The same, ninth decile", regrets, (0, np.inf), summary=lambda values: np.quantile(values, 0.9)
    )
    yield outcome(
        "Any alarm in a sound situation", [not one.is_right for one in scored if not one.fault], (0, 0.05)
    )
    for fault in situations.FAULTS:
        found = [one.is_right for one in scored if one.fault == fault]
        yield outcome("Planted fault gets its action", found, (0.95, 1), fault)


def cluster_coverage(rng, trials) -> Iterator[Outcome]:
    for design in clustered.DESIGNS:
        for key, share in clustered.coverage(rng, design, trials).items():
            check = f"In {'repeats' if design.is_repeated else 'clusters'}, interval covers"
            kind = key if key in ("auc", "kappa") else "rates"
            yield Outcome(f"{check}: {kind}", f"{key}, {design.name}", share, trials, (0.91, 0.97))


def cluster_claims(rng, trials) -> Iterator[Outcome]:
    for design in clustered.DESIGNS:
        for claim, share in clustered.false_claims(rng, design, trials).items():
            yield Outcome(
                f"In clusters or repeats, false claim of {claim}", design.name, share, trials, (0, 0.07)
            )
    for design in (clustered.DESIGNS[1], clustered.Design("2,000 staying four months", 2_000, 4, stay=4)):
        share = clustered.falls_found(rng, design, trials // 4)
        yield Outcome("In clusters, fall from 0.78 to 0.60 found", design.name, share, trials // 4, (0.95, 1))


def blind_spots(rng, trials) -> Iterator[Outcome]:
    for name, design in explored.SOUND.items():
        named = [len(design.evaluate(rng).blind_spots) > 0 for _ in range(trials)]
        yield Outcome("Blind spot named in a sound model", name, np.mean(named), trials, (0, 0.05))
    for name, design in explored.FLAWED.items():
        spots = [design.evaluate(rng).blind_spots["segment"].to_list() for _ in range(trials // 2)]
        for check, holds, target in (
            ("Planted blind spot named first", lambda named: named[:1] == [explored.PLANTED], (0.95, 1)),
            ("A second named beside it", lambda named: len(named) > 1, (0, 0.05)),
        ):
            yield Outcome(check, name, np.mean(list(map(holds, spots))), trials // 2, target)


def column_changes(rng, trials) -> Iterator[Outcome]:
    for name, design in explored.OVER_TIME.items():
        named = [set(design.evaluate(rng).column_changes["column"]) for _ in range(trials)]
        share = np.mean([bool(columns - {design.event}) for columns in named])
        yield Outcome("Unchanged column said to have moved", name, share, trials, (0, 0.05))
        if design.event == "x0":
            yield Outcome(
                "Moved column named", name, np.mean(["x0" in one for one in named]), trials, (0.95, 1)
            )


TRIALS = {coverage: 4_000, alarms: 1_000, equal_models: 4_000, noise: 2_000, advice: 960}
TRIALS |= {cluster_coverage: 2_000, cluster_claims: 200, blind_spots: 100, column_changes: 100}


def simulate(part, effort):
    return list(part(np.random.default_rng(2027), round(TRIALS[part] * effort)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=1, help="the share of the trials to run")
    parser.add_argument("--only", choices=[part.__name__ for part in TRIALS])
    options = parser.parse_args()
    print("| Check | Cases | Trials each | Lowest | Highest | Off target |\n|---|---|---|---|---|---|")
    for part in (part for part in TRIALS if options.only in (None, part.__name__)):
        outcomes = simulate(part, options.effort)
        for check in dict.fromkeys(outcome.check for outcome in outcomes):
            group = [outcome for outcome in outcomes if outcome.check == check]
            shares = [outcome.share for outcome in group]
            missed = "; ".join(f"{o.case}: {o.share:.1%}" for o in group if not o.holds()) or "none"
            line(
                check, len(group), f"{group[0].trials:,}", f"{min(shares):.1%}", f"{max(shares):.1%}", missed
            )


if __name__ == "__main__":
    main()
