"""Decides each column's role: from the settings, a known tool's layout, or the usual names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.errors import InputError, listing
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.columns import class_scores
from reportgen.sources.columns.conventions import LABEL
from reportgen.sources.columns.inspection import Inspector
from reportgen.sources.columns.names import Columns, Field, fold
from reportgen.sources.columns.roles import (
    MODEL_NAME,
    ModelRoles,
    Roles,
    as_settings,
    given_models,
    wanted_names,
    with_given_columns,
)
from reportgen.sources.columns.tools import CONFIDENCE, PLAIN, TARGETS, TOOLS, Tool
from reportgen.sources.columns.truth import TruthFinder, named_truth
from reportgen.sources.parsing import nested
from reportgen.sources.predictions import Note
from reportgen.sources.source import Source, StatedLayout
from reportgen.sources.structure.vocabulary import is_named

_NO_TOOL = Tool("", needs=())


@frozen
class Layout:
    """One way to read the columns."""

    tool: Tool
    models: tuple[ModelRoles, ...]
    actual: Field | None = None
    is_sure: bool = True

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for model in self.models for name in model.names))


def find_roles(source: Source, settings: Settings) -> Roles:
    """Looks at values only where the settings leave a role open."""
    inspector = Inspector(source)
    layout, actual = find_layout(inspector, settings)
    roles = with_given_columns(inspector.columns, settings, actual, layout.models)
    notes = [_describe(layout)] if any(model.inferred for model in layout.models) else []
    if not settings.actual_column:
        code = "actual_guessed" if actual.name in inspector.columns.names else "actual_one_hot"
        notes.append(Note(code, {"column": actual.name}))
    return _with_positive(replace(roles, notes=tuple(notes)), layout.tool, inspector, settings)


def find_layout(inspector: Inspector, settings: Settings, guess: bool = False) -> tuple[Layout, Field]:
    """The models and the true class. With `guess`, a person will check them, so likely is enough."""
    actual = inspector.columns.get(name, "--actual") if (name := settings.actual_column) else None
    actual = actual and nested.as_label(actual)
    if given := given_models(inspector.columns, settings):
        layout = _completed(given, inspector, actual, settings)
    else:
        layout = recognise(inspector, actual, settings) or _by_name(inspector, actual, settings, guess)
    layout = replace(layout, models=tuple(_with_confidence(m, inspector, settings) for m in layout.models))
    if not actual and layout.actual and (inspector.source.stated or not is_named(layout.actual.name, LABEL)):
        actual = layout.actual
    actual = actual or TruthFinder(inspector, layout.models, settings).find(bool(layout.tool.name), guess)
    return layout, nested.as_label(actual)


def _completed(
    given: Sequence[ModelRoles], inspector: Inspector, actual: Field | None, settings: Settings
) -> Layout:
    """The given models, with the class scores that a list holds or that --classes names."""
    model = given[0]
    if len(given) == 1 and not model.class_scores:
        is_listed = model.score and class_scores.holds_lists(model.score, inspector)
        if is_listed or (settings.classes and not model.score):
            layout = recognise(inspector, actual, settings)
            if not layout and not model.score:
                layout = _named_for_classes(inspector, actual, settings, model.predicted)
            is_own = layout and (not model.score or model.score.name in layout.names)
            if layout and is_own and (found := layout.models[0]).class_scores:
                predicted = model.predicted or found.predicted
                return replace(layout, models=(replace(found, name=model.name, predicted=predicted),))
    truth = actual or named_truth(inspector)

    def opened(model: ModelRoles) -> ModelRoles:
        if model.score and class_scores.holds_lists(model.score, inspector):
            return class_scores.with_listed(model, [model.score], inspector, truth, settings) or model
        return model

    return Layout(_NO_TOOL, tuple(map(opened, given)))


def _named_for_classes(
    inspector: Inspector, actual: Field | None, settings: Settings, predicted: Field | None
) -> Layout | None:
    if bare := class_scores.bare_scores(inspector, actual, settings):
        return Layout(_NO_TOOL, (ModelRoles(MODEL_NAME, None, predicted, bare, inferred=True),))
    from reportgen.sources.columns.by_name import ByName

    models = ByName(inspector, actual, settings).with_class_scores()
    return Layout(_NO_TOOL, tuple(models)) if len(models) == 1 else None


def _by_name(inspector: Inspector, actual: Field | None, settings: Settings, guess: bool) -> Layout:
    if settings.classes and (layout := _named_for_classes(inspector, actual, settings, None)):
        return layout
    from reportgen.sources.columns.by_name import ByName

    models, is_sure = ByName(inspector, actual, settings).models(guess)
    if not is_sure or not models:
        inspector.check_header()
    if not models or not (is_sure or guess):
        flags = [f"--{flag} {entry!r}" for flag, some in as_settings(models[:6]).items() for entry in some]
        names = listing(inspector.columns.names, 30)
        raise InputError(
            f"Which columns of {inspector.source.name} hold the predictions? Name them with --score or "
            f"--predicted{'' if actual else ', and the true class with --actual'}"
            f"{'' if guess else ', or let `reportgen init` suggest them'}. "
            + (f"Perhaps: {' '.join(flags)}" if flags else f"The columns are {names}.")
        )
    if not guess:
        _check_rows_are_cases(inspector, settings)
    models = models if len(models) > 1 else [replace(models[0], name=MODEL_NAME)]
    return Layout(_NO_TOOL, tuple(_with_usable_score(model, inspector) for model in models), is_sure=is_sure)


def _check_rows_are_cases(inspector: Inspector, settings: Settings) -> None:
    """Stacked models or a table of counts would otherwise pass for one model's cases."""
    from reportgen.sources.columns.guessing import Guesses

    guesses = Guesses(inspector)
    guesses.take(*wanted_names(settings))
    for setting, column, meaning in (
        ("model", guesses.model(), "name the models"),
        ("count", guesses.count(), "say how many cases each row stands for"),
    ):
        if column and not getattr(settings, setting):
            raise InputError(
                f"Column {column!r} of {inspector.source.name} may {meaning}. If so, give --{setting} "
                f"{column!r}. If not, name the predictions with --score, --predicted or --class-score."
            )


