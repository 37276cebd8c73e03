"""The models in a table that no known tool wrote, from the usual names and values that agree with them."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import InputError, listing
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources import limits
from reportgen.sources.columns import class_scores
from reportgen.sources.columns.class_scores import ByClass
from reportgen.sources.columns.conventions import (
    ABOUT,
    LABEL,
    NEGATED,
    TRUTH,
    PredictionName,
    may_be_decisions,
    prediction_name,
)
from reportgen.sources.columns.inspection import ColumnSample, Inspector
from reportgen.sources.columns.names import Field, fold
from reportgen.sources.columns.roles import MODEL_NAME, ModelRoles, wanted_names
from reportgen.sources.columns.truth import follows, is_confidence_in, is_models_own, named_truth
from reportgen.sources.parsing import nested
from reportgen.sources.parsing.labels import conventional
from reportgen.sources.structure.vocabulary import is_named, is_telling, words

# How surely a score is a model's. Only the surest in a table count.
_FOR_CLASSES, _PLAINLY, _UNBOUNDED, _MAYBE_AN_INPUT, _UNNAMED = range(5)

_Named = tuple[ColumnSample, PredictionName]


@frozen
class _Part:
    """A model's scores or its decisions, before the two are paired."""

    stem: str
    model: ModelRoles
    doubt: int = _PLAINLY


