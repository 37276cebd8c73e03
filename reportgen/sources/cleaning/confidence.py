"""Tells the positive class's score from confidence in the predicted label.

Read as the former, the latter gives a plausible and wrong AUC. Its sign is that the predicted labels, which
hold both classes, follow from no cut-off on the score as it stands, but do once it is converted. At the usual
cut-off, every score is then at least 0.5, or 50 in percent.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.cleaning import contradictions
from reportgen.sources.cleaning.classes import Classes
from reportgen.sources.cleaning.mappings import recode
from reportgen.sources.cleaning.profile import Profile, Ranges
from reportgen.sources.cleaning.typed_rows import read_rows
from reportgen.sources.columns.conventions import may_be_decisions
from reportgen.sources.columns.inspection import Inspector
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.columns.roles import ModelRoles, Roles
from reportgen.sources.columns.tools import CONFIDENCE
from reportgen.sources.parsing.labels import MISSING, key
from reportgen.sources.predictions import Note
from reportgen.sources.source import Source

_SAMPLE = 5_000
# How far rounding can take a probability outside 0 to 1, as a share of the scores' spread.
_HAIR = 1e-3

Meaning = Literal["positive", "confidence", "doubtful", "opposite"]
# Profiles the scores with another column in the place of `actual`, unless that can't hold labels.
ReadBeside = Callable[[Field], Profile | None]


def judge(ranges: Ranges, model: ModelRoles) -> Meaning:
    """What one model's score means, from its range under each predicted label."""
    if not ranges:
        return "positive"
    whole = _whole([end for ends in ranges.values() for end in ends])
    lows = [lowest / whole if whole else 0 for lowest, _ in ranges.values()]
    if len(ranges) == 1:  # Under the positive label alone, both readings are the same.
        is_sure = whole and max(ranges.values())[1] > whole / 2
        return "confidence" if model.confidence and is_sure else "positive"
    converts, follows = sum(lows) >= 1 - _HAIR, ranges[0][1] <= ranges[1][0]
    if model.confidence:
        return "confidence" if converts else "positive" if follows else "doubtful"
    if model.inferred and ranges[1][1] < ranges[0][0] and min(lows) < 0.5:
        return "opposite"
    return "doubtful" if converts and not follows else "positive"


def _whole(ends: Sequence[float]) -> int | None:
    """What stands for certainty among these scores, if they can be shares at all."""
    low, high = min(ends), max(ends)
    for whole in (1, 100):
        hair = _HAIR * min(high - low, whole)
        if low >= -hair and high <= whole + hair and (whole == 1 or high > 50):
            return whole
    return None


def settle_meanings(
    profile: Profile, beside: ReadBeside, roles: Roles, classes: Classes, settings: Settings
) -> Roles:
    """Roles in which `confidence` is certain. A score that is only suspected of being that is refused."""
    models, notes = [], list(roles.notes)
    for m, model in enumerate(roles.models):
        if model.class_scores and settings.score_is != "positive":
            if len(model.class_scores) == len(classes.names) == 2:
                contradictions.check_complementary(profile, m, model)
            contradictions.check_order(profile, m, model, classes)
        if model.score and len(classes.names) == 2:
            if settings.score_is is None:
                model = replace(model, confidence=_is_confidence(profile, beside, m, roles, classes))
            # Confidence in an answer that is no class says nothing of either class.
            if model.score and model.confidence and f"predicted_{m}" not in classes.strays:
                facts = {"column": model.score.name, "label": classes.names[1]}
                notes.append(Note("confidence_converted", facts))
        models.append(_with_scale(profile, m, model, classes))
    return replace(roles, models=tuple(models), notes=tuple(notes))


def _is_confidence(profile: Profile, beside: ReadBeside, m: int, roles: Roles, classes: Classes) -> bool:
    model, score = roles.models[m], f"score_{m}"
    is_high, meanings = _is_high(profile, score), set()
    if model.predicted and (is_high or model.inferred or model.confidence):
        meanings = _meanings(profile, score, f"predicted_{m}", model)
    elif is_high:
        meanings = _by_unnamed_labels(profile, beside, score, roles)
    _refuse_doubt(meanings, roles.scores[score], classes)
    return meanings == {"confidence"} or (model.confidence and not meanings)


