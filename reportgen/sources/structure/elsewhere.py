"""The little that a report may learn from rows that it doesn't cover.

That is the names of two classes, and whether a model or class that the settings name is the audience's
own and has stopped, is only other audiences', or is a mistake.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.settings.costs import Cost
from reportgen.sources.cleaning.codings import could_be_class, renames_for
from reportgen.sources.columns.names import Field, tidy
from reportgen.sources.columns.roles import ModelRoles, Roles
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.parsing.labels import MISSING, conventional, key, partner, side
from reportgen.sources.parsing.numbers import NO_NUMBER
from reportgen.sources.parsing.segments import name_key
from reportgen.sources.predictions import STAND_INS
from reportgen.sources.source import PartialSourceError

Labels = dict[str, str]  # Each key to one of its spellings.


def label_in(text: str, column: Field, is_actual: bool, settings: Settings) -> str | None:
    """What a column's value stands for, or None where it is missing."""
    label = tidy(renames_for(column.name, settings).get(key(text), text))
    is_unlabelled = is_actual and key(text) in map(key, settings.unlabelled)
    is_listed = key(label) in map(key, (*settings.classes, *filter(None, [settings.positive])))
    return None if is_unlabelled or (key(label) in MISSING and not is_listed) else label


@frozen
class Elsewhere:
    backend: Backend
    covered: Relation
    own: Relation  # The audience's rows, up to the end of the covered ones.
    whole: Relation
    values_of: Callable[[Relation, Field], pl.Series]
    reported_models: Collection[str] = ()  # In this audience's earlier reports.

    def settle(self, roles: Roles, settings: Settings) -> tuple[Roles, Settings]:
        """Both without what is only other audiences'."""
        models = map(self._as_covered, roles.models)
        kept = tuple(filter(None, models)) or tuple(replace(model, is_idle=True) for model in roles.models)
        others = {model.name for model in roles.models} - {model.name for model in kept}
        roles = replace(roles, models=kept)
        if roles.model:
            roles, others = self._stacked_models(roles, roles.model, settings)
        settings = _without_models(settings, others) if others else settings
        if any(model.class_scores for model in roles.models) or not self.whole.holds(roles.actual):
            return roles, settings
        return self._own_classes(roles, settings)

    def _needs_every_row(self) -> None:
        """Called where something wasn't found, and other rows than these might hold it."""
        if self.whole.source.is_partial:
            raise PartialSourceError

    def _texts(self, relation: Relation, column: Field) -> list[str]:
        if not relation.holds(column):
            return []
        return sorted(self.values_of(relation, column).drop_nulls().cast(pl.String))

    def _as_covered(self, model: ModelRoles) -> ModelRoles | None:
        """None for a model whose column is filled only for other audiences."""
        column = model.score or model.predicted
        if not (column and self.whole.holds(column)) or self._is_filled(self.covered, column):
            return model
        if model.name in self.reported_models or self._is_filled(self.own, column):
            return replace(model, is_idle=True)
        self._needs_every_row()
        return None if self._is_filled(self.whole, column) else model

    def _is_filled(self, relation: Relation, column: Field) -> bool:
        name = relation.name_of(column)
        tests = [~nw.col(name).is_null(), *([~nw.col(name).is_nan()] if column.dtype.is_float() else [])]
        if column.is_text:
            tests.append(~relation.plain(column).str.strip_chars().str.to_lowercase().is_in(NO_NUMBER))
        return not self.backend.collect(relation.frame.filter(*tests).select(name).head(1)).is_empty()

    def _stacked_models(self, roles: Roles, column: Field, settings: Settings) -> tuple[Roles, set[str]]:
        """With the settings' models that are the audience's own. Also those that are only others'."""
        thresholds = settings.threshold if isinstance(settings.threshold, dict) else {}
        named = sorted({*settings.expected_models, *filter(None, thresholds)})

        def lacking(names: list[str], relation: Relation, *known: str) -> list[str]:
            found = set(map(name_key, (*self._texts(relation, column), *known))) if names else set()
            return [name for name in names if name_key(name) not in found]

        foreign = lacking(lacking(named, self.covered), self.own, *self.reported_models)
        if foreign:
            self._needs_every_row()
        own = tuple(name for name in named if name not in foreign)
        return replace(roles, named_models=own), set(foreign) - set(lacking(foreign, self.whole))

    def _labels(self, relation: Relation, roles: Roles, settings: Settings) -> Labels:
        """The true classes. For the covered rows, the predicted ones too, but no stray answers."""
        found: Labels = {}
        for column in roles.labels.values() if relation is self.covered else [roles.actual]:
            is_actual, known = column is roles.actual, {*found, *map(key, settings.classes)}
            texts = (label_in(text, column, is_actual, settings) for text in self._texts(relation, column))
            labels = {key(label): label for label in texts if label}
            found |= {k: label for k, label in labels.items() if is_actual or could_be_class(k, known)}
        return found

    def _own_classes(self, roles: Roles, settings: Settings) -> tuple[Roles, Settings]:
        has_positive = settings.positive or roles.positive or settings.missing_outcome == "negative"
        is_binary = bool(has_positive or roles.has_single_score)
        is_filtered = bool(self.covered.source.filters)
        if settings.classes and (is_binary or settings.ordered or not (is_filtered and settings.classes[2:])):
            return roles, settings
        here = self._labels(self.covered, roles, settings)
        gated = [gate.class_ for gate in settings.gate if gate.class_]
        is_many = len(here) > 2 or bool(settings.classes) or any(len(c.matrix) > 2 for c in settings.cost)
        # These would otherwise be refused: for a gate on a class, or for want of a positive one.
        if not (is_binary or is_many) and (gated or not conventional(here)):
            is_many = len(self._labels(self.whole, roles, settings)) > 2
            if not is_many:
                self._needs_every_row()
        if here and is_many and not is_binary:
            return self._among_many(here, gated, roles, settings)
        return replace(roles, named_classes=self._two_classes(here, roles, settings)), settings

    def _among_many(
        self, here: Labels, gated: list[str], roles: Roles, settings: Settings
    ) -> tuple[Roles, Settings]:
        """A gate's class stays if the audience ever had it. A name that is nowhere stays, to be refused."""
        priced = [c for cost in settings.cost for a, row in cost.matrix.items() for c in (a, *row)]
        lacking = [name for name in (*gated, *priced, *settings.classes) if key(name) not in here]
        naive = [name for name in [settings.naive_class] if name and key(name) not in here]
        anywhere = self._labels(self.whole, roles, settings) if lacking or naive else {}
        known = {*anywhere, *map(key, settings.classes)} if lacking else set()
        own = self._labels(self.own, roles, settings) if set(gated) & set(lacking) else {}
        kept = [name for name in gated if key(name) in own]
        kept += [name for name in naive if key(name) in {*known, *anywhere}]
        unseen = [name for name in (*gated, *naive) if key(name) not in here and name not in kept]
        if unseen or not known.issuperset(map(key, lacking)):
            self._needs_every_row()
        keys = {*here, *map(key, kept)}
        others = {name for name in lacking if key(name) in known - keys}
        stand_ins = STAND_INS[: max(3 - len(keys), 0)]
        changes = {
            "gate": tuple(gate for gate in settings.gate if gate.class_ not in others),
            "cost": tuple(_own_matrix(cost, others, stand_ins) for cost in settings.cost),
            "classes": settings.classes and (*(c for c in settings.classes if c not in others), *stand_ins),
        }
        spelled = [name for name in (*gated, *priced, *kept) if key(name) in keys]
        return replace(roles, named_classes=(*spelled, *stand_ins)), settings.model_copy(update=changes)

    def _two_classes(self, here: Labels, roles: Roles, settings: Settings) -> tuple[str, ...]:
        """Names for those of the two that the covered rows lack."""
        if len({side(k) for k in here} if conventional(here) else here) > 1 or (
            here and settings.lists_events
        ):
            return ()
        others = {k: name for k, name in self._labels(self.whole, roles, settings).items() if k not in here}
        positive, is_conventional = key(settings.positive or ""), bool(here) and conventional(here)
        if is_conventional and any(key(partner(name)) in others for name in here.values()):
            return ()
        if is_conventional or positive not in others:
            self._needs_every_row()
        if not here:  # No report can be made, and with classes the refusal can say why.
            return tuple(others.values())[:2] if not settings.positive else ()
        if is_conventional:
            opposite = {k: name for k, name in others.items() if side(k) is (not side(next(iter(here))))}
            others = opposite or {k: name for k, name in others.items() if side(k) is None}
        if positive in others:
            return (tidy(settings.positive or ""),)
        # Of several, any would be a guess. Unless `positive` is nowhere, and must be refused.
        return () if len(others) > 1 and positive in here else tuple(others.values())[:1]


