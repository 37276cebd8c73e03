"""Every metric's one declaration. Tables, gates, the glossary, the docs and the law tests read it."""

import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, replace
from typing import Any, Literal, TypeVar, cast, get_args

import polars as pl

from reportgen.frozen import frozen
from reportgen.messages import N_

Needs = Literal["outcomes", "decisions", "scores", "probabilities", "top", "order"]
# A two-class result; one class against the rest; a result over three or more classes.
Level = Literal["binary", "class", "multiclass"]
Reads = Literal["cells", "agreement", "table", "loss", "figures", "rows"]
Unit = Literal["number", "share", "count", "times"]  # Written as 0.234, 23.4%, 2,340 and 2.3×.

F = TypeVar("F", bound=Callable[..., pl.Expr])

CUSTOM_COLUMNS = ("actual", "predicted", "score", "weight")


@frozen
class About:
    """What a declaration says of a metric. Its texts are whole, and marked for translation."""

    label: str
    name: str = ""  # Within a sentence, if that differs from the label.
    meaning: str = ""
    undefined: str = N_("Undefined because there are no cases.")
    _: KW_ONLY
    unit: Unit = "number"
    digits: int | None = None  # After the decimal point, if not the unit's usual number.
    higher_is_better: bool | None = True  # None: neither, as for a count.
    bounds: tuple[float | None, float | None] = (0, 1)
    needs: Needs = "decisions"
    levels: tuple[Level, ...] = ("binary", "class")


@frozen
class Metric(About):
    _: KW_ONLY
    key: str
    reads: Reads  # What `formula` takes.
    formula: Callable[..., Any]
    # For a rate, the cells above and below the line, from which its interval follows.
    fraction: Callable[..., tuple[pl.Expr, pl.Expr]] | None = None

    @property
    def custom(self) -> bool:
        return self.reads == "rows"


REGISTRY: dict[str, Metric] = {}
# The metrics, and the other figures in the result tables that a report may print.
FIGURES: Mapping[str, About] = ChainMap(
    cast(dict[str, About], REGISTRY),
    {
        "base_rate": About(N_("Base rate"), N_("the share of {positives}"), unit="share"),
        "flag_rate": About(N_("Flag rate"), N_("the share flagged"), unit="share"),
        "mean_score": About(N_("Mean score"), N_("the mean score")),
        "impact_ratio": About(N_("Impact ratio"), N_("the impact ratio"), digits=2, bounds=(0, None)),
        "psi": About(N_("Stability index"), N_("the stability index"), digits=2),
        "top_size": About(N_("On the list"), N_("the length of the list"), unit="count"),
        "top_positives": About(N_("Found on the list"), N_("the number found on the list"), unit="count"),
        "effective_n": About(N_("Effective size"), N_("the effective size"), unit="count"),
    },
)


def unit_of(key: str) -> Unit:
    return FIGURES[key].unit if key in FIGURES else "number"


def declare(function: Callable[..., Any], about: About, reads: Reads, **changes: Any) -> Metric:
    """Unless `changes` say otherwise, the function is the formula and its name is the key."""
    metric = Metric(**vars(about), key=function.__name__, reads=reads, formula=function)
    metric = replace(metric, name=about.name or about.label, **changes)
    REGISTRY[metric.key] = metric
    return metric


def publish(metric: Metric, expression: F) -> F:
    """Give a metric's public function its name and help text."""
    expression.__name__ = expression.__qualname__ = metric.key
    expression.__doc__ = f"{metric.meaning} Null where a report would say: {metric.undefined}"
    return expression


def register(
    key: str,
    expression: pl.Expr,
    *,
    label: str | None = None,
    meaning: str = "",
    unit: Unit = "number",
    higher_is_better: bool | None = True,
    bounds: tuple[float | None, float | None] = (None, None),
) -> None:
    """Add a two-class metric of your own to every later evaluation's tables, segments and gates.

    `expression` reduces a group's rows to one number. It may read `actual` and `predicted` (Boolean,
    true for the positive class), `score`, and `weight` (count times sampling weight; 1 without them).
    """
    figure = FIGURES.get(re.sub("_(low|high)$", "", key))  # Those name the ends of a figure's interval.
    if not key.isidentifier() or (figure and not (isinstance(figure, Metric) and figure.custom)):
        raise ValueError(f"{key!r} can't name a metric. Use a new name of letters, digits and underscores.")
    if unit not in get_args(Unit):
        raise ValueError(f"The unit of the metric {key!r} is {unit!r}. Use one of {list(get_args(Unit))}.")
    names = set(expression.meta.root_names())
    if unknown := sorted(names - set(CUSTOM_COLUMNS)):
        raise ValueError(f"The metric {key!r} reads {unknown}, but only {list(CUSTOM_COLUMNS)} are there.")
    about = About(
        label=label or key.replace("_", " ").capitalize(),
        name=label or key.replace("_", " "),
        meaning=meaning,
        undefined=N_("Undefined because its expression gave no number."),
        unit=unit,
        higher_is_better=higher_is_better,
        bounds=bounds,
        needs="scores" if "score" in names else "decisions" if "predicted" in names else "outcomes",
        levels=("binary",),
    )
    declare(lambda: expression, about, "rows", key=key)