def _as_stated(stated: StatedLayout, columns: Columns) -> Layout:
    scores = {
        c: replace(columns.get(name, "--score"), name=stated.vector)
        for c, name in stated.class_scores.items()
    }
    predicted, actual = (columns.find(name) if name else None for name in (stated.predicted, stated.actual))
    model = ModelRoles(MODEL_NAME, None, predicted, scores, inferred=True)
    return Layout(Tool(stated.tool, needs=()), (model,), actual)


def recognise(inspector: Inspector, actual: Field | None, settings: Settings) -> Layout | None:
    if stated := inspector.source.stated:
        return _as_stated(stated, inspector.columns)
    for tools in (TOOLS, PLAIN):
        layouts = [layout for tool in tools for layout in _layouts(tool, inspector, actual, settings)]
        # A layout that uses only some of another's columns is part of that one.
        widest = {
            frozenset(layout.names): layout
            for layout in reversed(layouts)
            if not any(set(layout.names) < set(other.names) for other in layouts)
        }
        if len(widest) > 1:
            choices = " or ".join(f"{listing(r.names, 4)} ({r.tool.name})" for r in widest.values())
            raise InputError(
                f"The predictions in {inspector.source.name} could be {choices}. Which? Name them with "
                "--score, --predicted or --class-score."
            )
        if widest:
            return next(iter(widest.values()))
    return None


