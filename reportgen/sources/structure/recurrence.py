"""Ids that recur: a cluster where there is a reason for it, and otherwise duplicates."""

from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.errors import InputError
from reportgen.sources.columns.names import Field
from reportgen.sources.columns.roles import Roles
from reportgen.sources.joins import ids
from reportgen.sources.joins.backend import Frame
from reportgen.sources.predictions import SPLIT, Note
from reportgen.sources.source import ROW
from reportgen.sources.structure import vocabulary
from reportgen.sources.structure.resampling import Resamples, by_position
from reportgen.sources.structure.survey import NO_ID, Survey
from reportgen.sources.structure.vocabulary import is_named

_FEWEST_PEOPLE = 3  # Two values are a yes and a no, as in Spark's `memberIndex`.


def with_clusters(survey: Survey, roles: Roles, found: Resamples) -> Roles:
    """Refuses duplicates, and finds the cluster unless the settings name or decline one."""
    case = roles.id or found.case
    reasons = [roles.time, found.repeat, found.fold if roles.is_repeated else None]
    recurs = case is not None and _recurs(survey, roles, case, reasons)
    if survey.settings.cluster:
        return roles
    people = [c for c in _people(survey) if survey.recurs(c, *reasons[1:])]
    # Households hold customers, so the column with the fewest values allows for both.
    options = sorted([*people, *([case] if case and recurs else [])], key=survey.count)
    if not options:
        cluster = by_position(survey, found) if roles.is_repeated else None
        return replace(roles, cluster=cluster, clusters_are_cases=bool(cluster))
    cluster = next((column for column in options if not survey.has_gaps(column)), None)
    if not cluster:
        return replace(roles, notes=(*roles.notes, Note("cluster_gaps", {"column": options[0].name})))
    if cluster is case and roles.is_repeated and not survey.recurs(case, *reasons[1:]):
        return replace(roles, cluster=cluster, clusters_are_cases=True)
    note = Note("cluster", {"column": cluster.name}, ("cluster",))
    return replace(roles, cluster=cluster, notes=(*roles.notes, note))


def _people(survey: Survey) -> list[Field]:
    fewest = dict.fromkeys(survey.named(vocabulary.ACCOUNT), vocabulary.FEWEST_ACCOUNTS)
    fewest |= dict.fromkeys(survey.named(vocabulary.PERSON), _FEWEST_PEOPLE)
    # The first test is the quicker, and settles it for an id that is unique.
    return [c for c in fewest if survey.recurs(c) and len({*survey.values(c)} - {None, *NO_ID}) >= fewest[c]]


def _recurs(survey: Survey, roles: Roles, case: Field, reasons: list[Field | None]) -> bool:
    is_checked_elsewhere = survey.relation.source.has_unique_ids or (roles.pairs and not any(reasons))
    if is_checked_elsewhere:
        return False
    needs_key = case.dtype == pl.Binary or (survey.settings.joins_outcomes and case.is_text)
    key = _keyed(survey, case) if needs_key else case
    if not survey.recurs(key):
        return False
    if not roles.id or (roles.cluster and survey.name(roles.cluster) == survey.name(case)):
        return True
    # A job may ask for its repeats as segments.
    patterns = vocabulary.SPLIT, vocabulary.FOLD, vocabulary.REPEAT, vocabulary.RUN
    keys = [c for c in reasons if c] + [
        c for c in roles.segments.values() if is_named(c.name, *patterns) and c.name in survey.settings.by
    ]
    if survey.recurs(key, *keys):
        raise _duplicate(survey, roles, key, keys)
    return True


def _duplicate(survey: Survey, roles: Roles, case: Field, others: list[Field]) -> InputError:
    rows, name = survey.rows(case, *others), survey.name(case)
    keys, is_case = rows.collect_schema().names(), survey.held_out & survey.has_value(case)

    def least(part: Frame) -> Frame:
        counted = part.filter(is_case).group_by(keys).agg(n=nw.len())
        return counted.filter(nw.col("n") > 1).select(survey.text(case).min())

    written = survey.backend.collect(survey.backend.by_key(name, least, rows)).min().item()
    found = survey.backend.find(rows, is_case & (survey.text(case) == written))
    again = found.filter(~pl.struct(keys).is_first_distinct())
    when = " at one time" if roles.time else ""
    return InputError(
        f"{survey.relation.source.locate(again[ROW][0])}: the id {written!r} in column {case.name!r} is a "
        f"duplicate of an earlier one{when}, so that case would count twice. Keep one row for each "
        f"id{' and model' * bool(roles.model)}. If the rows are different cases of one customer or patient, "
        f"give the column to --cluster. If they are repeats of cross-validation, name those with --repeat."
    )


def with_pairing_key(survey: Survey, roles: Roles, found: Resamples) -> Roles:
    """Stacked models are paired on the id together with whatever else it recurs across."""
    case, resample = roles.id or found.case, [c for c in (found.repeat, found.fold) if c]
    if not (roles.model and case):
        return roles
    split = [roles.segments[SPLIT]] if roles.parts else []
    # Models may have been given different folds, so those are left out where they can be.
    for extra in ([], resample[:1], resample)[2 * ("train" in roles.parts) :] if resample else ([],):
        if not (resample or found.case) or not survey.recurs(case, roles.time, *extra):
            break
    else:
        return roles
    if not (extra := [*extra, *split]):
        return replace(roles, id=case)
    texts = [survey.text(_keyed(survey, case)), *(survey.text(column).fill_null("") for column in extra)]
    return replace(roles, id=survey.add(case.name, nw.concat_str(texts, separator=" / "), pl.String()))


def _keyed(survey: Survey, case: Field) -> Field:
    """Equal for ids that a join or a pairing takes for the same."""
    rows = survey.relation.frame.with_columns(id=nw.col(survey.name(case)))
    frame = ids.with_keys(survey.backend, rows, {"id": case})
    return survey.add(case.name, nw.col("id").cast(nw.String), pl.String(), frame)
