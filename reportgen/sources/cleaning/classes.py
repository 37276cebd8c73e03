"""Settles the classes and the positive one from the distinct labels. Pure functions."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import field, replace
from difflib import get_close_matches

from reportgen.errors import InputError, listing, suggestion
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.cleaning import codings
from reportgen.sources.cleaning.codings import Labels
from reportgen.sources.columns.names import tidy
from reportgen.sources.columns.roles import Roles
from reportgen.sources.parsing.labels import class_named, conventional, key, natural, partner, side, unprinted
from reportgen.sources.predictions import NO_CLASS, STAND_INS

Tally = Mapping[str, int]  # Each distinct value of a column, as text, to its number of rows.


@frozen
class Classes:
    names: tuple[str, ...]  # With two: (negative, positive).
    positions: Mapping[str, int]  # The key of every known spelling to its place in `names`.
    # The rest go by a label column's fixed name. Each old label's key to its new name:
    renames: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Each stray answer's key to its spelling, commonest first.
    strays: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def index(self, label: str, role: str = "") -> int | None:
        """None for a missing value. With `role`, the label is as that column writes it."""
        return self.positions.get(self.key(label, role))

    def key(self, label: str, role: str) -> str:
        return key(self.renames.get(role, {}).get(key(label), label))

    def require(self, label: str, flag: str) -> int:
        if (index := self.index(label)) is None:
            raise InputError(f"{flag} {label!r} isn't one of the classes. {suggestion(label, self.names)}")
        return index


def settle_classes(tallies: Mapping[str, Tally], roles: Roles, settings: Settings) -> Classes:
    """`tallies` holds `actual` and each column of predicted labels, under their fixed names."""
    renames = _renames(tallies, roles, settings)
    named = [
        renames[f"predicted_{m}"].get(key(label), label)
        for m, model in enumerate(roles.models)
        for label in model.class_scores
    ]
    declared = {key(label) for label in [*settings.classes, *named, settings.positive or ""]} - {""}
    labels = {
        role: Labels.of(roles.labels[role].name, tally, renames[role], declared)
        for role, tally in tallies.items()
    }
    _check_labels(labels, declared)
    strays = _strays(labels, declared, roles, settings)
    columns = {
        role: {k: name for k, name in found.spelled.items() if k not in strays.get(role, ())}
        for role, found in labels.items()
    }

    # Where several places spell one class, the settings come first and then the true classes.
    spelled: dict[str, str] = {}
    given = {key(c): c for c in (*settings.classes, *roles.named_classes)}
    for found in [given, *columns.values(), {key(c): c for c in named}]:
        spelled |= {k: unprinted(name) for k, name in found.items() if k not in spelled}
    groups = _group(spelled, merge=len(settings.classes) <= 2)
    if settings.classes:
        _check_listed(groups, spelled, columns, roles, settings)
    elif len(groups) > 2:
        groups.sort(key=lambda group: (group[0] in STAND_INS, natural(spelled[group[0]])))
    if len(groups) > limits.CLASSES:
        raise limits.too_many(roles.actual.name, "actual")

    names = [spelled[group[0]] for group in groups]
    if len(groups) > 2 and not (settings.classes and settings.positive):
        _check_several(names, strays, roles, settings)
        positions = {k: n for n, group in enumerate(groups) for k in group}
        return Classes((*names, NO_CLASS) if strays else tuple(names), positions, renames, strays)
    return replace(_two(groups, spelled, roles, settings), renames=renames, strays=strays)


def _renames(tallies: Mapping[str, Tally], roles: Roles, settings: Settings) -> dict[str, dict[str, str]]:
    """A model's class scores are named as its predicted labels are, so every model has an entry."""
    found = {
        f"predicted_{m}": codings.renames_for(model.predicted.name if model.predicted else None, settings)
        for m, model in enumerate(roles.models)
    }
    if settings.relabel:
        codings.check_renames(list(tallies.values()), [*roles.labels.values()][-1].name, settings)
    unlabelled = dict.fromkeys(map(key, settings.unlabelled), "")
    return found | {"actual": codings.renames_for(roles.actual.name, settings) | unlabelled}


def _group(keys: Collection[str], merge: bool) -> list[list[str]]:
    """The keys of each class. `Yes` beside `1` or `TRUE` is one class, unless other labels are there."""
    if merge and conventional(keys):
        return [group for wanted in (False, True) if (group := [k for k in keys if side(k) == wanted])]
    return [[k] for k in keys]


def _check_labels(labels: Mapping[str, Labels], declared: Collection[str]) -> None:
    actual, predicted = labels["actual"], [found for role, found in labels.items() if role != "actual"]
    for role, found in labels.items():
        codings.check_number(found, role, () if found is actual else {*actual.keys, *declared})
        codings.check_fractions(found, declared)
    codings.check_furniture(actual, predicted, declared)
    codings.check_unlabelled(actual, predicted, declared)
    for found in predicted:
        codings.check_coding(found, actual, declared)


def _strays(
    labels: Mapping[str, Labels], declared: Collection[str], roles: Roles, settings: Settings
) -> dict[str, dict[str, str]]:
    known = {*labels["actual"].keys, *declared}
    is_listed = bool(settings.classes or any(model.class_scores for model in roles.models))
    needs_two = settings.positive or roles.has_single_score
    is_complete = is_listed or bool(needs_two and len(_group(known, merge=True)) > 1)
    found = {
        role: {k: said.spelled[k] for k in codings.strays(said, known, is_complete)}
        for role, said in labels.items()
    }
    return {role: answers for role, answers in found.items() if answers}


