"""95% intervals for the figures."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from reportgen.evaluation.clusters.sums import capped
from reportgen.metrics import REGISTRY
from reportgen.metrics.cells import CELLS, Cells
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import Z95, effective_size, newcombe, wilson

Interval = tuple[Array, Array]
OVERALL_RATES = ("accuracy", "misclassification_rate", "naive_accuracy", "base_rate", "flag_rate")
KAPPAS = ("kappa", "linear_kappa", "quadratic_kappa")


def auc_spreads(known: Mapping[str, Array]) -> Array:
    """DeLong's two components, by group and class."""
    return np.stack([known["negative_spread"], known["positive_spread"]], axis=1)


def auc_variance(known: Mapping[str, Array]) -> Array:
    return np.add(
        divide(known["positive_spread"], known["effective_positives"]),
        divide(known["negative_spread"], known["effective_negatives"]),
    )


def rate_sizes(known: Mapping[str, Array]) -> dict[str, Array]:
    """The effective size of each rate's denominator, were the rows independent."""
    names = [f"{cell}{suffix}" for cell in CELLS for suffix in ("", "2")]
    rates = {key: metric.fraction for key, metric in REGISTRY.items() if metric.fraction}
    bottoms = pl.DataFrame({name: known[name] for name in names}).select(
        fraction(Cells(*(pl.col(cell + suffix) for cell in CELLS)))[1].alias(key + suffix)
        for key, fraction in rates.items()
        for suffix in ("", "2")
    )
    sizes = {key: effective_size(bottoms[key].to_numpy(), bottoms[f"{key}2"].to_numpy()) for key in rates}
    sizes |= dict.fromkeys(OVERALL_RATES, known["effective_n"])
    sizes["top_precision"] = effective_size(known["top_size"], known["top_size2"])
    sizes["top_recall"] = sizes["recall"]
    return sizes


def standard_errors(known: Mapping[str, Array]) -> dict[str, Array]:
    """Of AUC and the kappas. NaN where the normal approximation fails, or would claim certainty."""
    judged = known["too_few"] == 0
    variances = {"auc": np.where(judged, auc_variance(known), np.nan)}
    for key in KAPPAS:
        variances[key] = np.where(judged & (known["kappa_is_normal"] == 1), known[f"{key}_variance"], np.nan)
    return {key: np.where(variance < 1e-24, np.nan, np.sqrt(variance)) for key, variance in variances.items()}


def intervals(values: Mapping[str, Array], known: Mapping[str, Array]) -> dict[str, Interval]:
    """For each figure in `values` that has an interval; NaN where it can't be had."""
    sizes = rate_sizes(known)

    def of_rate(key: str, cap: str = "") -> Interval:
        return wilson(values[key], capped(sizes[key], known, cap + key))

    found = {key: of_rate(key) for key in sizes if key in values}
    for key, error in standard_errors(known).items():
        if key in values:
            low, high = (np.clip(values[key] + z * error, *REGISTRY[key].bounds) for z in (-Z95, Z95))
            found[key] = low, high
    found["f1"] = _f1(values["f1"], known)
    # Balanced accuracy rises with the gap between two rates, which come from different cases.
    rates = ((values[key], *of_rate(key, "balanced_")) for key in ("recall", "false_positive_rate"))
    _, low, high = newcombe(*rates)
    found["balanced_accuracy"] = (1 + low) / 2, (1 + high) / 2
    return found


def _f1(f1: Array, known: Mapping[str, Array]) -> Interval:
    """F1 rises with the share tp / (tp + fp + fn), so that share's interval maps onto it."""
    size = effective_size(*(known[f"tp{s}"] + known[f"fp{s}"] + known[f"fn{s}"] for s in ("", "2")))
    low, high = wilson(f1 / (2 - f1), capped(size, known, "f1"))
    return 2 * low / (1 + low), 2 * high / (1 + high)
