"""An evaluation to files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reportgen import document
from reportgen.api.evaluation import Evaluation
from reportgen.api.keywords import speaks_of_keywords
from reportgen.errors import InputError, listing
from reportgen.settings import Settings, load_settings
from reportgen.settings.presentation import BRANDING, PresentationSettings


def check_outputs(settings: Settings, inputs: Iterable[Path] = ()) -> list[Path]:
    """The paths to write, once it is clear that each can be written and replaces no input."""
    paths = [Path(settings.dated(output)) for output in settings.output]
    if not paths:
        raise InputError(
            "There is nothing to write. Name a file, as in -o report.pdf, or set `output` in the job."
        )
    existing = [path for path in paths if path.exists()]
    for source in [*inputs, *(Path(name) for key in BRANDING if (name := getattr(settings, key)))]:
        for path in existing:
            if source.exists() and path.samefile(source):
                raise InputError(
                    f"The output {path} is also an input, and would replace it. Choose another name."
                )
    document.check_outputs(paths, settings)
    return paths


@speaks_of_keywords
def render(evaluation: Evaluation, /, *outputs: str | os.PathLike[str], **settings: Any) -> list[Path]:
    """Write reports and return their paths. Each extension picks a format.

    With no paths, those in the `output` setting are used. Keywords change how the report reads and
    looks (`title`, `words`, `template`...), and never its figures.
    """
    if not isinstance(evaluation, Evaluation):
        raise TypeError("render() takes what reportgen.evaluate() returned, and then the paths to write")
    given = load_settings(**{"output": outputs or None, **settings})
    changed = given.model_fields_set
    if figures := sorted(changed - set(PresentationSettings.model_fields)):
        raise InputError(f"{listing(figures)} would change the figures. Pass that to evaluate() instead.")
    changes = {name: getattr(given, name) for name in changed}
    if "language" in changes:
        evaluation = evaluation.in_language(given.language)
    elif "translation" in changes:
        changes |= given.translated(evaluation.settings.language)
    return write_outputs(evaluation.presented(changes))


def write_outputs(evaluation: Evaluation) -> list[Path]:
    """Write what the `output` setting names."""
    paths = check_outputs(evaluation.settings, evaluation.inputs)
    document.write(evaluation, paths)
    return paths
