"""Chances and log odds, and logistic regression on counts."""

import math
from typing import Any

import numpy as np

from reportgen.metrics.runs import Array


def log_odds(share: float) -> float:
    return math.log(max(share, 1e-300) / max(1 - share, 1e-300))


def expit(logit: Any) -> Any:
    """Of an array, or of an expression."""
    if isinstance(logit, np.ndarray):
        return 1 / (1 + np.exp(-logit.clip(-30, 30)))
    return 1 / (1 + (logit * -1).exp())


def logistic_fit(design: Array, offset: Array | float, cases: Array, positives: Array, pull: Array) -> Array:
    """The coefficients, by Newton's method. `pull` draws each towards zero, which keeps them finite."""
    found = np.zeros(design.shape[1])
    for _ in range(100):
        chance = expit(design @ found + offset)
        gradient = (positives - cases * chance) @ design - pull * found
        information = (design.T * (cases * chance * (1 - chance))) @ design
        step = np.linalg.solve(information + np.diag(pull), gradient)
        found += step / max(size := np.abs(design @ step).max() / 2, 1)
        if size < 1e-9:
            break
    return found