def _check_listed(
    groups: Sequence[Sequence[str]],
    spelled: Mapping[str, str],
    columns: Mapping[str, Mapping[str, str]],
    roles: Roles,
    settings: Settings,
) -> None:
    listed = {key(label) for label in settings.classes}
    if len(listed) < max(2, len(settings.classes)):
        raise InputError(f"--classes needs two or more different classes: {listing(settings.classes)}.")
    for first, *_ in groups:
        if first not in listed:
            holder = next((roles.labels[r].name for r, found in columns.items() if first in found), None)
            place = f"Column {holder!r} holds" if holder else "There is a score for"
            raise InputError(
                f"{place} {spelled[first]!r}, which isn't in --classes ({listing(settings.classes)}). "
                "Add it there, rename it with --relabel, or mark a true class as not known with --unlabelled."
            )


def _check_several(
    names: Sequence[str], strays: Mapping[str, Mapping[str, str]], roles: Roles, settings: Settings
) -> None:
    for role, answers in strays.items() if settings.ordered else ():
        raise InputError(
            f"Column {roles.labels[role].name!r} holds {listing(answers.values(), 3)}, which --ordered can't "
            "place among the classes. Give each a class with --relabel OLD=NEW, or drop --ordered."
        )
    if settings.ordered and not settings.classes and any(natural(name)[0] for name in names):
        raise InputError(f"--ordered needs the order of {listing(names)}. Give it with --classes.")
    if settings.positive or roles.has_single_score:
        given = "--positive" if settings.positive else "A single score"
        raise InputError(
            f"{given} needs two classes, but {listing(f.name for f in roles.labels.values())} "
            f"hold{'s' if len(roles.labels) == 1 else ''} {len(names)}: {listing(names)}. Rename any stray "
            "label with --relabel, or leave its rows out with --unlabelled. "
            "To set one class against the rest, give both --classes and "
            "--positive. To report on every class, give each its score with --class-score."
        )


def _two(groups: list[list[str]], spelled: Mapping[str, str], roles: Roles, settings: Settings) -> Classes:
    wanted = _positive(groups, spelled, roles, settings)
    positives = next((group for group in groups if wanted in group), None)
    if positives is None:
        positives = next((group for group in groups if _same_side(wanted, group, spelled)), [])
    others = [group for group in groups if group is not positives]
    if positives:
        positive = spelled[positives[0]]
    elif settings.positive:
        _check_absent(settings.positive, [spelled[group[0]] for group in others], roles)
        positive = tidy(settings.positive)
    else:
        positive = partner(spelled[others[0][0]])
    rest = f"not {positive}" if others else partner(positive)
    negative = spelled[others[0][0]] if len(others) == 1 else rest
    positions = {key(negative): 0} | {k: 0 for group in others for k in group}
    positions |= dict.fromkeys([*positives, wanted, key(positive)], 1)
    if conventional(positions) and side(key(positive)) != side(key(negative)):
        ours = side(key(positive))
        positions |= {k: int(side(k) == ours) for k in ("1", "0", "true", "false", "yes", "no")}
    classes = Classes((negative, positive), positions)
    _check_score_names(classes, roles, settings)
    return classes


def _same_side(wanted: str, group: Sequence[str], keys: Collection[str]) -> bool:
    return conventional({*keys, wanted}) and side(wanted) == side(group[0])


def _positive(groups: list[list[str]], spelled: Mapping[str, str], roles: Roles, settings: Settings) -> str:
    """The positive class's key."""
    if given := settings.positive or roles.positive:
        return key(given)
    if not groups:
        raise InputError(f"Column {roles.actual.name!r} is empty in every row. Give --actual the true class.")
    if conventional(spelled):
        return next((k for k in spelled if side(k)), key(partner(spelled[groups[0][0]])))
    if settings.missing_outcome == "negative" and len(groups) == 1:
        return groups[0][0]
    named = set(_named_classes(roles, spelled, settings).values())
    if len(named) == 1:
        return named.pop()
    names = sorted((spelled[group[0]] for group in groups), key=natural)
    raise InputError(
        f"Which class is the one of interest? Column {roles.actual.name!r} holds {listing(names)}. "
        "Name it with --positive."
    )


def _check_absent(positive: str, others: Sequence[str], roles: Roles) -> None:
    """Data with no positives gets a report, but a misspelt positive class must not."""
    keys = [key(other) for other in others]
    opposite = conventional({*keys, key(positive)})
    if len(others) > 1 or (not opposite and get_close_matches(key(positive), keys, cutoff=0.7)):
        raise InputError(
            f"--positive {positive!r} isn't among the labels in {roles.actual.name!r}. "
            + suggestion(positive, others)
        )


def _named_classes(roles: Roles, keys: Collection[str], settings: Settings) -> dict[str, str]:
    """Each score column that is named for a class, to that class's key."""
    names = [model.score.name for model in roles.models if model.score and not model.confidence]
    renames = codings.renames_for(None, settings)
    named = {name: class_named(name, roles.actual.name, {*keys, *renames}) for name in names}
    named = {name: k and key(renames.get(k, k)) for name, k in named.items()}
    # In p1, p2, p3 the digits number the models.
    numbering = {re.sub(r"\d+$", "", name) for name in names if name[-1:].isdigit() and not named[name]}
    return {name: k for name, k in named.items() if k and re.sub(r"\d+$", "", name) not in numbering}


def _check_score_names(classes: Classes, roles: Roles, settings: Settings) -> None:
    for column, named in _named_classes(roles, classes.positions, settings).items():
        if classes.positions.get(named) == 0 and settings.score_is is None:
            negative, positive = classes.names
            raise InputError(
                f"The score column {column!r} is named for the class {negative!r}, but the positive class is "
                f"{positive!r}. Pass the score for {positive!r}, or use --positive {negative!r}. If the name "
                "misleads, add --score-is positive."
            )
