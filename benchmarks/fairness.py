"""The fairness review and the kinds of weak segment, on data whose truth is known.

python -m benchmarks.fairness [RUNS]
"""

import sys
from statistics import NormalDist

import numpy as np
import polars as pl

import reportgen
from benchmarks.timing import header, line

MODEL = {"actual": "y", "score": "s"}
SPREAD, CENTRE = 1.3, -1.0
STRUCTURES = {
    "independent": {},
    "weights": {"weight": "w"},
    "clusters": {"cluster": "who"},
    "repeats": {"id": "who", "repeat": "repeat"},
}


def expit(logit):
    return 1 / (1 + np.exp(-logit))


def draw(rng, structure, sizes, shifts=0.0, spreads=SPREAD, slopes=1.0):
    """Groups of so many people. A cluster has 4 rows, which share most of their score and of their luck."""
    copies = 4 if structure in ("clusters", "repeats") else 1
    group = np.arange(len(sizes)).repeat(sizes).repeat(copies)
    who = np.arange(sum(sizes)).repeat(copies)

    def normal(shared):
        return shared**0.5 * rng.normal(size=sum(sizes))[who] + (1 - shared) ** 0.5 * rng.normal(
            size=len(who)
        )

    shift, spread, slope = (
        np.broadcast_to(values, len(sizes))[group] for values in (shifts, spreads, slopes)
    )
    own = spread * normal(1 if structure == "repeats" else 0.8)
    luck = np.vectorize(NormalDist().cdf)(normal(1 if structure == "repeats" else 0.7))
    rows = {"y": luck < expit(CENTRE + shift + slope * own), "s": expit(CENTRE + shift + own), "group": group}
    extra = {"w": rng.lognormal(0, 0.7, len(who)), "who": who, "repeat": np.arange(len(who)) % copies}
    return pl.DataFrame(rows | {name: extra[name] for name in STRUCTURES[structure].values()})


def review(rows, structure, protected="group"):
    return reportgen.evaluate(
        rows, **MODEL, **STRUCTURES[structure], protected=protected, favourable="passed"
    )


def fairness(rng, structure):
    """One large group and six small ones, first all alike and then treated differently."""
    sizes, shifts = [1500, 400, 200, 100, 60, 40, 30], np.linspace(0, 1.2, 7)
    alike = review(draw(rng, structure, sizes), structure)
    passed = np.array([NormalDist(CENTRE + shift, SPREAD).cdf(0) for shift in shifts])
    rows = review(draw(rng, structure, sizes, shifts), structure, "group=0").parity[1:]
    truth = passed[1:] / passed[0]
    return (
        np.mean((rows["low"].to_numpy() <= truth) & (truth <= rows["high"].to_numpy())),
        alike.parity["adverse"].any(),
        alike.group_calibration["kind"].count() > 0,
        int(alike.parity["reference"][0]) > 3,
    )


def kind(rng, structure, **fault):
    rows = draw(rng, structure, [3000, 1000], **fault)
    return reportgen.evaluate(rows, **MODEL, **STRUCTURES[structure], by="group").shifts["kind"][1]


def print_fairness(runs):
    rng = np.random.default_rng(0)
    print("| Rows | Ratio covered | False `adverse_impact` | False `group_miscalibrated` | Small reference |")
    print("|---" * 5 + "|")
    for structure in STRUCTURES:
        shares = np.mean([fairness(rng, structure) for _ in range(runs)], axis=0)
        line(structure, *(f"{share:.1%}" for share in shares))


def print_kinds(runs):
    rng = np.random.default_rng(0)
    header("Rows", "Truth", "Found weak", "Called `overrated`", "Called `harder`")
    faults = {"harder": {"spreads": [SPREAD, 0.7]}, "overrated": {"slopes": [1, 0.55]}}
    for structure in ("independent", "clusters"):
        for truth, fault in faults.items():
            kinds = [found for _ in range(runs) if (found := kind(rng, structure, **fault))]
            line(structure, truth, len(kinds), kinds.count("overrated"), kinds.count("harder"))


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    print_fairness(runs)
    print_kinds(runs)
