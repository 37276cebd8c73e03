"""Numbers as people write them: decimal commas, percentages, thousands separators, currency signs."""

from typing import Literal

import polars as pl

from reportgen.sources.labels import MISSING

Mark = Literal[".", ","]

_MISSING = sorted(MISSING | {"none", ".", "-nan"})


def _grammar(decimal: str, group: str) -> str:
    # The second form of grouping is India's: 12,34,567.
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    return rf"^[+-]?({whole}({decimal}\d*)?(e[+-]?\d+)?|inf|infinity)$"


_GRAMMAR: dict[Mark, str] = {".": _grammar(r"\.", "[, ']"), ",": _grammar(",", "[. ']")}


def bare(text: pl.Expr) -> pl.Expr:
    """A number's text without what surrounds it, or null where it is missing."""
    text = text.str.strip_chars().str.to_lowercase()
    text = (
        pl.when(text.is_in(_MISSING).not_())
        .then(text)
        .str.replace_many({"\u00a0": " ", "\u202f": " ", "\u2009": " ", "’": "'", "−": "-", "%": " %"})
        .str.replace(r" *\p{Sc} *", "")
        .str.replace(r"^\((.+)\)$", "-${1}")  # How accountants write a negative amount.
    )
    # As an exponent, 40.5% is exactly the number that 0.405 is.
    return text.str.replace(r" +%$", "e-2")


def fits(text: pl.Expr, mark: Mark) -> pl.Expr:
    """Whether `bare` text is a number with this decimal mark."""
    return text.str.contains(_GRAMMAR[mark])


def parse(text: pl.Expr, mark: Mark) -> pl.Expr:
    """`bare` text as Float64, or null where it isn't a number."""
    changes = {" ": "", "'": "", ",": ""} if mark == "." else {" ": "", "'": "", ".": "", ",": "."}
    return pl.when(fits(text, mark)).then(text.str.replace_many(changes).cast(pl.Float64, strict=False))


def evidence(text: pl.Expr) -> dict[str, pl.Expr]:
    """The first `bare` value that needs a decimal point, a decimal comma, or to be told which."""
    point, comma = fits(text, "."), fits(text, ",")
    return {
        ".": text.filter(point & ~comma).first(),
        ",": text.filter(comma & ~point).first(),
        "either": text.filter(point & comma & text.str.contains("[.,]")).first(),
    }
