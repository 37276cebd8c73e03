"""One report's way of writing figures, names and dates."""

import math
import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import KW_ONLY, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from reportgen.evaluation import notes
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.messages import N_
from reportgen.metrics import FIGURES, REGISTRY, About, unit_of
from reportgen.settings import Settings
from reportgen.settings.bands import SLACK, USUAL_NAMES
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.sources.predictions import CROSS, FRAME_NAME
from reportgen.statistics import FOUR_FIFTHS
from reportgen.wording.grammar import Noun
from reportgen.wording.language import Language
from reportgen.wording.nouns import Nouns, nouns
from reportgen.wording.numbers import DASH
from reportgen.wording.text import Name, clean, shorten, told_apart

_PRICES = {
    "fn": N_("miss {amount}"),
    "fp": N_("{false_alarm} {amount}"),
    "tp": N_("catch {amount}"),
    "tn": N_("pass {amount}"),
    "value": N_("value {amount}"),
    "action": N_("action {amount}"),
    "success": N_("success {amount}"),
}


@frozen
class Wording(Language):
    """`Numbers`, and all that depends on the report: nouns, bands, names and periods."""

    _: KW_ONLY
    results: Results = field(compare=False, repr=False)
    _steps: dict[str, list[float]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, results: Results) -> "Wording":
        settings = results.settings
        return cls.named(
            settings.language, settings.number_format, currency=settings.currency, results=results
        )

    def about_model(self, model: str | None) -> "Wording":
        """The same, with `{model}` there unasked. The nouns are worked out once for all."""
        own = copy(self)
        vars(own).update(subject=self.name(model), nouns=self.nouns, _model_names=self._model_names)
        return own

    @property
    def settings(self) -> Settings:
        return self.results.settings

    @cached_property
    def nouns(self) -> Nouns:
        return nouns(self, self.settings.words, self.results.description)

    @property
    def title(self) -> str:
        return clean(self.settings.title or self.say("Model report"))

    @property
    def source(self) -> str:
        name = self.results.description.source_name
        return self.say(FRAME_NAME) if name == FRAME_NAME else name

    def figure(self, metric: str, value: float | None, digits: int | None = None) -> str:
        """A metric in its usual form, with more digits where fewer would contradict its band or read as 1."""
        unit = unit_of(metric)
        digits = FIGURES[metric].digits if digits is None and metric in FIGURES else digits
        if unit == "count":
            return self.count(value)
        if unit == "share":
            return self.share(value, 1 if digits is None else digits)
        if value is None:
            return DASH
        if unit == "times":
            return self.number(value, 1 if digits is None else digits) + "×"
        if digits is None:
            digits = 2 if abs(value) >= 100 else 3
        while digits < 12 and self._misleads(metric, value, round(value, digits)):
            digits += 1
        return self.number(value, digits)

    def metric(self, key: str) -> About:
        """A figure's label, name within a sentence and meaning, translated unless they are a user's own."""
        about = FIGURES[key]
        if key in REGISTRY and REGISTRY[key].custom:
            return about
        return replace(
            about, label=self.say(about.label), name=self.say(about.name), meaning=self.say(about.meaning)
        )

    def note(self, row: Mapping[str, Any]) -> str:
        """The note on a row of `metrics`, `costs` or `comparisons`; empty if it has none."""
        code = row["note_code"]
        return self.say(notes.sentence(code, row.get("metric", "")), **row) if code else ""

    def interval(self, metric: str, row: Mapping[str, Any], digits: int | None = None) -> str:
        """`0.968 to 0.982` from a row of `figures`; empty where there is no interval."""
        low, high = row.get(f"{metric}_low"), row.get(f"{metric}_high")
        if low is None or high is None:
            return ""
        return self.span(self.figure(metric, low, digits), self.figure(metric, high, digits))

    def apart(self, key: str, one: float, other: float, gap: float = 0) -> tuple[str, str]:
        """Two figures, with the digits it takes to show on which side of `gap` their difference lies."""
        unit, margin = unit_of(key), other - one - gap
        scale, digits = (100, 1) if unit == "share" else (1, 0 if unit == "count" or abs(one) >= 1000 else 3)
        while math.isfinite(margin) and abs(margin) > SLACK * max(1, abs(one)) and digits < 10:
            shown = (round(other * scale, digits) - round(one * scale, digits)) / scale - gap
            if shown * math.copysign(1, margin) > SLACK:
                break
            digits += 1
        if unit == "count":
            return self.trimmed(one, digits), self.trimmed(other, digits)
        return self.figure(key, one, digits), self.figure(key, other, digits)

    def span(self, low: str, high: str) -> str:
        return self.say("{low} to {high}", low=low, high=high)

    def band(self, metric: str, row: Mapping[str, Any]) -> str:
        """The band of a row of `figures`; empty where there are too few cases to judge."""
        return "" if row["too_few"] else self.band_name(self.settings.bands.band(metric, row.get(metric)))

    def band_name(self, name: str | None) -> str:
        """Translated, unless it is the user's own."""
        return self.say(name) if name in USUAL_NAMES else clean(name or "")

    def advised(self, model: str, threshold: float | None) -> str:
        """A cut-off to go by, with enough digits that it takes in no lower step of the model's curve."""
        if threshold is None:
            return DASH
        if not self._steps:
            whole = self.results.curves.filter(pl.col("by").is_null(), pl.col("threshold").is_not_null())
            self._steps.update(whole.group_by("model").agg("threshold").iter_rows())
        lower = (step for step in self._steps.get(model, ()) if step < threshold)
        return self._above(threshold, max(lower, default=None))

    def to_type(self, policy: Mapping[str, Any]) -> str:
        """The shortest cut-off with the counts of a row of `costs`. An engine's bins may hide a score."""
        threshold, below = policy["threshold"], policy["next_score"]
        is_exact = threshold is None or below is None or self.results.engine
        return self.exact(threshold) if is_exact else self._above(threshold, below)

    def _above(self, threshold: float, below: float | None) -> str:
        floors = (self.floor(threshold, digits) for digits in range(3, 17))
        return self.exact(next((floor for floor in floors if below is None or floor > below), threshold))

    def model(self, name: str) -> str:
        """A model's name, short enough for a sentence and still unlike the other models'."""
        short = self._model_names.get(name, name)
        # A bare number, as of a version or an epoch, would read as a count or a figure.
        return Name(self.say("Model {number}", number=short) if short.replace(".", "").isdecimal() else short)

    def name(self, model: str | None) -> str:
        """A model in a sentence: `the model`, where there is no other."""
        is_alone = len(self.results.models) == 1 and not self.results.description.absent
        return self.say("the model") if is_alone or model is None else self.model(model)

    def in_force(self, model: str) -> str:
        """What makes the model's decisions now. It is today's only if the user gave it."""
        threshold = self.results.thresholds[model]
        if threshold is None:
            return self.say("today’s cut-off")
        if self.is_stated(model):
            return self.say("today’s cut-off of {cut_off}", cut_off=self.exact(threshold))
        return self.say("the default cut-off of {cut_off}", cut_off=self.cutoff(threshold))

    def naive(self, model: str, row: Mapping[str, Any] | None = None) -> str:
        """What the naive model does, as in "worse than flagging nobody": on all the rows, or on these."""
        label = (row or self.results.whole(model))["naive_class"]
        if not self.results.is_binary:
            return self.say("always saying {label}", label=self.label(label))
        return self.baseline("flag_all" if label == self.results.description.positive else "flag_none")

    def baseline(self, policy: str) -> str:
        """A way of doing without a model."""
        if policy == "naive":
            return self.say("always saying the safest class")
        return self.say("flagging everybody") if policy == "flag_all" else self.say("flagging nobody")

    def is_stated(self, model: str) -> bool:
        """The user gave the model's cut-off, which may then be called today's."""
        given = self.settings.threshold
        return model in given if isinstance(given, dict) else given is not None

    def scenario(self, name: str, most: int = 40) -> str:
        """A scenario's name. One that is called after its cells reads `miss $180, false alarm $10`."""
        cost = next((cost for cost in self.settings.cost if cost.name == name), None)
        if cost is None or self.is_named(name):
            return shorten(clean(name), most)

        def amount(key: str) -> str:
            cell = cost.given[key]
            written = self.share if key == "success" else self.money
            return self.label(cell) if isinstance(cell, str) else written(cell)

        prices = [
            self.say(price, amount=amount(key)) for key, price in _PRICES.items() if cost.given.get(key)
        ]
        return shorten(", ".join(prices) or self.say("no costs"), max(most, 60))

    @staticmethod
    def is_named(scenario: str) -> bool:
        """The user gave the scenario its name."""
        return not re.match("(fp|fn|tp|tn|value)=", scenario)

    def cases(self, count: float) -> str:
        """`2,850 customers`, `1 customer`."""
        return self._counted(count, self.nouns.case, self.nouns.cases)

    def clusters(self, count: float) -> str:
        return self._counted(count, self.nouns.cluster, self.nouns.clusters)

    def sample(self, model: str) -> str:
        """What a model's figures rest on: `2,850 customers`, or `4,800 rows from 400 customers`."""
        row, description = self.results.whole(model), self.results.description
        if not (description.groups_cases or self.settings.weight):
            return self.cases(row["n"])
        rows = description.model_rows[model] if self.settings.weight else row["n"]
        if not description.groups_cases:
            return self.say("{n} rows", n=self.count(rows))
        return self.say_n(
            "{n} row from {some}", "{n} rows from {some}", rows, some=self.clusters(row["clusters"])
        )

    def positives(self, count: float) -> str:
        return self._counted(count, self.nouns.positive, self.nouns.positives)

    def negatives(self, count: float) -> str:
        return self._counted(count, self.nouns.negative, self.nouns.negatives)

    def false_alarms(self, count: float) -> str:
        return self._counted(count, self.nouns.false_alarm, self.nouns.false_alarms)

    @staticmethod
    def breakdown(by: str, most: int = 40) -> str:
        """`plan`, or `plan × region` for crossed columns."""
        return shorten(clean(by).replace("*", " × "), most)

    def breakdowns(self, several: Iterable[str]) -> dict[str, str]:
        """The same for each, numbering those that would otherwise look alike."""
        return told_apart(several, lambda by, _: self.breakdown(by))

    def segment_name(self, by: str | None, segment: str) -> str:
        """A segment as a reader sees it: bands are in the report's language and number format."""
        parts = self.results.description.bands_in(by or "", segment)
        missing = {MISSING_SEGMENT: self.say("(missing)")}
        return CROSS.join(self.stretch(bands[p]) if p in bands else missing.get(p, p) for p, bands in parts)

    def segment(self, by: str, segment: str) -> str:
        """`plan “Contract”`, or the segment alone where it already names its column."""
        column, value = self.breakdown(by, 30), shorten(clean(self.segment_name(by, segment)), 40)
        names_column = len(column) > 2 and column.lower() in value.lower()
        return Name(self.quoted(value) if names_column else f"{column} {self.quoted(value)}")

    def period(self, start: date, short: bool = False) -> str:
        """`the week of 2 March 2026`, `March 2026`, `Q1 2026`; short, `2 Mar 2026` or `Mar 2026`."""
        every, month = self.results.every, "yMMM" if short else "yMMMM"
        text = self.day(start, {"quarter": "yQQQ", "month": month}.get(every or "", month + "d"))
        return self.say("the week of {day}", day=text) if every == "week" and not short else text

    @cached_property
    def _model_names(self) -> dict[str, str]:
        return short_names((model.name for model in self.results.description.models), 28)

    def _counted(self, count: float, one: Noun, many: Noun) -> Noun:
        text = self.count(count)
        noun = one if self.grammar.is_singular(text) else many
        return Noun(f"{text} {noun}", noun.gender)

    def _misleads(self, metric: str, value: float, rounded: float) -> bool:
        band = self.settings.bands.band
        if metric == "impact_ratio":
            return value < FOUR_FIFTHS - SLACK <= rounded
        return band(metric, rounded) != band(metric, value) or (rounded == 1 and abs(value - 1) > 1e-12)


def short_names(names: Iterable[str], most: int) -> dict[str, str]:
    """Shorten each name, numbering those that would otherwise look alike."""
    return told_apart(names, lambda name, is_numbered: shorten(clean(name), most - 4 * is_numbered))
