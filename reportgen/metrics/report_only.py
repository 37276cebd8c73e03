"""Metrics that only a report has: they need its `top` list or its classes. Each reads other figures."""

from collections.abc import Callable

import polars as pl

from reportgen.metrics.cells import Agreement, ratio
from reportgen.metrics.decisions import NO_POSITIVES, ONE_CLASS
from reportgen.metrics.registry import REGISTRY, About, declare

NONE_ON_LIST = "none of these cases is on the list"


def of_figures(about: About) -> Callable[[Callable[[], pl.Expr]], None]:
    def decorate(formula: Callable[[], pl.Expr]) -> None:
        declare(formula.__name__, about, reads="figures", formula=formula)

    return decorate


@of_figures(
    About(
        label="Precision at the top",
        meaning="The share of the top of the list that really is positive.",
        undefined=NONE_ON_LIST,
        needs="top",
        levels=("binary",),
    )
)
def top_precision() -> pl.Expr:
    return ratio(pl.col("top_positives"), pl.col("top_size"))


@of_figures(
    About(
        label="Recall at the top",
        meaning="The share of all positives that are at the top of the list.",
        undefined=NO_POSITIVES,
        needs="top",
        levels=("binary",),
    )
)
def top_recall() -> pl.Expr:
    return ratio(pl.col("top_positives"), pl.col("positives")).clip(0, 1)


@of_figures(
    About(
        label="Lift at the top",
        meaning="How many times as many positives the top of the list holds as a random list of its size.",
        undefined=f"{NO_POSITIVES}, or {NONE_ON_LIST}",
        bounds=(0, None),
        needs="top",
        levels=("binary",),
    )
)
def top_lift() -> pl.Expr:
    return ratio(pl.col("top_positives") * pl.col("n"), pl.col("top_size") * pl.col("positives"))


def _declare_macro(key: str, name: str) -> None:
    about = About(
        label=f"Macro {name}",
        meaning=f"The plain average of each class's {name} against the rest, over the classes that have one.",
        undefined=ONE_CLASS,
        needs=REGISTRY[key].needs,
        levels=("multiclass",),
    )
    declare(f"macro_{key}", about, reads="figures", formula=lambda: pl.col(key).mean().over("scope"))


def _declare_weighted_kappa(scheme: str, penalty: str) -> None:
    def formula() -> pl.Expr:
        wrong, chance, unused = pl.col(f"{scheme}_wrong"), pl.col(f"{scheme}_chance_wrong"), pl.lit(None)
        value: pl.Expr = REGISTRY["kappa"].formula(
            Agreement(pl.col("n"), unused, wrong, unused, chance, unused, unused)
        )
        return value

    about = About(
        label=f"{scheme.capitalize()} kappa",
        meaning=f"Kappa for ordered classes, where a mistake counts by {penalty}.",
        undefined=REGISTRY["kappa"].undefined,
        bounds=(-1, 1),
        needs="order",
        levels=("multiclass",),
    )
    declare(f"{scheme}_kappa", about, reads="figures", formula=formula)


_declare_macro("precision", "precision")
_declare_macro("recall", "recall")
_declare_macro("f1", "F1")
_declare_macro("auc", "AUC")
_declare_weighted_kappa("linear", "how many steps it is off")
_declare_weighted_kappa("quadratic", "the square of how many steps it is off")
