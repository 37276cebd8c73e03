"""Labels that aren't classes: marks for "not known", rows that aren't data, other codings and stray answers.

Each would otherwise pass for one more class, and the model would get the blame. Pure functions.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from reportgen.errors import InputError, listing
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.columns.names import fold, tidy
from reportgen.sources.parsing.labels import MISSING, NOT_KNOWN, conventional, key, natural, side

# Each is matched against a whole key.
_NO_ANSWER = (
    rf"{NOT_KNOWN}|none|unsure|not sure|uncertain|unclear|undecided|maybe|abstain(ed)?|refus(al|ed)"
    r"|no answer|invalid|.*error|failed|timeout|unpars\w+"
)
_TOTALS = r"(grand |sub)?totals?|sum"
_KINDS_OF_COLUMN = r"class|meta|discrete|continuous|nominal|categorical|string"  # As Orange writes them.

# Labels that are never true, in so many rows, stand in for a true class that is never predicted.
_STAND_IN_ROWS, _STAND_IN_SHARE = 5, 0.1


@frozen
class Labels:
    """One column's labels by their keys, commonest first."""

    column: str
    spelled: Mapping[str, str]  # The commonest spelling.
    rows: Mapping[str, int]

    @classmethod
    def of(
        cls, column: str, tally: Mapping[str, int], renames: Mapping[str, str], declared: Collection[str]
    ) -> "Labels":
        counts: Counter[str] = Counter()
        for text, rows in tally.items():
            counts[tidy(renames.get(key(text), text))] += rows
        spelled: dict[str, str] = {}
        by_key: Counter[str] = Counter()
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            if key(text) not in MISSING or key(text) in declared:
                spelled.setdefault(key(text), text)
                by_key[key(text)] += counts[text]
        return cls(column, spelled, by_key)

    @property
    def keys(self) -> set[str]:
        return set(self.spelled)

    def matching(self, pattern: str) -> list[str]:
        return [k for k in self.spelled if re.fullmatch(pattern, k)]

    def share(self, keys: Collection[str]) -> float:
        return sum(self.rows[k] for k in keys) / max(sum(self.rows.values()), 1)

    def __str__(self) -> str:
        return f"{self.column!r} ({listing(sorted(self.spelled.values(), key=natural), 6)})"


def renames_for(column: str | None, settings: Settings) -> dict[str, str]:
    """Each old label's key to its new name. An entry that starts with `column:` is for that column alone."""
    prefix = f"{fold(column or '')}:"
    own = {
        fold(old).removeprefix(prefix): new
        for old, new in settings.relabel.items()
        if column and fold(old).startswith(prefix)
    }
    return {key(old): new for old, new in (settings.relabel | own).items()}


def check_renames(held: Sequence[Collection[str]], example: str, settings: Settings) -> None:
    """`0=1,1=2` is meant to bring one column into line with another, and would move both."""
    shared = renames_for(None, settings)
    chained = [key(new) for old, new in shared.items() if key(new) in shared and key(new) != old]
    codings = {frozenset(map(key, texts)) - MISSING for texts in held}
    if len(codings) > 1 and (both := [k for k in chained if all(k in coding for coding in codings)]):
        raise InputError(
            f"--relabel would rename {both[0]!r} in both the true and the predicted column, though they are "
            f"coded differently. Put the column's name before each label, as in {example}:{both[0]}="
            f"{shared[both[0]]}."
        )


def check_furniture(actual: Labels, predicted: Sequence[Labels], declared: Collection[str]) -> None:
    """A row of totals, or one more row of the header."""
    columns = [actual, *predicted]
    every = {k for labels in columns for k in labels.spelled}
    if len(every) <= 2:
        return
    for labels in columns:
        if totals := [k for k in labels.matching(_TOTALS) if k not in declared]:
            raise InputError(
                f"Column {labels.column!r} holds {labels.spelled[totals[0]]!r}, which looks like a row of "
                "totals. Remove that row. If it is a class, list the classes in --classes."
            )
    if predicted and all(key(labels.column) in labels.keys - set(declared) for labels in columns):
        raise InputError(
            f"Column {actual.column!r} holds its own name, so the header seems to be repeated among the "
            "rows. Remove that row, or give each file separately."
        )
    if kinds := [k for k in actual.matching(_KINDS_OF_COLUMN) if actual.rows[k] == 1 and k not in declared]:
        raise InputError(
            f"Column {actual.column!r} holds {actual.spelled[kinds[0]]!r} once, which looks like part of a "
            "header of several rows. Keep only the row of names. If it is a class, list the classes in "
            "--classes."
        )


def is_kind_of_column(text: str) -> bool:
    return bool(re.fullmatch(_KINDS_OF_COLUMN, key(text)))


