"""What the sections and users' templates ask of the results."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from reportgen.document.blocks import Heading, Point, Points, sentences
from reportgen.evaluation.results import Results
from reportgen.messages import N_
from reportgen.metrics import REGISTRY
from reportgen.statistics import ALPHA
from reportgen.wording import Wording
from reportgen.wording.gates import GateStatement, gate_statements
from reportgen.wording.statement import Statement
from reportgen.wording.summary import summarise

if TYPE_CHECKING:
    from reportgen.document.branding import Brand
    from reportgen.document.outline import Outline

MOST_MODELS = 12  # Rows of a table, or lines of a chart.


class Report:
    def __init__(self, results: Results) -> None:
        self.results, self.settings, self.advice = results, results.settings, results.advice
        self.current = results.current  # Of the rows that the advice rests on.
        self.words, self.summary = Wording.of(results), summarise(results)
        self.worth, self.certainty = self.summary.worth, self.summary.certainty
        self.models, self.classes, self.is_binary = (
            results.models,
            results.description.classes,
            results.is_binary,
        )
        self.scenario, self.goal, self.is_profit = results.scenario, results.goal, results.is_profit
        self.lead = self.summary.model
        self.lead_figures = results.whole(self.lead)
        self.ranks = results.is_binary and self.lead_figures["auc"] is not None
        self.doubts_data = self.advice.doubts_data
        # Whose decisions the inner pages count. A challenger at its default cut-off is nobody's decision.
        today = self.advice.today.model
        self.decider = today if today and today in self.models and self.ranks else self.lead

    @cached_property
    def outline(self) -> "Outline":
        from reportgen.document.outline import Outline  # Its sections import this module.

        return Outline(self)

    @cached_property
    def brand(self) -> "Brand":
        from reportgen.document.branding import Brand  # Markdown needs neither it nor its font libraries.

        return Brand.of(self.settings)

    @property
    def sections(self) -> list[str]:
        return self.outline.standard

    def found(self, *codes: str, model: str | None = "", by: str | None = None) -> list[Statement]:
        """Findings with these codes, about the lead model or none. `model` names another; None takes all."""
        wanted = (self.lead, None) if model == "" else (model,)
        return [
            finding
            for code in codes
            for finding in self._by_code.get(code, ())
            if (model is None or finding.model in wanted) and by in (None, finding.by)
        ]

    def of_others(self, *codes: str) -> list[Statement]:
        """Findings with these codes about the other models."""
        return [f for f in self.found(*codes, model=None) if f.model not in (self.lead, None)]

    def first_of_each_other(self, *codes: str) -> list[Statement]:
        """Of those, one for each model."""
        first = {finding.model: finding for finding in reversed(self.of_others(*codes))}
        return [*reversed(first.values())]

    def heading(self, *codes: str) -> str:
        return next((finding.headline for finding in self.found(*codes)), "")

    def points(self, findings: Sequence[Statement], most: int = 4, heading: str = "") -> Points:
        points = [Point(finding.text, finding.severity) for finding in findings[:most]]
        if findings[most:]:
            more = self.words.say(
                "And {n} more like these, which the validation document and the Excel export list.",
                n=self.words.count(len(findings) - most),
            )
            points.append(Point(more))
        return Points(points, Heading(heading) if heading else None)

    @cached_property
    def gates(self) -> list[GateStatement]:
        return gate_statements(self.results)

    @cached_property
    def breakdowns(self) -> list[str]:
        """Those with a weak segment first."""
        breakdowns = self.results.description.breakdowns
        return sorted(breakdowns, key=lambda by: not self.found("weak_segment", by=by))

    def leaders(self, most: int = MOST_MODELS) -> list[str]:
        """So many models in order of merit, the champion and the one that page one is about among them."""
        order = [
            model for model in dict.fromkeys([*self.advice.ranking, *self.models]) if model in self.models
        ]
        kept = sorted(order, key=lambda model: model not in (self.lead, self.settings.champion))[:most]
        return [model for model in order if model in kept]

    def chart_height(self, plain: int) -> int:
        """With many models, the key takes room from the chart."""
        return plain + 8 * len(self.models) * (len(self.models) > 5)

    @property
    def basis(self) -> str:
        """Says whose figures a table holds, and whether its decisions are today's or the advised ones."""
        w, model = self.words, self.decider
        if self.results.whole(model)["accuracy"] is None:
            return w.say("The figures are those of {model}.", model=w.name(self.lead))
        sentence = N_("The decisions counted are those of {decision}, which is not in use today.")
        if model == self.advice.today.model:
            sentence = N_("The decisions counted are today’s: {decision}.")
        elif self.advice.action == "switch":
            sentence = N_("The decisions counted are the advised ones: {decision}.")
        ranking = model != self.lead and w.say("AUC is that of {model}.", model=w.name(self.lead))
        return sentences(ranking, w.say(sentence, decision=self.in_force(model)))

    def in_force(self, model: str) -> str:
        """`logistic at the default cut-off of 0.5`."""
        w = self.words
        if self.results.thresholds[model] is None:
            return w.name(model)
        return w.say("{model} at {cut_off}", model=w.name(model), cut_off=w.in_force(model))

    @property
    def since(self) -> str:
        """Says so where figures from `current` leave out the earlier rows."""
        w, day = self.words, self.advice.since
        return w.say("Like the advice, these rest on the {cases} since {day}.", day=w.day(day)) if day else ""

    @property
    def caveat(self) -> str:
        """For figures from all the rows, where the advice sets some or all of them aside."""
        w, day = self.words, self.advice.since
        if day:
            return w.say(
                "These figures cover all the dates; the advice rests on those since {day}.", day=w.day(day)
            )
        return (
            w.say("Read these figures with page one’s doubt about the data in mind.")
            if self.doubts_data
            else ""
        )

    def tells_apart(self, *metrics: str) -> bool:
        """On one of these, the best model differs from each of the others by more than noise."""
        clear = self.current.comparisons.filter(pl.col("p_adjusted") < ALPHA, pl.col("metric").is_in(metrics))
        best = self.leaders(len(self.models))[0]
        rivals = {model for pair in clear.select("model", "other").rows() if best in pair for model in pair}
        return len(rivals | {best}) == len(self.current.models)

    @property
    def priced_as(self) -> str:
        """What a table that compares the models' costs has to say about them."""
        w = self.words
        return sentences(
            not self.results.description.paired and w.say("Amounts are per {size}.", size=w.cases(1000)),
            self.settings.cost[1:]
            and w.say("Amounts are those of “{name}”.", name=w.scenario(self.scenario or "")),
        )

    @cached_property
    def custom_metrics(self) -> list[str]:
        columns = self.results.figures.columns
        return [key for key, metric in REGISTRY.items() if metric.custom and key in columns]

    @cached_property
    def _by_code(self) -> dict[str, list[Statement]]:
        grouped: dict[str, list[Statement]] = {}
        for finding in self.summary.findings:
            grouped.setdefault(finding.code, []).append(finding)
        return grouped
