"""What a class label means, however it is spelled. Pure functions of text."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from reportgen.sources.columns.names import fold, tidy

# Each conventional positive label and its negative.
PAIRS = {"1": "0", "true": "false", "yes": "no", "y": "n", "positive": "negative", "pos": "neg"}
NEGATIVES = {negative: positive for positive, negative in PAIRS.items()} | {"-1": "1"}

# How R, pandas, Excel and databases write a missing value.
MISSING = frozenset({"", "na", "nan", "null", "n/a", "#n/a", "<na>", "nat", "\\n"})

# Marks that may stand for "not known", but may be classes too. Weka writes `1:?`.
NOT_KNOWN = r"(\d+:)?\?+|-+|-1|-9+|-100|unk(nown)?|unlabell?ed|tbd"

# What Python prints round a single value, in the order in which it comes off. The first group is the value.
# These suit both `re` and Polars, in any letter case.
WRAPPERS = (
    r"(?i)^(?:tensor|array|np\.\w+)\((\[[^\]]*\]|[^,\[]+)(?:, ?\w+=.*)?\)$",  # tensor(0.57, device='cuda:0')
    r"""^\[\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?|b?'[^']*'|b?"[^"]*"|[Tt]rue|[Ff]alse|nan)\s*\]$""",  # [0.57]
    r"""^b?['"]([^'"]*)['"]$""",  # b'yes'
)

_WHOLE = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,]0+)?")
_EXPONENT = re.compile(r"-?\d[.,]\d+e\+0\d", re.IGNORECASE)  # As NumPy saves a whole number.
_ONE_HOT = re.compile(r"\[ *((?:0(?:\.0*)?[, ]+)*)1(?:\.0*)?((?:[, ]+0(?:\.0*)?)*) *\]")
_UNNAMED = re.compile(r"label_(\d+)")  # Hugging Face's name for a class that was given none.
_PROBABILITY = r"(?:p|prob|proba|probs|probability|\.pred|prediction_score|scored probabilities)"
_ANY_SCORE = rf"(?:{_PROBABILITY}|pred|score|scores)"


def plain(label: str) -> str:
    """`1` for `1.0`, which is what one missing value makes of it in pandas."""
    whole = _WHOLE.fullmatch(label.replace("−", "-"))
    return whole[1] if whole else label


def unprinted(label: str) -> str:
    """`1` for `tensor(1.)`, `1.0e+00` or the one-hot `[0 1 0]`, and `yes` for `b'yes'`."""
    label = tidy(label)
    for wrapper in WRAPPERS:
        label = re.sub(wrapper, r"\1", label)
    if hot := _ONE_HOT.fullmatch(label):
        return str(len(hot[1].replace(",", " ").split()))
    if _EXPONENT.fullmatch(label) and (number := float(label.replace(",", "."))).is_integer():
        return str(int(number))
    return plain(re.sub(r"^(-?\d+)\.$", r"\1", label))


@lru_cache(maxsize=1 << 16)
def key(label: str) -> str:
    """Equal for two spellings of one label."""
    found = unprinted(fold(label).removesuffix("."))
    return unnamed[1] if (unnamed := _UNNAMED.fullmatch(found)) else found


def side(label_key: str) -> bool | None:
    """Whether a conventional label is the positive one; None for any other label."""
    return True if label_key in PAIRS else False if label_key in NEGATIVES else None


def conventional(keys: Collection[str]) -> bool:
    """Whether the labels are all ways to write yes and no. With both 0 and −1 they are a scale."""
    return all(side(k) is not None for k in keys) and not ("0" in keys and "-1" in keys)


def partner(label: str) -> str:
    """A name for the other of two classes, when the data holds only this one."""
    other = (PAIRS | NEGATIVES).get(key(label))
    if other is None:
        return f"not {label}"
    return other.upper() if label.isupper() else other.capitalize() if label[0].isupper() else other


def natural(text: str) -> tuple[object, ...]:
    """A sort key that puts numbers in order, alone or inside text: `Group 2` before `Group 10`."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return (0, float(text), text)
    pieces = re.split(r"(\d+)", text.casefold())
    return (1, [float(piece) if n % 2 else piece for n, piece in enumerate(pieces)], text)


def class_named(column: str, actual: str, keys: Collection[str]) -> str | None:
    """The class that a score column's name points to, as `.pred_Junk` and `p0` do."""
    for written in _class_parts(fold(column), re.escape(fold(actual))):
        named = key(written)
        if named in keys:
            return named
        if side(named) is not None and len(named) + named.isdigit() > 1 and conventional(keys):
            return next((k for k in keys if side(k) == side(named)), named)
    return None


def _class_parts(name: str, target: str) -> Iterable[str]:
    yield name
    for pattern in (
        rf"p ?\((?:{target} ?= ?)?(.+)\)",
        rf"p_{target}_?(.+)",
        rf"{target}_(.+)_(?:prediction|scores)",
        r"p(\d+)",
        rf"{_PROBABILITY}[_ .:-](.+)",
        rf"(.+)[_ .-]{_PROBABILITY}",
        # `score_0` and `pred_1` more often number the models than name a class.
        rf"{_ANY_SCORE}[_ .:-](\D.*)",
        rf"(.*\D)[_ .-]{_ANY_SCORE}",
    ):
        if match := re.fullmatch(pattern, name):
            yield match[1]
