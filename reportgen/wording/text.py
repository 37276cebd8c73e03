"""Small helpers for sentences and for users' own text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

# Control characters abort the chart renderer, and bidirectional overrides reorder the text after them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]"
)
_BREAKS = re.compile("[\t\n\v\f\r\u2028\u2029]+")


class Name(str):
    """A user's own name for something, which keeps its spelling even at the start of a sentence."""


def clean(text: str) -> str:
    """Text on one line, with a replacement mark for each character that can't be drawn."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text))


def sentences(*texts: object) -> str:
    """Whole sentences, one after another. A false one is left out, so `condition and say(...)` works."""
    return " ".join(str(text) for text in texts if text)


def split_at_figures(text: str, figures: Iterable[str]) -> list[str]:
    """Every second part is one of the figures, where it stands whole."""
    pattern = "|".join(map(re.escape, figures)) or "(?!)"
    return re.split(rf"(?<![\w.,])({pattern})(?![.,]?\w)", clean(text))


def shorten(text: str, most: int) -> str:
    """Cut the middle out of a long name, since names that differ tend to do so at one end."""
    if len(text) <= most:
        return text
    tail = (most - 1) * 2 // 5
    return text[: most - 1 - tail].rstrip() + "…" + text[len(text) - tail :].lstrip()


def told_apart(names: Iterable[str], cut: Callable[[str, bool], str]) -> dict[str, str]:
    """Each name cut short. Those that then look alike are cut again, to make room for a number."""
    short = {name: cut(name, False) for name in names}
    uses = Counter(short.values())
    return {
        name: text if uses[text] == 1 else f"{cut(name, True)} #{place}"
        for place, (name, text) in enumerate(short.items(), 1)
    }


def capital(text: str) -> str:
    """Start a sentence, leaving the other letters as they are."""
    return text if isinstance(text, Name) else text[:1].upper() + text[1:]
