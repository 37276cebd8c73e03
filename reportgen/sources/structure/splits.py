"""Which rows are training, validation and test rows."""

from collections.abc import Sequence
from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.errors import InputError, listing
from reportgen.sources.columns.conventions import NEGATED
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.parsing.labels import MISSING, conventional, key, side
from reportgen.sources.predictions import SPLIT, Note
from reportgen.sources.structure import vocabulary
from reportgen.sources.structure.survey import Survey
from reportgen.sources.structure.vocabulary import PARTS, Part, is_named, words


def with_split(survey: Survey, roles: Roles) -> Roles:
    if given := survey.given("split"):
        return _split_by(survey, roles, given, _parts(given, survey.values(given)))
    if survey.settings.split:
        return roles
    named = [
        column
        for column in survey.columns
        if is_named(column.name, vocabulary.SPLIT, vocabulary.IS_TRAINING)
        and (column.is_text or is_named(column.name, vocabulary.IS_TRAINING))
    ]
    found = [(column, _parts(column, survey.values(column))) for column in named]
    splits = [(c, parts) for c, parts in found if survey.is_free(c) and _is_split(c, set(parts.values()))]
    if splits[1:]:
        raise InputError(
            f"The columns {listing(column.name for column, _ in splits)} each mark training and held-out "
            "rows. Name the one to use with --split, or give --split none."
        )
    if splits:
        return _split_by(survey, roles, *splits[0])
    notes = [
        Note("training_rows", {"column": column.name})
        for column, parts in found
        if "train" in parts.values() and None not in parts.values()
    ]
    return replace(roles, notes=(*roles.notes, *notes[:1]))


def _is_split(column: Field, parts: set[Part | None]) -> bool:
    """`test` beside `control` is an experiment, and `dev`, `test` and `prod` are environments."""
    if parts == {"train", None}:
        return is_named(column.name, vocabulary.PLAINLY_SPLIT)
    return len(parts - {None}) > 1 and ("train" in parts or None not in parts)


def _parts(column: Field, values: Sequence[str | None]) -> dict[str, Part | None]:
    """The part that each value names, if it names one."""
    texts = [text for text in values if text is not None and key(text) not in MISSING]
    # What a yes stands for. `train_test` doesn't say, and `not_train` could leave either other part.
    marked = set(filter(None, map(_part_named, words(column.name).split())))
    if len(marked) == 1 and not is_named(column.name, NEGATED) and conventional(set(map(key, texts))):
        named = marked.pop()
        other: Part = "test" if named == "train" else "train"
        return {text: named if side(key(text)) else other for text in texts}
    return {text: _part_named(text) for text in texts}


def _part_named(text: str) -> Part | None:
    return next((part for part, pattern in PARTS.items() if is_named(text, pattern)), None)


def _split_by(survey: Survey, roles: Roles, column: Field, parts: dict[str, Part | None]) -> Roles:
    if unknown := [text for text, part in parts.items() if part is None]:
        raise InputError(
            f"Column {column.name!r} holds {listing(unknown, 4)}, where a split has training, validation or "
            f"test rows. Name the rows to report on with --where {column.name}=VALUE"
            + (", in place of --split." if survey.settings.split else ", or give --split none for them all.")
        )
    present = tuple(part for part in PARTS if part in parts.values())
    if present in ((), ("train",)):
        raise InputError(
            f"Column {column.name!r} marks no test or validation rows that have an outcome. Add some, or "
            "give --split none to report on the training rows."
        )
    part = survey.add(column.name, survey.lookup(column, parts), pl.String())
    facts = {"column": column.name, "parts": present, "has_gaps": survey.has_gaps(part)}
    survey.layers.append(part)
    survey.held_out = nw.col(survey.name(part)) != "train"
    survey.take(column)
    note = Note("split", facts, () if survey.settings.split else (SPLIT,))
    return replace(roles, segments={**roles.segments, SPLIT: part}, parts=present, notes=(*roles.notes, note))
