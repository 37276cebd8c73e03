"""Customers whose score is their true chance, except in one group that may be planted."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import reportgen

PLANTED = "tariff: flex and source: partner"
TARIFFS, SOURCES = ["fixed", "flex", "green", "night"], ["app", "door", "partner", "web"]


def expit(logits):
    return 1 / (1 + np.exp(-logits))


@dataclass(frozen=True)
class Design:
    cases: int = 20_000
    columns: int = 10  # Half hold numbers. The score rests on three of those, and on the tariff.
    level: float = 0  # Added to the planted group's log odds. That group has 6% of the cases.
    is_shuffled: bool = False  # The group's scores say nothing.
    intercept: float = -2
    correlation: float = 0  # Between any two columns.
    clusters: int = 0  # Each has one value in every second column.
    alike: float = 0.6  # The correlation of the luck of a cluster's cases.
    is_weighted: bool = False  # Every positive is sampled and a fifth of the others, and then at random.
    is_dated: bool = False  # Over 24 weeks. No column changes, unless the `event` is its own.
    # From week 16: the model's `skill` falls, the `base_rate` rises, or `x0` moves, and the scores too.
    event: str = ""
    every: str = "week"
    stay: int = 24  # The weeks that a cluster's cases are spread over.
    unrest: float = (
        0  # The standard deviation of each week's own level, in the columns that the score ignores.
    )

    def rows(self, rng):
        size = self.cases
        cluster = rng.integers(0, self.clusters, size) if self.clusters else np.arange(size)
        x = rng.normal(size=(self.columns + 1, size))
        x[::2] = x[::2, cluster]
        x = self.correlation**0.5 * x[0] + (1 - self.correlation) ** 0.5 * x[1:]
        week = np.zeros(size)
        if self.is_dated:
            week = (rng.integers(0, 24, size)[cluster] + rng.integers(0, self.stay, size)) % 24
            x[3:-2] += self.unrest * rng.normal(size=(self.columns - 5, 24))[:, week]
        is_late = week >= 16
        x[0] += 0.7 * is_late * (self.event == "x0")
        quarter = np.digitize(x, [-0.69, 0, 0.69])
        numbers, others = self.columns // 2, self.columns - self.columns // 2 - 2
        columns = {f"x{n}": x[n] for n in range(numbers)}
        columns |= {f"kind{n}": pl.Series(list("abcd")).gather(quarter[numbers + n]) for n in range(others)}
        tariff, source = np.digitize(x[-2], [-0.69, -0.06, 0.69]), quarter[-1]
        columns |= {"tariff": pl.Series(TARIFFS).gather(tariff), "source": pl.Series(SOURCES).gather(source)}
        said = self.intercept + x[0] + 0.8 * x[1] - 0.4 * x[2] + 0.5 * (tariff == 2)
        is_planted = (tariff == 1) & (source == 2)
        true = said + self.level * is_planted
        if self.event == "skill":
            true = np.where(is_late, -1.7 + 0.3 * (said + 2), true)
        true = true + 0.6 * is_late * (self.event == "base_rate")
        if self.is_shuffled:
            true[is_planted] = rng.permutation(true[is_planted])
        luck = rng.random(size)
        luck = np.where(rng.random(size) < self.alike**0.5, rng.random(size)[cluster], luck)
        rows = pl.DataFrame({"y": (luck < expit(true)).astype(int), "s": expit(said), **columns})
        if self.is_dated:
            rows = rows.with_columns(day=np.datetime64("2026-01-05") + 7 * week)
        if self.clusters:
            rows = rows.with_columns(household=cluster)
        if self.is_weighted:
            chance = np.where(rows["y"], 1, 0.2) * rng.uniform(0.3, 1, size)
            rows = rows.with_columns(w=1 / chance).filter(rng.random(size) < chance)
        return rows

    @property
    def settings(self):
        sizes = {"cluster": self.clusters and "household", "weight": self.is_weighted and "w"}
        sizes |= {"time": "day", "every": self.every} if self.is_dated else {}
        return {"actual": "y", "score": "s", "explore": "all"} | {k: v for k, v in sizes.items() if v}

    def evaluate(self, rng, **settings):
        return reportgen.evaluate(self.rows(rng), **self.settings | settings)


SOUND = {
    "independent columns": Design(),
    "correlated columns": Design(correlation=0.6),
    "2% positives": Design(intercept=-4.7),
    "200 clusters": Design(clusters=200),
    "4,000 clusters, correlated columns": Design(clusters=4_000, correlation=0.6),
    "weights": Design(is_weighted=True),
}
_DATED = Design(12_000, is_dated=True)
OVER_TIME = {
    "nothing happens": _DATED,
    "skill falls": replace(_DATED, event="skill"),
    "the base rate rises": replace(_DATED, event="base_rate"),
    "another column moves": replace(_DATED, event="x0"),
    "skill falls, restless columns": replace(_DATED, event="skill", unrest=0.15),
    "the same, in 6 months": replace(_DATED, event="skill", unrest=0.15, every="month"),
    "skill falls, weights": replace(_DATED, cases=30_000, event="skill", is_weighted=True),
    "skill falls, clusters that stay 6 weeks": replace(
        _DATED, event="skill", clusters=1_000, stay=6, alike=0.1
    ),
}
FLAWED = {
    "0.8 in log odds": Design(level=0.8),
    "the same, correlated columns": Design(level=0.8, correlation=0.3),
    "random scores": Design(is_shuffled=True),
}
