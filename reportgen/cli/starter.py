"""A first job file for a source: commented, and proved to load before it is written."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.settings import Settings, load_settings
from reportgen.settings.base import several
from reportgen.settings.data import EVERY_COLUMN
from reportgen.settings.presentation import BRANDING
from reportgen.sources.banding.edges import histogram
from reportgen.sources.columns.guessing import Guesses
from reportgen.sources.columns.inspection import Inspector
from reportgen.sources.columns.layouts import Layout, find_layout, find_roles
from reportgen.sources.columns.roles import as_settings, wanted_names
from reportgen.sources.formats.addresses import file_of
from reportgen.sources.formats.opening import filtered, joined, open_locations, read_options
from reportgen.sources.formats.secrets import without_password
from reportgen.sources.joins.backend import Backend, Relation
from reportgen.sources.loading import load
from reportgen.sources.parsing import numbers
from reportgen.sources.predictions import taken_columns
from reportgen.sources.source import Source
from reportgen.sources.structure.recognition import with_structure
from reportgen.wording.language import Language
from reportgen.wording.notes import sentences

_ACTIVE_SEGMENTS = 3
_EXPLORED_ROWS = 100_000
_EXPLORE = (
    "To search these for blind spots. Drop any that is known only after the outcome, or mustn't be printed."
)
_ENDING = """
# What each mistake costs: fp is a false alarm, fn a miss. With these, the report finds the cheapest cut-off.
# [[cost]]
# name = "Retention offer"
# fp = 10
# fn = 180

# Your readers' own nouns.
# [words]
# cases = "customers"
# positives = "churners"
"""


def starter_job(given: Mapping[str, Any], job: Path) -> tuple[str, list[str]]:
    """The text of a job file to be saved at `job`, and notes on what was taken for what."""
    values = {key: value for key, value in given.items() if value is not None}
    settings = load_settings(**values)
    if "-" in (*settings.source, *settings.outcomes):
        raise InputError("A job file can't name standard input. Save the predictions to a file first.")
    options = replace(read_options(settings), complete=False)
    source = filtered(joined(open_locations(settings.source, options), settings, options), settings)
    guesses = Guesses(inspector := Inspector(source))
    layout, actual = find_layout(inspector, settings, guess=True)
    guesses.take(*wanted_names(settings), *layout.names, *actual.name.split(", "), actual.name)
    if inspector.columns.find(actual.name) and not settings.lists_events:
        values = {"actual": actual.name} | values
    if not layout.tool.name:
        values = _rows_settings(layout, guesses) | values
        guesses.take(values.get("model"), values.get("count"))
        if _can_be_named(layout, inspector) and not (settings.score or settings.predicted):
            if (
                layout.is_sure
                and not guesses.count()
                and any(model.score and model.predicted for model in layout.models)
            ):
                # Columns that are named are trusted to agree with each other, so this check comes first.
                load(source, load_settings(**values))
            values |= as_settings(layout.models)
    description = load(source, load_settings(**values)).description
    notes = sentences(Language(), description.notes)
    guesses.take(*taken_columns(description.notes))

    optional: dict[str, tuple[Any, str]] = {}  # Written as comments, each with its reason.
    segments = guesses.segments()
    bands = [entry for name in guesses.measurements() if (entry := _with_edges(inspector, name))]
    extras = {
        "id": values.get("model") and guesses.id(),
        "by": [*segments, *bands][:_ACTIVE_SEGMENTS],
        "time": guesses.time(),
    }
    for key, value in extras.items():
        if value and key not in values:
            try:
                load(source, load_settings(**values, **{key: value}))
                values[key] = value
            except InputError as error:
                optional[key] = value, str(error)
    if (more := [*segments, *bands])[_ACTIVE_SEGMENTS:]:
        optional["by"] = more, "Every column that could be a segment. Numbers after one cut it into bands."
    if (weight := guesses.weight()) and "weight" not in values:
        optional["weight"] = weight, "If this column holds sampling weights."
    if not settings.explore and (columns := _worth_exploring(source, values)):
        optional["explore"] = columns, _EXPLORE
    return _text(values, optional, notes, job), notes


def _with_edges(inspector: Inspector, name: str) -> str | None:
    """Edges that are written down can be changed, and are the same for every audience and run."""
    values = inspector.select(values=numbers.loosely(inspector.columns.get(name, "--by").expr)).to_series()
    if not (found := histogram(values).banding()):
        return None
    return f"{name}:{','.join(np.format_float_positional(edge, trim='-') for edge in found.edges)}"


def _worth_exploring(source: Source, values: Mapping[str, Any]) -> list[str]:
    """Those that `all` would take, going by the first rows."""
    first = replace(source, frame=source.frame.head(_EXPLORED_ROWS))
    settings = load_settings(**{**values, "explore": EVERY_COLUMN})
    try:
        roles = with_structure(Backend(), Relation.local(first), find_roles(source, settings), settings)[1]
    except InputError:  # There are too many to list, or the first rows are unlike the others.
        return []
    has_use = settings.time or any(model.score or model.class_scores for model in roles.models)
    return [column.name for column in roles.explored if has_use]


def _can_be_named(layout: Layout, inspector: Inspector) -> bool:
    """What settings can't say, such as logits or a list of scores, is recognised again at each run."""
    plain = (inspector.columns.find(field.name) is field for model in layout.models for field in model.fields)
    return all(plain) and not any(model.class_scores or model.confidence for model in layout.models)


def _rows_settings(layout: Layout, guesses: Guesses) -> dict[str, Any]:
    """Whether the rows are stacked models, or the cells of a confusion matrix."""
    has_scores = any(model.score or model.class_scores for model in layout.models)
    found = {
        "model": len(layout.models) == 1 and guesses.model(),
        "count": not has_scores and guesses.count(),
    }
    return {setting: column for setting, column in found.items() if column}


def _text(
    values: Mapping[str, Any], optional: Mapping[str, tuple[Any, str]], notes: list[str], job: Path
) -> str:
    values = {"output": [f"{job.stem}.html"], **values}
    for key in ("source", "outcomes", *(key for key in BRANDING if Path(values.get(key, "")).is_file())):
        if key in values:
            moved = [_from_job(os.fspath(place), job) for place in several(values[key])]
            values[key] = moved if len(moved) > 1 else moved[0]
    lines = [_comment(f"Check the columns below, then run: reportgen render {job.name}")]
    lines += [_comment("Paths are relative to this file."), *map(_comment, notes)]
    for key in sorted({*values, *optional}, key=_rank):
        if key in values:
            description = Settings.model_fields[key].description or ""
            lines += ["", _comment(description), f"{key} = {_toml(values[key])}"]
        if key in optional:
            lines += ["", _comment(optional[key][1]), f"# {key} = {_toml(optional[key][0])}"]
    return "\n".join(lines) + "\n" + ("" if {"cost", "words"} & values.keys() else _ENDING)


def _rank(key: str) -> int:
    return list(Settings.model_fields).index(key)


def _from_job(location: str, job: Path) -> str:
    location = file_of(location, "(sqlite|duckdb)")
    if "://" in location:
        return without_password(location)
    if Path(location).is_absolute():
        return location
    return Path(os.path.relpath(os.path.expanduser(location), job.parent)).as_posix()  # noqa: PTH111


def _comment(text: str) -> str:
    return "# " + "".join(character if character.isprintable() else " " for character in text)


def _toml(value: Any) -> str:
    """JSON's strings, lists and Booleans are TOML's too, but for the one character that JSON leaves bare."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
