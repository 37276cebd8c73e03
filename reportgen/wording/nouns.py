"""What the cases are called: the reader's own words, or else words made from the data's labels."""

import re
from typing import TYPE_CHECKING

import inflection

from reportgen.frozen import frozen
from reportgen.messages import ENGLISH, N_
from reportgen.settings.presentation import Words
from reportgen.sources.predictions import Description
from reportgen.wording.grammar import Noun
from reportgen.wording.text import clean

if TYPE_CHECKING:
    from reportgen.wording.language import Language

_Given = tuple[str | None, str | None]  # A user's plural and singular.

_YES = {"1", "1.0", "true", "t", "yes", "y", "positive", "pos"}
_NO = {"0", "0.0", "-1", "false", "f", "no", "n", "negative", "neg"}
_SAYS_NOTHING = re.compile(
    r".{0,2}|(y|true|ground|actual|is)?[_ .]?(true|truth|test|label|target|class|actual|outcome|obs|observed"
    r"|response|result|positive)s?",
    re.I,
)
_POSITIVE = (N_("positive {cases}"), N_("positive {case}"))
_NEGATIVE = (N_("negative {cases}"), N_("negative {case}"))
_OTHER = (N_("other {cases}"), N_("other {case}"))
_LABELLED = (N_("{label} {cases}"), N_("{label} {case}"))
_ID_WORD = re.compile("|id|key|no|nr|num|number|code|ref|hash|uuid|guid|cust|acct")
_QUALIFIER = re.compile(r" (?=(?:with|without|of|in|at|on|for|from|to) )")


@frozen
class Nouns:
    """Each in the plural and the singular."""

    cases: Noun
    case: Noun
    positives: Noun
    positive: Noun
    negatives: Noun
    negative: Noun
    false_alarms: Noun
    false_alarm: Noun
    clusters: Noun
    cluster: Noun


def nouns(w: "Language", words: Words, description: Description) -> Nouns:
    """Only an English singular is guessed. Elsewhere the language's own word stands in, as in `1 Fall`."""
    is_english = w.language == ENGLISH

    def pair(many: str | None, one: str | None, usual: tuple[str, str], **fields: str) -> list[Noun]:
        if many and (one or is_english):
            return w.grammar.nouns(clean(many), clean(one or singular(many)))
        return [
            w.grammar.nouns(clean(own))[0] if own else built_in(message, key, fields)
            for own, message, key in zip((many, one), usual, ("cases", "case"), strict=True)
        ]

    def built_in(message: str, head: str, fields: dict[str, str]) -> Noun:
        noun, inside = w.grammar.nouns(w.say(message, **fields))[0], fields.get(head)
        return Noun(noun, inside.gender) if isinstance(inside, Noun) else noun

    of_rows, of_clusters = _rows_and_clusters(words, description, is_english)
    cases, case = pair(*of_rows, (N_("cases"), N_("case")))
    positive, negative = _labels(w, description)
    unnamed = _OTHER if positive or words.positives or description.positive is None else _NEGATIVE
    parts = {"cases": cases, "case": case}
    return Nouns(
        cases,
        case,
        *pair(words.positives, words.positive, _LABELLED if positive else _POSITIVE, label=positive, **parts),
        *pair(words.negatives, words.negative, _LABELLED if negative else unnamed, label=negative, **parts),
        *pair(words.false_alarms, words.false_alarm, (N_("false alarms"), N_("false alarm"))),
        *pair(*of_clusters, (N_("clusters"), N_("cluster"))),
    )


def _rows_and_clusters(words: Words, description: Description, is_english: bool) -> tuple[_Given, _Given]:
    """400 customers seen monthly make 4,800 rows, which must not be counted as customers too."""
    own, unnamed = (words.cases, words.case), (None, None)
    if words.clusters:
        is_taken = description.groups_cases and words.clusters == words.cases
        return unnamed if is_taken else own, (words.clusters, words.cluster)
    if is_english and (thing := _thing_named_by(description.cluster_name, words.cases or "")):
        return own, (thing, None)
    if not description.groups_cases:
        return own, own
    # In another language, a column's name can't show that the cases are not the clusters.
    name = _name_in(description.cluster_name)
    is_the_same = is_english or (len(name) > 3 and f" {name}" in f" {words.cases or ''}".casefold())
    return unnamed, own if is_the_same else unnamed


def _name_in(column: str | None) -> str:
    words = re.split(r"[\W_]+", inflection.underscore(column or ""))
    return " ".join(word for word in words if not _ID_WORD.fullmatch(word))


def _thing_named_by(column: str | None, cases: str) -> str | None:
    """`customers`, for `CustomerID`; None if that says nothing, or is the word for the cases."""
    name = _name_in(column)
    if not re.fullmatch(r"[a-z ]{4,30}", name):
        return None
    plural, head = inflection.pluralize(name), _QUALIFIER.split(cases.casefold())[0]
    is_the_same = head.endswith(plural) or re.fullmatch(rf"{name}\w{{0,3}}", head)
    return None if is_the_same else plural


def singular(plural: str) -> str:
    """`customers` to `customer`, and `patients with diabetes` to `patient with diabetes`."""
    if re.search(r" (who|that|which) ", plural):
        return f"of the {plural}"  # The verb would have to change too; this reads well after "one" or "each".
    head, *rest = _QUALIFIER.split(plural, maxsplit=1)
    # inflect knows a few more words, but takes over a second to import.
    one = head.removesuffix("es") if head.endswith("viruses") else inflection.singularize(head)
    return " ".join([one, *rest])


def _labels(w: "Language", description: Description) -> tuple[str, str]:
    """What marks out each class, if anything. Yes and 1 say little, so the column's name stands in."""
    if description.positive is None:
        return "", ""
    negative, positive = description.classes
    column = description.actual_name
    if positive.casefold() in _YES:
        return "" if _SAYS_NOTHING.fullmatch(column) else w.label(column), ""
    if positive.casefold() in _NO and not _SAYS_NOTHING.fullmatch(column):
        return w.label(f"{column}: {positive}"), ""
    return w.label(positive), negative and w.label(negative)