def _without_models(settings: Settings, others: set[str]) -> Settings:
    changes: dict[str, Any] = {
        "champion": None if settings.champion in others else settings.champion,
        "gate": tuple(gate for gate in settings.gate if gate.model not in others),
    }
    for columns in () if settings.model else ("score", "predicted"):
        changes[columns] = tuple(
            name for name in getattr(settings, columns) if others.isdisjoint({name, name.partition("=")[0]})
        )
    if isinstance(settings.threshold, dict):
        changes["threshold"] = {m: x for m, x in settings.threshold.items() if m not in others} or None
    return settings.model_copy(update=changes)


def _own_matrix(cost: Cost, others: Collection[str], stand_ins: Collection[str]) -> Cost:
    """A class that stands in is priced as the dearest mistake, so that no baseline picks it."""
    if not cost.matrix:
        return cost
    matrix = {
        a: {p: x for p, x in row.items() if p not in others}
        for a, row in cost.matrix.items()
        if a not in others
    }
    dearest = max((x for row in matrix.values() for x in row.values()), default=0.0)
    matrix = {a: row | dict.fromkeys(stand_ins, dearest) for a, row in matrix.items()}
    matrix |= {a: dict.fromkeys([*matrix, *stand_ins], 0.0) for a in stand_ins}
    return cost.model_copy(update={"matrix": matrix})
