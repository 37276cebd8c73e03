"""Which sections a document has and what each holds: nothing twice, and no more than there is room for."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from reportgen import charts
from reportgen.document.blocks import Block, Chart, Charts, Pair, Paragraph, Points, Table
from reportgen.document.lengths import PAGE_HEIGHTS, height
from reportgen.document.report import MOST_MODELS, Report
from reportgen.document.sections import declared, validation
from reportgen.evaluation.tables import Row
from reportgen.settings.presentation import SECTIONS

MOST_PAGES = 15
_USABLE = 0.9  # Of the pages. The rest is lost where a chart or table moves to the next one.
_LEAST_SPARE_PAGES = 2.5  # For a section that fills spare room. Charts of every model give way to it.


class Outline:
    """A writer asks for the sections in the order in which it sets them."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._declared = declared()
        self._built: dict[str, list[Block]] = {}
        self._said: set[object] = set()

    @cached_property
    def standard(self) -> list[str]:
        """The sections that the input supports, as the settings choose and order them."""
        wanted = self._report.settings.sections or SECTIONS
        return [name for name in wanted if self._declared[name].applies(self._report)]

    @property
    def validation(self) -> list[str]:
        evidence = [name for name in self.standard if name not in validation.REPLACED]
        return [*validation.OPENING, *evidence, *validation.CLOSING]

    def title(self, name: str) -> str:
        return self._report.words.say(self._declared[name].title)

    def section(self, name: str, stands_alone: bool = False) -> list[Block]:
        """One that stands alone, as a slide does, keeps what other sections have said."""
        more = self._declared[name].in_spare_room
        has_model_charts, room = self._plan
        blocks = [*self._blocks(name), *(more(self._report, room) if more else ())]
        kept = blocks if has_model_charts or name == "summary" else self._plainer(blocks)
        return self.unsaid(kept, set() if stands_alone else None)

    def unsaid(self, blocks: Iterable[Block], said: set[object] | None = None) -> list[Block]:
        """The blocks without the paragraphs, points, charts and models that the document already has."""
        said = self._said if said is None else said

        def is_new(key: object) -> bool:
            was_said = key in said or (
                isinstance(key, str) and any(key in text for text in said if isinstance(text, str))
            )
            said.add(key)
            return not was_said

        kept: list[Block] = []
        for block in blocks:
            match block:
                case Paragraph(text) if not text or not is_new(text):
                    continue
                case Points(points):
                    block = replace(block, points=[p for p in points if p.code or is_new(p.text)])
                case Charts(wanted):
                    block = replace(block, charts=[c for c in wanted if is_new(self._identity(c))])
                case Table(columns, rows, role="models") if not is_new((*columns, len(rows))):
                    continue
                case Pair(left, right):
                    block = Pair(self.unsaid(left, said), self.unsaid(right, said))
            kept.append(block)
        return kept

    def _identity(self, chart: Chart) -> tuple[object, ...]:
        options = Row(chart.options)
        # Page one's ROC has two models at most, and no other chart has the curves of the rest.
        hides_models = bool(chart.name == "roc" and options["focus"] and self._report.models[2:])
        scenario = options["scenario"] or self._report.scenario
        return chart.name, options["by"], options["metric"], scenario, chart.is_recent, hides_models

    def _blocks(self, name: str) -> list[Block]:
        if name not in self._built:
            self._built[name] = list(self._declared[name].blocks(self._report))
        return self._built[name]

    def _plainer(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Charts):
                kept = [chart for chart in block.charts if not charts.CHARTS[chart.name].shows_every_model]
                if len(kept) < len(block.charts):
                    why = self._report.words.say("There is no room for the charts that show every model.")
                    yield Paragraph(why, "small")
                block = replace(block, charts=kept)
            yield block

    @cached_property
    def _plan(self) -> tuple[bool, float]:
        """Whether there is room for the charts that show every model, and the height that is then spare."""
        settings, models = self._report.settings, len(self._report.models)
        if settings.template == "validation":
            return models <= MOST_MODELS, math.inf
        page = PAGE_HEIGHTS[settings.paper]
        blocks = self.unsaid((block for name in self.standard for block in self._blocks(name)), set())
        room = MOST_PAGES * _USABLE * page
        least = _LEAST_SPARE_PAGES * page * any(self._declared[name].in_spare_room for name in self.standard)
        spare = room - height(blocks, settings)
        if models == 1 or (models <= MOST_MODELS and spare >= least):
            return True, spare
        return False, room - height(self._plainer(blocks), settings)