def check_fractions(labels: Labels, declared: Collection[str]) -> None:
    fractions = [k for k in labels.matching(r"0?[.,]\d+|\d[.,]?\d*e-\d+") if k not in declared]
    if fractions and labels.keys <= {*fractions, "0", "1"}:
        raise InputError(
            f"Column {labels.column!r} holds fractions ({listing(fractions, 3)}), so it looks like a score. "
            "Pass it to --score, and give --actual the true class. If they are classes, list them in "
            "--classes."
        )


def check_unlabelled(actual: Labels, predicted: Sequence[Labels], declared: Collection[str]) -> None:
    """A mark for "not known" among the true classes, which no model ever says."""
    said = {*declared, *(k for labels in predicted for k in labels.spelled)}
    for mark in actual.matching(NOT_KNOWN):
        is_one_of_two = conventional(actual.keys) or (mark.isalpha() and len(actual.keys) <= 2)
        is_on_scale = mark == "-1" and "-2" in actual.keys
        if not (mark in said or is_one_of_two or is_on_scale):
            text = actual.spelled[mark]
            raise InputError(
                f"Column {actual.column!r} holds {text!r} in {actual.rows[mark]:,} of its rows, which looks "
                f"like a mark for “not known”. To leave those rows out, give --unlabelled {text!r}. If it is "
                "a class, list the classes in --classes."
            )


def check_coding(labels: Labels, actual: Labels, declared: Collection[str]) -> None:
    """The predictions must name the classes as the truth does."""
    known = {*actual.keys, *declared}
    synonyms = _synonyms(labels, known)
    foreign = labels.keys - known - synonyms
    true, said = _whole_numbers(actual.keys), _whole_numbers(labels.keys)
    # Where only one class is true, the other may well be all that is predicted.
    is_one_kind = len(actual.keys) == 1 and (bool(true) == bool(said) or foreign != labels.keys)
    if not actual.keys or not foreign or is_one_kind:
        return
    shifts = [by for by in (1, -1) if said and {n + by for n in said} <= true]
    is_other_pair = len(actual.keys) == len(said) == 2 and true | said <= {-1, 0, 1, 2}
    answers = foreign - set(labels.matching(_NO_ANSWER))
    stands_in = (
        any(side(k) not in map(side, synonyms) for k in actual.keys - labels.keys)
        and sum(labels.rows[k] for k in answers) >= _STAND_IN_ROWS
        and labels.share(answers) >= _STAND_IN_SHARE
    )
    if foreign == labels.keys or shifts or is_other_pair or stands_in:
        pairs = "OLD=NEW,OLD=NEW"
        if said & true:  # These would be renamed in the true classes too.
            pairs = ",".join(
                f"{labels.column}:{n}={n + shifts[0] if shifts else 'NEW'}" for n in sorted(said)
            )
        raise InputError(
            f"The predicted labels in {labels} don't match the classes in {actual}. Say which is which, as "
            f"in --relabel {pairs!r}. If these are all different classes, list them in --classes."
        )


def strays(labels: Labels, known: Collection[str], is_complete: bool) -> list[str]:
    """The keys of answers that are no class at all. Unless `is_complete`, `known` may lack a rare class."""
    synonyms = _synonyms(labels, known)
    foreign = [k for k in labels.spelled if k not in known and k not in synonyms]
    if conventional(known) and not _whole_numbers(known):
        is_complete |= len({side(k) for k in (*known, *synonyms)}) == 2
    possible = set() if is_complete else {k for k in foreign if could_be_class(k, known)}
    # Free text makes up more answers than there are classes.
    if len(known) < 2 or len(possible) <= len(known) or _whole_numbers(possible):
        foreign = [k for k in foreign if k not in possible]
    return foreign


def check_number(labels: Labels, role: str, known: Collection[str]) -> None:
    """A model may word its answers in many ways, so long as some are classes."""
    if len(labels.keys) > limits.CLASSES and labels.share(labels.keys & set(known)) < _STAND_IN_SHARE:
        raise limits.too_many(labels.column, role)


def _synonyms(labels: Labels, known: Collection[str]) -> set[str]:
    """Other ways to write the known yes and no. Beside 0, −1 is neither."""
    found = {k for k in labels.keys if k not in known and conventional({*known, k})}
    return found - {"-1"} if "0" in found else found


def could_be_class(label: str, known: Collection[str]) -> bool:
    """Whether it is written as the classes are: a number among numbers, and no sentence among words."""
    if not known or label in known or conventional({*known, label}):
        return True
    if numbers := _whole_numbers(known):
        return any(n >= 0 or min(numbers) < 0 for n in _whole_numbers([label]))
    marks = set(re.findall(r"[^\w\s-]", label)) - set("".join(known))
    is_short = len(label.split()) <= 1 + max(len(k.split()) for k in known)
    return is_short and not marks and not re.fullmatch(_NO_ANSWER, label)


def _whole_numbers(keys: Collection[str]) -> set[int]:
    """Empty unless they all are."""
    return set(map(int, keys)) if all(re.fullmatch(r"-?\d{1,18}", k) for k in keys) else set()
