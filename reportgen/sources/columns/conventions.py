"""The words with which people name their own columns, where no tool did. The values must always agree."""

import re
from typing import Literal

from reportgen.frozen import frozen
from reportgen.sources.structure.vocabulary import is_named, words

Kind = Literal["logit", "probability", "score", "prediction", "decision"]

# A name with words of several kinds is of the first.
_KINDS: dict[Kind, str] = {
    "logit": "logits?",
    "probability": "probability|probabilities|probas?|probs?|softmax|p",
    "score": "scores?|risk|confidence|conf",
    "prediction": "predictions?|predicted|predict|y?preds?|y?hat",
    "decision": "decision|classification",  # As often a person's as the model's.
}
_BEFORE = "y|model|class|label|output|raw"
_AFTER = "labels?|class|value|idx|index|id|name|of"
_GAP = r"[_ .:(]+|-(?!\d)|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)"
_KIND = "|".join(_KINDS.values())
_PREDICTION = (
    rf"(?:(?P<before>.+?)(?:{_GAP}))??(?P<form>(?:(?i:{_BEFORE})(?:{_GAP}))*(?i:{_KIND})"
    rf"(?:(?:{_GAP})(?i:{_KIND}|{_AFTER}))*)(?:(?:{_GAP})(?P<after>.+?)\)?)?"
)

# These patterns are for a whole name, as `words` writes it.
# Whether a prediction was right, and then every column that is about one but is neither it nor the truth.
VERDICT = (
    r"(.* )?((in)?correct(ly)?|wrong|errors?|match(es)?|misclassified|(true|false) (positive|negative))"
    r"( .*)?"
)
ABOUT = (
    rf"{VERDICT}|(.* )?(loss|weights?|rate|ratio|share|threshold|cut ?off|std|rank|band|bucket|decile|time"
    r"|date|count|p value)( .*)?"
)
_TRUE = r"(y ?)?(true|truth|actuals?|ground ?truth|gold(en)?|gt)"
_NOUN = r"(y|labels?|class(es)?|targets?|outcomes?|values?|category|standard|test|idx|index|id|name)"
# Only the truth is called this.
TRUTH = (
    rf"({_NOUN} )*({_TRUE}|observed|obs|expected)( {_NOUN})*|(real|reference|correct)( {_NOUN})+"
    r"|y ?(test|val|valid|real)"
)
# So may an input be, or the model's own answer.
LIKELY_TRUTH = rf"y|(test )?(target|outcome)( {_NOUN})*|{_TRUE} .+|.+ {_TRUE}"
LABEL = rf"(test )?(labels?|class)( {_NOUN})*"
ONE_HOT = rf"(?i)((?:(?:{_TRUE}|y|is|label|class|target)[_ .])+)(?P<c>.+)"  # This one is for the name itself.

NEGATED = r"(.* )?(no|not|non)( .*)?"  # A score for `no churn` runs the other way.

COUNT = r"n|count|freq|frequency|cases"
WEIGHT = r"(sample |sampling )?weights?|wt"
MODEL = r"model( ?(name|id|version))?|classifier|algorithm"
ID = r"(.* )?(id|key)|customer|row|index|column \d+|unnamed \d+"
TIME = r"(.* )?(date|time|timestamp|day|week|month|at|on)( .*)?"


@frozen
class PredictionName:
    """`rf_prob_yes` has the owner `rf`, the form `prob` and the stem `yes`. `rf_prob` has the stem `rf`."""

    kind: Kind
    owner: str
    form: str
    stem: str  # A class, a model, the target or nothing.


def prediction_name(name: str) -> PredictionName | None:
    match = re.fullmatch(_PREDICTION, name)
    if not match or is_named(name, TRUTH):
        return None
    before, after = match["before"] or "", match["after"] or ""
    form = words(re.sub(r"(?<=[A-Za-z])(?=\d)", " ", match["form"]))
    kind = next(kind for kind, pattern in _KINDS.items() if re.search(rf"\b({pattern})\b", form))
    return PredictionName(kind, before if after else "", form, after or before)


def may_be_decisions(name: str) -> bool:
    """SAS calls them `I_<y>`."""
    parsed = prediction_name(name)
    is_predicted = parsed and ("pred" in parsed.form or parsed.kind in ("prediction", "decision"))
    is_label = is_named(name, LABEL, "i .+", "(.* )?labels?( .*)?")
    return bool(is_predicted or is_label) and not is_named(name, TRUTH, VERDICT)
