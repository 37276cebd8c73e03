"""Settles a table's split, tuning candidates, folds, repeats, clusters and explored columns, in order."""

from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.sources.cleaning.typed_rows import Ahead
from reportgen.sources.columns.names import fold
from reportgen.sources.columns.roles import Roles
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.structure import recurrence, resampling
from reportgen.sources.structure.epochs import check_epochs
from reportgen.sources.structure.splits import with_split
from reportgen.sources.structure.survey import Survey
from reportgen.sources.structure.tuning import with_candidates


def with_structure(
    backend: Backend, relation: Relation, roles: Roles, settings: Settings, ahead: Ahead | None = None
) -> tuple[Relation, Roles]:
    """The relation gains any columns that the roles need and that have to be worked out."""
    survey = Survey(backend, relation, roles, settings, ahead or {})
    for setting in ("id", "split", "fold", "repeat"):
        if not (column := roles.id if setting == "id" else survey.given(setting)):
            continue
        if not (column.is_scalar if setting == "id" else column.is_plain):
            raise InputError(
                f"Column {column.name!r} holds neither text nor numbers. Give --{setting} another column."
            )
        if setting != "id" and fold(column.name) in map(fold, settings.by):
            raise InputError(
                f"Column {column.name!r} is given to both --{setting} and --by. Drop one of them."
            )
    roles = with_candidates(survey, with_split(survey, roles))
    found = resampling.find_resamples(survey, roles)
    check_epochs(survey, roles, found)
    roles = resampling.with_resamples(survey, roles, found)
    roles = recurrence.with_pairing_key(survey, recurrence.with_clusters(survey, roles, found), found)
    if settings.explore:
        from reportgen.sources.explored.coding import with_explored

        roles = with_explored(survey, roles)
    return survey.relation, roles
