"""Whether suspects still stand out when the rows of one cluster count together."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import narwhals as nw

from reportgen.evaluation.explore.claimed_rows import ClaimedRows
from reportgen.evaluation.explore.suspects import Suspect
from reportgen.sources.explored.levels import Explored
from reportgen.statistics import ENOUGH
from reportgen.statistics.distributions import t_as_z


class Verdict(NamedTuple):
    z: float
    clustering: float  # The factor on the variance of independent rows.


def in_clusters(
    classes: Mapping[int, ClaimedRows], columns: Sequence[Explored], suspects: Sequence[Suspect]
) -> list[Verdict]:
    """From one pass over the rows."""
    rows, sums, terms = next(iter(classes.values())).plain, dict[str, nw.Expr](), dict[str, nw.Expr]()
    groups: dict[str, tuple[ClaimedRows, nw.Expr]] = {}  # Each one's class, and the multiplier of its misses.
    for class_ in dict.fromkeys(one.row["class"] for one in suspects):
        rows, groups[f"all{class_}"] = classes[class_].added_to(rows), (classes[class_], nw.lit(1.0))
    for place, one in enumerate(suspects):
        own, is_in = classes[one.row["class"]], one.holds(columns).cast(nw.Int32)
        factor = own.named("logit") - float(one.residuals.centre[0]) if one.power else 1.0
        groups[f"of{place}"] = own, is_in * factor
    rows = rows.with_columns(**{name: factor.cast(nw.Float64) for name, (_, factor) in groups.items()})
    for name, (own, _) in groups.items():
        chance, weight, factor = own.named("chance"), own.weight(), nw.col(name)
        spread = chance * (1 - chance)
        sums[f"miss_{name}"] = weight * (own.named("outcome") - chance) * factor
        sums[f"share_{name}"] = weight * spread * factor * factor
        sums[f"reach_{name}"] = weight * spread.sqrt() * factor
        sums[f"alone_{name}"] = own.weight(2) * spread * factor * factor
        miss, share, reach, alone = (nw.col(f"{key}_{name}") for key in ("miss", "share", "reach", "alone"))
        found = {"m": miss, "s": share, "mm": miss * miss, "ms": miss * share, "ss": share * share}
        found |= {"reach": reach * reach, "alone": alone, "clusters": (share > 0).cast(nw.Int32)}
        terms |= {f"{name}_{key}": term for key, term in found.items()}
    totals = rows.over_clusters(sums, terms)

    def of(name: str) -> dict[str, float]:
        return {key: totals[f"{name}_{key}"] for key in found}

    return [
        _verdict(one, of(f"of{place}"), of(f"all{one.row['class']}")) for place, one in enumerate(suspects)
    ]


def _verdict(suspect: Suspect, own: dict[str, float], whole: dict[str, float]) -> Verdict:
    """Clusters that happen to agree would look precise, so no group is less clustered than the whole."""
    freedom = own["s"] ** 2 / own["ss"] - 1  # By Kish's effective number of clusters.
    if own["clusters"] < ENOUGH or freedom < 1:
        return Verdict(0.0, 1.0)
    most = whole["reach"] - whole["alone"]
    correlation = min(max((whole["mm"] - whole["alone"]) / most, 0), 1) if most > 1e-9 * whole["alone"] else 0
    usual = max(1 + correlation * (own["reach"] / own["alone"] - 1), 1)
    effect = own["m"] / own["s"]
    squares = (own["mm"] - 2 * effect * own["ms"] + effect**2 * own["ss"]) * (freedom + 1) / freedom
    seen = max(squares / float(suspect.residuals.variance(suspect.power)[0]), 1e-9)
    return Verdict(min(t_as_z(suspect.z(seen), freedom), suspect.z(usual)), max(seen, usual))
