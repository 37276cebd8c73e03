"""How far apart two classes lie: from counts in bands, or taking both to be normal."""

import math
from statistics import NormalDist

import numpy as np

from reportgen.metrics.runs import Array, divide

_NORMAL = NormalDist()


def outranking(upper: Array, lower: Array) -> Array:
    """The share of pairs in which a case of `upper` lies in a higher band, a tie counting half."""
    won = (upper * (lower.cumsum(axis=-1) - lower / 2)).sum(axis=-1)
    return divide(won, upper.sum(axis=-1) * lower.sum(axis=-1))


def implied_auc(recalls: Array, sizes: Array) -> tuple[float, float]:
    """That of two normal classes with these recalls, and its variance."""
    recalls = (recalls * sizes + 0.5) / (sizes + 1)
    deviates = [_NORMAL.inv_cdf(recall) for recall in recalls]
    variance = (recalls * (1 - recalls) / sizes / np.array([_NORMAL.pdf(z) for z in deviates]) ** 2).sum()
    distance = sum(deviates) / math.sqrt(2)
    return _NORMAL.cdf(distance), float(variance * _NORMAL.pdf(distance) ** 2 / 2)


def log_distance(auc: float, variance: float) -> tuple[float, float]:
    """The log of the distance between two normal classes that have this AUC, and its variance."""
    distance = _NORMAL.inv_cdf(min(max(auc, 0.5 + variance**0.5), 0.9999))
    return math.log(distance), min(variance / (_NORMAL.pdf(distance) * distance) ** 2, 0.25)
