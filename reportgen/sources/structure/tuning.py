"""caret and tidymodels keep every tuning candidate's predictions in one table. Each is a model."""

from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.errors import InputError, listing
from reportgen.sources import limits
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.predictions import Note
from reportgen.sources.structure.survey import Survey
from reportgen.sources.structure.vocabulary import CARET_RESAMPLE, CARET_ROW, TIDY_MODELS


def with_candidates(survey: Survey, roles: Roles) -> Roles:
    if roles.model or len(roles.models) > 1:
        return roles
    tidy = [c for c in map(survey.called, TIDY_MODELS) if c and survey.is_free(c) and _varies(survey, c)]
    if not (columns := tidy or _parameters(survey)):
        return roles
    names = [column.name for column in columns]
    if len(survey.tally(*columns)) > limits.MODELS:
        raise InputError(
            f"There are more than {limits.MODELS} tuning candidates in {listing(names)}. Keep some of them "
            f"with --where {names[0]}=VALUE."
        )
    # `k=51` for caret, where a value alone would say nothing.
    labels = [
        survey.text(c) if tidy else nw.concat_str(nw.lit(f"{c.name}="), _written(survey, c)) for c in columns
    ]
    model = survey.add(", ".join(names), nw.concat_str(labels, separator=" "), pl.String())
    survey.layers.append(model)
    survey.take(*columns)
    return replace(roles, model=model, notes=(*roles.notes, Note("candidates", {"columns": names})))


def _varies(survey: Survey, column: Field) -> bool:
    return len(set(survey.values(column)) - {None}) > 1


def _written(survey: Survey, column: Field) -> nw.Expr:
    return survey.text(column).str.replace_all(r"\.0$", "")


def _parameters(survey: Survey) -> list[Field]:
    """caret names them as the model does. They are the columns whose every value meets every held-out row."""
    row, resample = survey.called(CARET_ROW), survey.called(CARET_RESAMPLE)
    if not row or (held_out := survey.count(row, resample)) == (rows := survey.size(row)):
        return []
    free = [c for c in survey.columns if survey.is_free(c) and c.name not in (CARET_ROW, CARET_RESAMPLE)]
    sizes = {column: len(set(survey.values(column)) - {None}) for column in free}
    possible = [column for column, size in sizes.items() if 1 < size <= rows // held_out]
    return [column for column in possible if survey.count(row, resample, column) == held_out * sizes[column]]
