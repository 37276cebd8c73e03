"""A finding with its sentences, and the declaration that gives a code its wording."""

from collections.abc import Callable
from typing import NamedTuple

from reportgen.advice.finding import Finding
from reportgen.frozen import frozen
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording


class Sentences(NamedTuple):
    text: str  # The fact, in sentences that stand alone.
    headline: str = ""  # The same in one line, to head a page or a section.
    action: str = ""  # What to do about this alone. Only the advice says how to decide.


def headed(w: Wording, headline: str, *more: object, action: str = "") -> Sentences:
    """For a text that opens with its own headline."""
    return Sentences(sentences(w.sentence(headline), *more), headline, action)


@frozen
class Statement(Finding):
    text: str = ""
    headline: str = ""
    action: str = ""


Writer = Callable[[Wording, Finding], Sentences]
WRITERS: dict[str, Writer] = {}


def words(*codes: str) -> Callable[[Writer], Writer]:
    def declare(write: Writer) -> Writer:
        WRITERS.update(dict.fromkeys(codes, write))
        return write

    return declare


def state(w: Wording, finding: Finding) -> Statement:
    said = WRITERS[finding.code](w.about_model(finding.model), finding)
    return Statement(**vars(finding), **said._asdict())
