"""Numbers as people write them: decimal commas, percentages, thousands separators, currency signs."""

from typing import Literal

import polars as pl

from reportgen.sources.parsing.labels import MISSING, WRAPPERS

Mark = Literal[".", ","]

_SAMPLE = 1_000
NO_NUMBER = sorted(MISSING | {"none", ".", "-nan"})


def _grammar(decimal: str, group: str) -> str:
    # The second form of grouping is India's: 12,34,567.
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}})"
    return rf"^[+-]?({whole}({decimal}\d*)?(e[+-]?\d+)?|inf|infinity)$"


_GRAMMAR: dict[Mark, str] = {".": _grammar(r"\.", "[, ']"), ",": _grammar(",", "[. ']")}


def unprinted(text: pl.Expr) -> pl.Expr:
    """`0.57` for `tensor([0.57])`."""
    for wrapper in WRAPPERS:
        text = text.str.replace(wrapper, "${1}")
    return text


def loosely(values: pl.Expr) -> pl.Expr:
    """Float64, or null for what is no number, where the decimal mark isn't known. For samples."""
    text = bare(unprinted(values.cast(pl.String)))
    return pl.coalesce(text.cast(pl.Float64, strict=False), parse(text, ","), parse(text, "."))


def bare(text: pl.Expr) -> pl.Expr:
    """A number's text without what surrounds it, or null where it is missing."""
    text = text.str.strip_chars().str.to_lowercase()
    text = (
        pl.when(text.is_in(NO_NUMBER).not_())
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


def read(texts: pl.Series, mark: Mark) -> tuple[pl.Series, pl.Series]:
    """The numbers, and the positions of unreadable text. Only what isn't plain meets the slow patterns."""
    text, frame = pl.col("text"), texts.to_frame("text").lazy()
    plain = text
    if mark == ",":
        plain = pl.when(~text.str.contains(".", literal=True)).then(text.str.replace(",", ".", literal=True))
    values = frame.select(plain.cast(pl.Float64, strict=False)).collect().to_series().alias(texts.name)
    rest = (values.is_null() & texts.is_not_null()).arg_true()
    if rest.is_empty():
        return values, rest
    odd = texts.gather(rest)
    inner = unprinted(text) if odd.str.contains(r"[(\['\"]").any() else text
    dressed = odd.to_frame("text").lazy().select(inner).select(bare(text))
    parsed = dressed.with_columns(value=parse(text, mark)).collect()
    unreadable = rest.filter(parsed["value"].is_null() & parsed["text"].is_not_null())
    return values.scatter(rest, parsed["value"]), unreadable


def evidence(texts: pl.Series) -> dict[str, str]:
    """A value that needs a decimal point, one that needs a comma, and one that fits `either`; or None."""
    text = pl.col("text")
    point, comma = fits(text, "."), fits(text, ",")
    examples = {".": point & ~comma, ",": comma & ~point, "either": point & comma}

    def find(part: pl.Series) -> dict[str, str]:
        marked = part.to_frame("text").lazy().filter(text.str.contains("[.,]"))
        marked = marked.select(unprinted(text)).select(bare(text))
        found = marked.select(**{kind: text.filter(test).first() for kind, test in examples.items()})
        return found.collect().row(0, named=True)

    found = find(texts.head(_SAMPLE))
    return found if found["."] or found[","] or len(texts) <= _SAMPLE else find(texts)