def _with_scale(profile: Profile, m: int, model: ModelRoles, classes: Classes) -> ModelRoles:
    """Notice confidence in percent, and probabilities that rounding took just outside 0 to 1."""
    scores = [f"score_{m}"] if model.score else [f"score_{m}_{n}" for n in range(len(model.class_scores))]
    ends = [end for score in scores for end in profile.range(score)]
    if not ends or model.is_margin or (model.confidence and len(classes.names) > 2):
        return model
    whole = _whole(ends)
    if model.score and model.confidence and not whole:
        raise InputError(
            f"Column {model.score.name!r} is neither from 0 to 1 nor in percent, so it can't be converted "
            "from confidence. Rescale it, or give --predicted alone."
        )
    if not whole or (whole == 100 and not model.confidence):
        return model
    return replace(model, in_percent=whole == 100, overshoots=min(ends) < 0 or max(ends) > whole)


def _is_high(profile: Profile, score: str) -> bool:
    """Whether some model has no score below 0.5."""
    scores, models = profile.groups[profile.ends(score)[0]], profile.groups.get_column("model", default=None)
    for step in (len(scores) // _SAMPLE + 1, 1):  # A sample nearly always settles it.
        low = scores.gather_every(step) < 0.5
        if models is None and low.any():
            return False
        if models is not None and models.gather_every(step).filter(low).n_unique() - 1 == models.max():
            return False
    return True


def _meanings(profile: Profile, score: str, predicted: str, model: ModelRoles) -> set[Meaning]:
    """One for each stacked model."""
    found = profile.ranges_by(predicted, score)
    return {judge({c: ends for c, ends in ranges.items() if c < 2}, model) for ranges in found}


def read_beside(source: Source, roles: Roles, settings: Settings, column: Field) -> Profile | None:
    if not 0 < len(Inspector(source).labels(column, whole=True)) <= limits.CLASSES:
        return None
    return Profile(read_rows(source, replace(roles, actual=column), settings), source)


def _by_unnamed_labels(profile: Profile, beside: ReadBeside, score: str, roles: Roles) -> set[Meaning]:
    """Judge a score by two predicted labels that the source holds but the settings don't name.

    They may be coded unlike the classes, so either may be the positive one.
    """
    for column in profile.source.columns.all():
        may_decide = column.name != roles.actual.name and column.is_scalar and may_be_decisions(column.name)
        if not (may_decide and (found := beside(column))):
            continue
        labels = found.distinct("actual", column)
        if len(pair := sorted(set(map(key, labels.texts)) - MISSING)) == 2:
            readings = []
            for negative, positive in (pair, pair[::-1]):
                codes = pl.Series([{negative: 0, positive: 1}.get(key(text)) for text in labels.texts])
                coded = found.cleaned({"actual": recode("actual", labels.values, codes)})
                readings.append(_meanings(coded, score, "actual", ModelRoles(score)))
            return {"doubtful"} if all("doubtful" in reading for reading in readings) else set()
    name = fold(roles.scores[score].name)
    is_named = name in CONFIDENCE or "confidence" in name
    whole = _whole(ends := profile.range(score)) if is_named else None
    return {"doubtful"} if whole and ends[0] >= whole / 2 else set()


def _refuse_doubt(meanings: set[Meaning], score: Field, classes: Classes) -> None:
    negative, positive = classes.names
    if "opposite" in meanings:
        raise InputError(
            f"Column {score.name!r} is highest where the prediction is {negative!r}, so it isn't the score "
            f"for {positive!r}. Use --positive {negative!r}, or give --score the score for {positive!r}."
        )
    if "doubtful" in meanings or len(meanings) > 1:
        raise InputError(
            f"Column {score.name!r} looks like confidence in the predicted label, not the probability of "
            f"{positive!r}. Read as a score, it would give a wrong AUC. If it is confidence, give "
            "--predicted and --score-is confidence; if not, give --score-is positive."
        )
