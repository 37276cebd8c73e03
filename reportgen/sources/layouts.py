"""Decides each column's role."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.names import Columns
from reportgen.sources.roles import ModelRoles, Roles, given_models, with_given_columns
from reportgen.sources.source import Source


def find_roles(source: Source, settings: Settings, filter_columns: Sequence[str] = ()) -> Roles:
    columns = Columns(source.schema, source.name)
    if not settings.actual:
        raise InputError("Name the column that holds the true class with --actual.")
    models = given_models(columns, settings)
    by_class = {c: column for c in settings.classes if (column := columns.find(c))}
    if len(by_class) > 1 and not settings.score and not settings.class_score and len(models) < 2:
        models = (replace(models[0] if models else ModelRoles("model"), class_scores=by_class),)
    if not models:
        raise InputError("Name the predictions with --score or --predicted.")
    return with_given_columns(
        columns, settings, columns.get(settings.actual, "--actual"), models, filter_columns
    )