def _layouts(tool: Tool, inspector: Inspector, actual: Field | None, settings: Settings) -> Iterator[Layout]:
    if not all(inspector.matching(pattern.replace("<y>", ".+")) for pattern in tool.needs):
        return
    targets = [""]
    if any("<y>" in pattern for pattern in tool.needs):
        written = [match[1] for pattern in TARGETS for _, match in inspector.matching(pattern)]
        targets = [*([actual.name] if actual else []), *inspector.columns.names, *written]
    for target in dict.fromkeys(targets):
        filled = _for_target(tool, target)
        if all(inspector.matching(pattern) for pattern in filled.needs):
            named = inspector.first(filled.actual)
            model = _model(filled, inspector, actual or named or named_truth(inspector), settings)
            if model.class_scores or (model.fields and not tool.has_usual_names):
                yield Layout(filled, (model,), named)


def _for_target(tool: Tool, target: str) -> Tool:
    def fill(pattern: str) -> str:
        return pattern.replace("<c>", "(?P<c>.+?)").replace("<y>", re.escape(target))

    return replace(
        tool,
        needs=tuple(map(fill, tool.needs)),
        lists=tuple(map(fill, tool.lists)),
        predicted=fill(tool.predicted),
        class_score=fill(tool.class_score),
        score=fill(tool.score),
        actual=fill(tool.actual),
    )


def _model(tool: Tool, inspector: Inspector, actual: Field | None, settings: Settings) -> ModelRoles:
    predicted = inspector.first(tool.predicted)
    by_class = {match["c"]: column for column, match in inspector.matching(tool.class_score)}
    if by_class and not class_scores.are_classes(by_class, inspector.labels(predicted or actual)):
        by_class = {}
    model = ModelRoles(MODEL_NAME, predicted=predicted, inferred=True)
    lists = [column for pattern in tool.lists if (column := inspector.first(pattern))]
    is_listed = not by_class and lists and len(lists) == len(tool.lists)
    if is_listed and (listed := class_scores.with_listed(model, lists, inspector, actual, settings)):
        return _with_usable_score(listed, inspector)
    if not by_class and tool.bare:
        by_class = class_scores.bare_scores(inspector, actual or predicted, settings)
    if len(by_class) > 1:
        return replace(model, class_scores=by_class)
    score = next(iter(by_class.values()), None) or inspector.first(tool.score)
    is_confidence = bool(score and tool.is_confidence and not by_class)
    return _with_usable_score(replace(model, score=score, confidence=is_confidence), inspector)


def _with_usable_score(model: ModelRoles, inspector: Inspector) -> ModelRoles:
    """With more than two classes, a single score can only be the winner's."""
    if model.score and len(inspector.labels(model.predicted)) > 2:
        return replace(model, score=None, confidence=False)
    return model


def _with_confidence(model: ModelRoles, inspector: Inspector, settings: Settings) -> ModelRoles:
    """Mark a score that is said to be confidence in the predicted label, and find that label."""
    if not model.score or settings.score_is == "positive":
        return replace(model, confidence=False)
    label = CONFIDENCE.get(fold(model.score.name), "")
    predicted = model.predicted or inspector.first(label)
    if settings.score_is == "confidence" and not predicted:
        raise InputError(
            "--score-is confidence needs one --score and the --predicted label that it is about."
        )
    if predicted and (label or settings.score_is):
        return replace(model, predicted=predicted, confidence=True)
    return model


def _with_positive(roles: Roles, tool: Tool, inspector: Inspector, settings: Settings) -> Roles:
    """Where the layout states it."""
    stated = inspector.first(tool.positive)
    if stated and not settings.positive and len(values := inspector.distinct(stated.expr, whole=True)) == 1:
        note = Note("positive_stated", {"column": stated.name})
        roles = replace(roles, positive=values[0], notes=(*roles.notes, note))
    return roles


def _describe(layout: Layout) -> Note:
    model, *others = layout.models
    if others:
        return Note("models_named", {"columns": {one.name: one.names for one in layout.models}})
    scores, by_class = replace(model, predicted=None).names, bool(model.class_scores)
    are_logits = by_class and all(is_named(name, "(.* )?logits?.*") for name in scores)
    facts = {"tool": layout.tool.name, "predicted": model.predicted and model.predicted.name}
    return Note("layout", {**facts, "are_logits": are_logits, "scores": scores, "by_class": by_class})
