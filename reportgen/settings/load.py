"""A job file and keywords to `Settings`, or to one message that names each mistake."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import InputError, suggestion
from reportgen.messages import ENGLISH
from reportgen.settings.analysis import AnalysisSettings
from reportgen.settings.data import DataSettings
from reportgen.settings.engines import EngineSettings
from reportgen.settings.presentation import PresentationSettings
from reportgen.settings.schedule import ScheduleSettings


class Settings(ScheduleSettings, PresentationSettings, EngineSettings, AnalysisSettings, DataSettings):
    """Every setting. Each is a job-file key and a Python keyword, and most are flags."""

    @property
    def expected_models(self) -> set[str]:
        """The champion, and those that gates name."""
        return set(filter(None, (self.champion, *(gate.model for gate in self.gate))))


def is_job_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".toml")


def load_settings(job: str | os.PathLike[str] | None = None, /, **keywords: Any) -> Settings:
    """Validate a job file, if there is one, with keywords overriding its keys. None means not given."""
    given = {key: value for key, value in keywords.items() if value is not None}
    stored = read_job(Path(job)) if job else {}
    context = {"folder": Path(job).parent, "overridden": set(given)} if job else None
    try:
        settings = Settings.model_validate(stored | given, context=context)
    except ValidationError as error:
        # A value that fits no arm of a union fails once for each arm; the first says enough.
        faults = {_keys(fault): fault for fault in reversed(error.errors())}
        lines = [
            (f"{job}: " if keys and keys[0] not in given and job else "") + _explain(keys, fault)
            for keys, fault in reversed(faults.items())
        ]
        raise InputError("\n".join(lines)) from None
    language = settings.language
    # A job file that names no language is taken to be in the one asked for, unless it translates into that.
    unnamed = ENGLISH if language in settings.translation else language
    written_in = settings.model_copy(update={"language": str(stored.get("language", unnamed)).lower()})
    changes = written_in.changes_for(language) | settings.translated(language)
    # A flag or keyword overrides the job file, its translations included.
    kept = set(given) - set(settings.translated(language) if "translation" in given else ())
    return settings.model_copy(update={name: value for name, value in changes.items() if name not in kept})


def split_source(source: Any, keywords: Mapping[str, Any]) -> tuple[Any, Settings]:
    """The frame, if `source` is one, and the settings from the job file, if it is one, and the keywords."""
    if isinstance(source, list | tuple) and len(source) == 1 and is_job_file(source[0]):
        source = source[0]
    if is_job_file(source):
        return None, load_settings(source, **keywords)
    if isinstance(source, str | os.PathLike | list | tuple):
        return None, load_settings(**{"source": source, **keywords})
    return source, load_settings(**keywords)


def read_job(job: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(job.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Can't read the job file {job}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{job} isn't UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{job} isn't valid TOML: {error}.") from None


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The groups of settings that a field's type holds."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)


def _walk(location: tuple[int | str, ...]) -> tuple[tuple[str, ...], type[BaseModel] | None]:
    """The setting names along an error's location, and the group that the last one holds."""
    group: type[BaseModel] | None = Settings
    keys: list[str] = []
    for step in location:
        if group and isinstance(step, str) and step in group.model_fields:
            keys.append(step)
            group = next(tables_in(group.model_fields[step].annotation), None)
    return tuple(keys), group


def _keys(fault: ErrorDetails) -> tuple[str, ...]:
    if fault["type"] == "extra_forbidden":
        return (*_walk(fault["loc"][:-1])[0], str(fault["loc"][-1]))
    return _walk(fault["loc"])[0]


def _explain(keys: tuple[str, ...], fault: ErrorDetails) -> str:
    name = ".".join(keys)
    if fault["type"] == "extra_forbidden":
        group = _walk(fault["loc"][:-1])[1] or Settings
        return f"There is no setting {name!r}. {suggestion(keys[-1], group.model_fields)}"
    if fault["type"] == "missing":
        return f"The setting {name!r} is missing. Add it."
    reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should").rstrip(".")
    if not keys:
        return f"{reason}."
    # A table or an address may hold a secret that was put there by mistake, so neither is echoed.
    value = fault["input"]
    shown = f" {value!r}" if isinstance(value, str | int | float) and "://" not in str(value) else ""
    return f"Can't use {name}{shown}: {reason}."