class ByName:
    def __init__(self, inspector: Inspector, actual: Field | None, settings: Settings) -> None:
        self._inspector, self._settings = inspector, settings
        named = sorted((s for s in inspector.samples if s.named(TRUTH)), key=lambda s: s.obscurity)
        self._truths = [actual] if actual else [s.field for s in named]
        self._truth = next(iter(self._truths), None) or named_truth(inspector)
        self._classes = inspector.labels(self._truth)
        self._taken = set(map(fold, wanted_names(settings))) - set(map(fold, settings.predicted))
        self._free = [s for s in inspector.samples if not (fold(s.name) in self._taken or is_telling(s.name))]
        self._named = [(s, name) for s in self._free if (name := prediction_name(s.name))]

    def models(self, guess: bool) -> tuple[list[ModelRoles], bool]:
        """Also whether they are sure. With `guess`, columns of any name are tried."""
        decisions = self._decisions()
        scorers = self._scorers(decisions)
        if guess and not scorers:
            shares = (s for s in self._free if s.is_share and s.has_fractions and not s.named(ABOUT, TRUTH))
            scorers = [_Part(s.name, ModelRoles(s.name, s.field), _UNNAMED) for s in shares]
        doubt = min((scorer.doubt for scorer in scorers), default=_PLAINLY)
        scorers = [scorer for scorer in scorers if scorer.doubt == doubt]
        if len(scorers) == 1 and not decisions:
            decisions = self._own_labels(scorers[0].model)
        if guess and not decisions and (not scorers or doubt == _MAYBE_AN_INPUT):
            alike = [s for s in self._free if s.labels <= self._classes and s.field is not self._truth]
            if found := [s for s in alike if may_be_decisions(s.name)] or ([] if scorers else alike):
                return [_deciding(s).model for s in found], False
        if doubt >= _UNBOUNDED and decisions:
            scorers, doubt = [s for s in scorers if any(self._goes_with(s, d) for d in decisions)], _PLAINLY
        models = self._paired(scorers, decisions)
        self._check_rivals([model.score for model in models if model.score])
        # Scores side by side may as well be for different things, unless each has decisions on the classes.
        is_each_plain = len(models) == 1 or all(model.predicted or model.class_scores for model in models)
        is_sure = doubt <= _UNBOUNDED and is_each_plain
        return [replace(model, inferred=True) for model in models], is_sure

    def with_class_scores(self) -> list[ModelRoles]:
        decisions = self._decisions()
        scorers = [scorer for scorer in self._scorers(decisions) if scorer.model.class_scores]
        return [replace(m, inferred=True) for m in self._paired(scorers, decisions) if m.class_scores]

    def _decisions(self) -> list[_Part]:
        found = [(s, name) for s, name in self._named if self._may_decide(s, name)]
        alike = [(s, name) for s, name in found if self._is_like_truth(s)]
        found = alike or [(s, name) for s, name in found if name.kind == "prediction"]
        kept: list[_Named] = []
        # `predicted_label` and `predicted_index` are one model's. Two models may agree on every row, though.
        for s, name in sorted(found, key=lambda one: one[0].obscurity):
            copies = (k for k, other in kept if other.stem == name.stem or k.labels.isdisjoint(s.labels))
            if not any(self._inspector.are_one(k.field, s.field) for k in copies):
                kept.append((s, name))
        return [_deciding(s, name.stem) for s, name in found if (s, name) in kept]

    def _may_decide(self, sample: ColumnSample, name: PredictionName) -> bool:
        is_named_so = name.kind in ("prediction", "decision")
        if sample.has_fractions or sample.named(ABOUT):
            return False
        if self._is_like_truth(sample):
            return is_named_so or "pred" in name.form
        return is_named_so and not nested.is_list(sample.texts[0])

    def _is_like_truth(self, sample: ColumnSample) -> bool:
        labels = sample.labels
        is_shared = not labels.isdisjoint(self._classes) or conventional(labels | self._classes)
        return bool(self._classes) and is_shared and not sample.has_fractions

    def _scorers(self, decisions: Sequence[_Part]) -> list[_Part]:
        deciding = {part.model.name for part in decisions}
        groups: dict[tuple[str, str], list[_Named]] = {}
        for s, name in self._named:
            is_measure = s.has_fractions or name.kind in ("probability", "logit") or len(s.labels) > 2
            is_score = s.has_fractions or name.kind not in ("prediction", "decision")
            if s.is_number and is_measure and is_score and s.name not in deciding:
                groups.setdefault((name.owner, name.form), []).append((s, name))
        found = self._listed(decisions) or self._empty()
        labelled = self._truth or _decision_for("", decisions)
        if bare := class_scores.bare_scores(self._inspector, labelled, self._settings):
            return [_Part("", ModelRoles(MODEL_NAME, class_scores=bare), _FOR_CLASSES)]
        for (owner, _), group in groups.items():
            predicted = _decision_for(owner, decisions)
            if by_class := self._by_class(group, predicted):
                model = ModelRoles(owner or MODEL_NAME, class_scores=by_class)
                found.append(_Part(owner, model, _FOR_CLASSES))
            elif sum(name.stem.isdigit() for _, name in group) > 1:  # As `p1` and `p2` number two models.
                found += [_Part(name.stem, ModelRoles(s.name, s.field)) for s, name in group]
            else:
                found += [part for s, name in group if (part := self._single(s, name, decisions))]
        return found

    def _empty(self) -> list[_Part]:
        """A probability with no value in the sample. Passing over it would hide that scoring has stopped."""
        seen = {s.name for s in self._inspector.samples}
        empty = (c for c in self._inspector.columns.all() if c.is_scalar and c.name not in seen)
        named = (
            c for c in empty if (name := prediction_name(c.name)) and "prob" in name.form and not name.stem
        )
        return [_Part("", ModelRoles(c.name, c)) for c in named]

    def _listed(self, decisions: Sequence[_Part]) -> list[_Part]:
        """Columns of lists. One that pairs labels with scores needs no telling name."""
        found, deciding = [], {part.model.name for part in decisions}
        texts = {s.name: s.texts[0] for s in self._free}
        for column in self._inspector.columns.all():
            name, text = prediction_name(column.name), texts.get(column.name, "")
            is_list = column.dtype.is_nested() or nested.is_list(text)
            is_free = fold(column.name) not in self._taken and column.name not in deciding
            if is_list and is_free and (name or nested.has_labels(column, text)):
                stem = name.stem if name else ""
                model = ModelRoles(column.name, predicted=_decision_for(stem, decisions))
                if listed := class_scores.with_listed(
                    model, [column], self._inspector, self._truth, self._settings
                ):
                    found.append(_Part(stem, listed, _FOR_CLASSES))
        return found

    def _by_class(self, group: Sequence[_Named], predicted: Field | None) -> ByClass:
        """Scores that share a form are one model's if their stems are the classes, or go with them."""
        scores, kind = {name.stem: s.field for s, name in group if name.stem}, group[0][1].kind
        if len(scores) < 2:
            return {}
        add_up = self._inspector.add_up_to_one(scores.values())
        # `score_0` and `pred_1` more often number the models than name a class.
        if not (add_up or kind in ("logit", "probability")) and any(stem.isdigit() for stem in scores):
            return {}
        labelled = predicted or self._truth
        labels = self._inspector.labels(labelled)
        columns: Sequence[Field | None] = self._truths if self._truths and not predicted else [labelled]
        matches = (class_scores.matched(scores, self._inspector, c, self._settings) for c in columns)
        found = next(filter(None, matches), {})
        if not found and (add_up or kind == "logit"):
            found = class_scores.by_decisions(scores, self._inspector, predicted)
        if not found and class_scores.are_classes(scores, labels) and (add_up or kind == "logit"):
            found = scores
        if not found and kind == "logit" and all(stem.isdigit() for stem in scores):
            found = scores
        return class_scores.softmax(found) if found and kind == "logit" and not add_up else found

    def _single(self, sample: ColumnSample, name: PredictionName, decisions: Sequence[_Part]) -> _Part | None:
        is_class = bool(name.stem) and class_scores.are_classes([name.stem], self._classes or {""})
        stem = set(words(name.stem).split())
        is_target = bool(self._truth and stem <= set(words(self._truth.name).split()))
        is_paired = bool(stem) and any(words(name.stem) == words(d.stem) for d in decisions)
        if not is_class and (sample.named(ABOUT) or (name.form == "p" and not sample.is_share)):
            return None
        is_sureness = name.form.endswith(("confidence", "conf")) and not is_class
        is_chance = name.kind == "probability" and name.form != "p"
        if is_class and name.kind == "probability":
            doubt = _FOR_CLASSES
        elif is_paired:
            doubt = _PLAINLY
        elif not name.stem or is_target or is_class:
            doubt = _PLAINLY if sample.is_share or is_sureness or name.kind != "score" else _UNBOUNDED
        else:
            is_plain = is_chance or (sample.is_share and "pred" in name.form)
            doubt = _PLAINLY if is_plain and not is_named(name.stem, NEGATED) else _MAYBE_AN_INPUT
        return _Part(name.stem, ModelRoles(sample.name, sample.field, confidence=is_sureness), doubt)

    def _own_labels(self, model: ModelRoles) -> list[_Part]:
        """Many tools call the model's answer `label`, as Hugging Face's pipelines do."""
        labels = (s for s in self._free if s.named(LABEL) and not s.has_fractions)
        few = (s for s in labels if len(s.labels) <= limits.CLASSES)
        return [_deciding(s) for s in few if is_models_own(s.field, model, self._inspector)][:1]

    def _goes_with(self, scorer: _Part, decision: _Part) -> bool:
        score, labels = scorer.model.score, decision.model.predicted
        signs = (follows, is_confidence_in)
        is_followed = score and labels and any(sign(labels, score, self._inspector) for sign in signs)
        return bool(is_followed or (scorer.stem and words(scorer.stem) == words(decision.stem)))

    def _paired(self, scorers: Sequence[_Part], decisions: Sequence[_Part]) -> list[ModelRoles]:
        """Each model's own decisions, by the stem that they share or as the only ones there are."""
        models, left = [], list(decisions)
        for scorer in scorers:
            own = [d for d in left if words(d.stem) == words(scorer.stem)]
            if len(scorers) == len(decisions) == 1:
                is_rivals = scorer.stem and left[0].stem and scorer.doubt != _FOR_CLASSES
                own = own or (left if not is_rivals or self._goes_with(scorer, left[0]) else [])
            model = scorer.model
            if len(own) == 1:
                model = self._with_decisions(model, own[0])
                if len(decisions) > 1 or len(scorers) > 1:
                    model = replace(model, name=scorer.stem or model.name)
                left = [d for d in left if d is not own[0]]
            models.append(model if model.predicted else replace(model, confidence=False))
        return models + [decision.model for decision in left]

    def _with_decisions(self, model: ModelRoles, decision: _Part) -> ModelRoles:
        labels = model.predicted or decision.model.predicted
        if labels and model.score and (fold(labels.name), fold(model.score.name)) == ("label", "score"):
            model = replace(model, confidence=is_confidence_in(labels, model.score, self._inspector))
        return replace(model, predicted=labels)

    def _check_rivals(self, scores: Sequence[Field]) -> None:
        if len(scores) > 1 and self._inspector.add_up_to_one(scores):
            raise InputError(
                f"Columns {listing((score.name for score in scores), 4)} add up to 1, so they are one "
                "model's scores, but their names don't say for which classes. Give each with --class-score "
                "CLASS=COL or, of two, the positive one with --score."
            )


def _deciding(sample: ColumnSample, stem: str = "") -> _Part:
    return _Part(stem, ModelRoles(sample.name, predicted=sample.field))


def _decision_for(stem: str, decisions: Sequence[_Part]) -> Field | None:
    own = [d for d in decisions if words(d.stem) == words(stem)] or decisions
    return own[0].model.predicted if len(own) == 1 else None
