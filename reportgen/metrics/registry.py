"""Every metric's one declaration. Tables, gates, the glossary, the docs and the law tests read it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import polars as pl

Needs = Literal["outcomes", "decisions", "scores", "probabilities", "top", "order"]
# A two-class result; one class against the rest; a result over three or more classes.
Level = Literal["binary", "class", "multiclass"]

F = TypeVar("F", bound=Callable[..., pl.Expr])

CUSTOM_COLUMNS = ("actual", "predicted", "score", "weight")


@dataclass(frozen=True, kw_only=True)
class About:
    """What a declaration says of a metric."""

    label: str
    meaning: str
    undefined: str = "there are no cases"  # Completes "Undefined because ...".
    higher_is_better: bool | None = True  # None: neither, as for a count.
    bounds: tuple[float | None, float | None] = (0, 1)
    needs: Needs = "decisions"
    levels: tuple[Level, ...] = ("binary", "class")


@dataclass(frozen=True, kw_only=True)
class Metric(About):
    key: str
    reads: Literal["cells", "agreement", "table", "loss", "figures", "rows"]  # What `formula` takes.
    formula: Callable[..., Any]
    # For a rate, the cells above and below the line, from which its interval follows.
    fraction: Callable[..., tuple[pl.Expr, pl.Expr]] | None = None

    @property
    def custom(self) -> bool:
        return self.reads == "rows"

    @property
    def is_count(self) -> bool:
        return self.reads in ("cells", "agreement") and self.bounds == (0, None)


REGISTRY: dict[str, Metric] = {}


def declare(key: str, about: About, **how: Any) -> Metric:
    REGISTRY[key] = Metric(key=key, **vars(about), **how)
    return REGISTRY[key]


def publish(metric: Metric, expression: F) -> F:
    """Give a metric's public function its name and help text."""
    expression.__name__ = expression.__qualname__ = metric.key
    expression.__doc__ = f"{metric.meaning} Null when {metric.undefined}."
    return expression


def register(
    key: str,
    expression: pl.Expr,
    *,
    label: str | None = None,
    meaning: str = "",
    higher_is_better: bool | None = True,
    bounds: tuple[float | None, float | None] = (None, None),
) -> None:
    """Add a two-class metric of your own to every later evaluation's tables, segments and gates.

    `expression` reduces a group's rows to one number. It may read `actual` and `predicted` (Boolean,
    true for the positive class), `score`, and `weight` (count times sampling weight; 1 without them).
    """
    if not key.isidentifier() or (key in REGISTRY and not REGISTRY[key].custom):
        raise ValueError(f"{key!r} can't name a metric. Use a new name of letters, digits and underscores.")
    names = set(expression.meta.root_names())
    if unknown := sorted(names - set(CUSTOM_COLUMNS)):
        raise ValueError(f"The metric {key!r} reads {unknown}, but only {list(CUSTOM_COLUMNS)} are there.")
    about = About(
        label=label or key.replace("_", " ").capitalize(),
        meaning=meaning,
        undefined="its expression gave no number",
        higher_is_better=higher_is_better,
        bounds=bounds,
        needs="scores" if "score" in names else "decisions" if "predicted" in names else "outcomes",
        levels=("binary",),
    )
    declare(key, about, reads="rows", formula=lambda: expression)
