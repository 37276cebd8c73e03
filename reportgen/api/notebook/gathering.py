"""Puts each array that the keywords hold into one frame, and its column's name in its place."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.api.notebook import arrays, estimators
from reportgen.api.notebook.arrays import is_array, is_estimator, is_list, is_values, plain
from reportgen.api.notebook.class_order import column_classes
from reportgen.errors import InputError
from reportgen.settings import Settings, is_job_file, load_settings, split_source
from reportgen.settings.base import several
from reportgen.settings.breakdowns import column_of, is_cut, without_reference
from reportgen.settings.load import read_job
from reportgen.sources import limits
from reportgen.sources.columns import packed
from reportgen.sources.columns.names import Columns, fold
from reportgen.sources.columns.roles import wanted_names
from reportgen.sources.formats.frames import is_frame, open_frame
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.predictions import FRAME_NAME

_SOURCE = "the source"


@dataclass(frozen=True, eq=False)
class Given:
    """Values or an estimator, where the name of a column would be."""

    setting: str
    value: Any
    key: str | None = None  # In a dict, where it names the column.
    entry: str | None = None  # In a dict, where it is a class or a cost's cell.

    @property
    def what(self) -> str:
        inner = self.key or self.entry
        return f"`{self.setting}[{inner!r}]`" if inner else f"`{self.setting}`"


def gather(source: Any, keywords: Mapping[str, Any]) -> tuple[Any, Settings]:
    """As `split_source`, for keywords that may hold arrays and estimators."""
    return _Gathering(source, keywords).split()


def _takes_columns(setting: str) -> bool:
    extra = setting in Settings.model_fields and Settings.model_fields[setting].json_schema_extra
    return isinstance(extra, dict) and extra["metavar"] in ("COL", "COLS")


class _Gathering:
    def __init__(self, source: Any, keywords: Mapping[str, Any]) -> None:
        self._source = source
        self._job: Path | None = None
        self._given: list[Given] = []
        self._has_estimator = any(
            is_estimator(item)
            for value in (keywords.get("score"), keywords.get("predicted"))
            for item in (value.values() if isinstance(value, Mapping) else several(value)[: limits.MODELS])
        )
        self._has_location = bool(keywords.get("source"))
        self._keywords = {setting: self._marked(setting, value) for setting, value in keywords.items()}
        self._added: dict[str, pl.Series] = {}
        self._names: dict[Given, str] = {}

    def _marked(self, setting: str, value: Any) -> Any:
        """The keyword's value, with `Given` around whatever isn't a column's name."""
        if value is None:
            return None
        if setting == "cost" and is_list(value):
            return [self._marked(setting, scenario) for scenario in value]
        if setting in ("cost", "class_score") and isinstance(value, Mapping):
            cells = {str(entry): cell for entry, cell in value.items()}
            return {
                e: self._mark(setting, v, entry=e) if is_values(v) else plain(v) for e, v in cells.items()
            }
        if not _takes_columns(setting):
            return plain(value)
        if Settings.model_fields[setting].default != ():  # It takes one column, so a list can only be values.
            return self._mark(setting, value) if is_values(value) else value
        if isinstance(value, Mapping):
            return [self._mark(setting, item, key=str(key)) for key, item in value.items()]
        items = value if is_list(value) and not self._holds_values(value) else [value]
        return [self._mark(setting, v) if is_values(v) or is_estimator(v) else v for v in items]

    def _mark(self, setting: str, value: Any, **place: str) -> Given:
        self._given.append(Given(setting, value, **place))
        return self._given[-1]

    def _holds_values(self, items: Any) -> bool:
        """Whether a list has a value for each row, as against several columns."""
        if all(isinstance(item, str) for item in items):
            repeats = len(set(items)) < len(items)
            return repeats and not self._is_elsewhere and not all(map(self._columns.find, set(items)))
        if all(map(is_values, items)):
            return len(items) > len(items[0])  # Rows of scores, as there are more cases than classes.
        return not any(is_array(item) or is_estimator(item) for item in items)

    @property
    def _is_elsewhere(self) -> bool:
        """The rows are in files, a database or Spark."""
        if is_list(self._source):  # Or texts, for a pipeline that reads them.
            return not self._has_estimator
        is_path = isinstance(self._source, str | os.PathLike)
        return is_path or self._has_location or hasattr(self._source, "sparkSession")

    @cached_property
    def _frame(self) -> pl.DataFrame:
        if not is_frame(self._source):
            return pl.DataFrame()
        opened = open_frame(self._source, ReadOptions())
        return opened.collect(opened.frame)

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self._frame.schema, FRAME_NAME)

    @property
    def _cases(self) -> Any:
        """The source as an estimator takes it."""
        return self._frame if is_frame(self._source) and not arrays.is_pandas(self._source) else self._source

    def split(self) -> tuple[Any, Settings]:
        if not self._given:
            return split_source(self._source, self._keywords)
        if is_job_file(self._source):
            self._job, self._source = Path(self._source), None
        if self._is_elsewhere:
            raise self._needs_frame()
        sized = [(g.what, g.value) for g in self._given if is_values(g.value)]
        sized = sized if self._source is None else [(_SOURCE, self._cases), *sized]
        self._alignment = arrays.Alignment(sized or [(_SOURCE, ())], has_source=self._source is not None)
        self._alignment.in_order(self._source, _SOURCE)
        for given in self._given:
            if given.setting not in ("score", "predicted"):
                self._names[given] = self._add(given, self._series(given))
        self._add_models()
        settings = load_settings(self._job, **self._named(self._keywords))
        if settings.source:
            raise self._needs_frame()
        return self._joined(settings), settings

    def _needs_frame(self) -> InputError:
        return InputError(
            f"{self._given[0].what} isn't a column's name, so the source must be in memory to be lined up "
            "with it. Read the source into a Polars or pandas frame, or leave it out and pass arrays alone."
        )

    def _named(self, value: Any) -> Any:
        if isinstance(value, Given):
            return self._names[value]
        if isinstance(value, Mapping):
            return {key: self._named(item) for key, item in value.items()}
        return [self._named(item) for item in value] if is_list(value) else value

    def _column(self, name: str, setting: str) -> pl.Series:
        if name in self._added:
            return self._added[name]
        if not self._frame.width:
            raise InputError(
                f"--{setting} names the column {name!r}, but there is no frame. Pass its values."
            )
        return self._frame.select(self._columns.get(name, f"--{setting}").expr).to_series()

    def _table(self, given: Given) -> list[pl.Series]:
        if isinstance(given.value, str):
            return [self._column(given.value, given.setting)]
        if not is_values(given.value):
            raise InputError(
                f"{given.what} can't be {type(given.value).__name__}. Give a column or its values."
            )
        return arrays.as_columns(self._alignment.in_order(given.value, given.what), given.what)

    def _series(self, given: Given) -> pl.Series:
        if given.setting == "predicted" and is_estimator(given.value):
            return self._classifier(given).labels()
        if len(columns := self._table(given)) != 1:
            raise InputError(f"{given.what} has {len(columns):,} columns, where each row needs one value.")
        return columns[0]

    def _classifier(self, given: Given) -> estimators.Classifier:
        actual = self._keywords.get("actual")
        name = self._names[actual] if isinstance(actual, Given) else actual
        return estimators.Classifier(given.value, self._cases, name, given.what)

    def _add_models(self) -> None:
        """Where both are dicts, a key in `score` and in `predicted` is one model."""
        scores, labels = ([g for g in self._given if g.setting == name] for name in ("score", "predicted"))
        models = {given: self._predictions(given) for given in scores}
        for given in labels:
            if given.key and any(score.key for score in scores):
                self._keywords["predicted"].remove(given)
                if (owner := next((score for score in scores if score.key == given.key), given)) is given:
                    self._keywords["score"].append(given)
                models.setdefault(owner, {})[packed.PREDICTED] = self._series(given)
        for given, parts in models.items():
            self._names[given] = self._add(given, packed.pack(parts))
        for given in labels:
            if given in self._keywords["predicted"]:
                self._names[given] = self._add(given, self._series(given))

    def _predictions(self, given: Given) -> packed.Parts:
        if is_estimator(given.value):
            return self._classifier(given).predictions()
        if len(columns := self._table(given)) == 1:
            return {packed.SCORE: columns[0]}
        name = self._named(self._keywords.get("actual"))
        actual = self._column(name, "actual") if name and not self._keywords.get("outcomes") else None
        classes = column_classes(columns, actual, self._label_settings(), given.what)
        return {packed.BY_CLASS: packed.by_class(classes, columns)}

    def _label_settings(self) -> Settings:
        """These alone, as the rest can't be checked until every array has its name."""
        stored = read_job(self._job) if self._job else {}
        given = stored | {name: value for name, value in self._keywords.items() if value is not None}
        return load_settings(classes=given.get("classes"), unlabelled=given.get("unlabelled"))

    def _add(self, given: Given, values: pl.Series) -> str:
        """Returns the name that it gets."""
        own = estimators.name_of(given.value) if is_estimator(given.value) else values.name
        wanted = given.key or own or given.entry or {"score": "model", "by": "group"}.get(given.setting)
        wanted = wanted or given.setting
        if given.key and (column := _column_in(wanted, given.setting)) != wanted:
            return self._add(replace(given, key=column), values) + wanted.strip().removeprefix(column)
        is_model = given.setting in ("score", "predicted")
        if not is_model and wanted in self._added and self._added[wanted].equals(values):
            return wanted
        taken = set(map(fold, self._added))
        numbered = (f"{wanted} ({n})" if n > 1 else wanted for n in count(1))
        name = next(name for name in numbered if fold(name) not in taken)
        self._added[name] = values.alias(name)
        return name

    def _joined(self, settings: Settings) -> pl.DataFrame:
        """An array takes the place of the frame's column of that name, unless a setting needs both."""
        named = list(map(fold, wanted_names(settings)))
        ours = [fold(n if n in self._added else _column_in(n, "protected")) for n in self._names.values()]
        kept = {column.name: column for column in self._frame}
        for name, values in self._added.items():
            for same in [column for column in kept if fold(column) == fold(name)]:
                if not kept.pop(same).equals(values) and named.count(fold(name)) > ours.count(fold(name)):
                    raise InputError(f"{name!r} names both a column of the frame and an array. Rename one.")
        return pl.DataFrame([*kept.values(), *self._added.values()])


def _column_in(key: str, setting: str) -> str:
    """Without the rest of an entry, as in {"age:25,40,60": ages} or {"race=White": races}."""
    key = without_reference(key) if setting == "protected" else key
    return column_of(key) if setting in ("by", "protected") and is_cut(key) else key
