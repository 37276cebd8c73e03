"""Charts as a page places them: each once, under a heading that states its finding."""

import math
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from reportgen import charts
from reportgen.document.captions import Captions
from reportgen.document.report import Report
from reportgen.document.rulers import Ruler, ruler
from reportgen.wording import shorten

HALF, FULL = 320, 658
_PAGE_HEIGHTS = {"A4": 992, "Letter": 925}  # In CSS pixels, within the margins.


@dataclass(frozen=True)
class Figure:
    heading: str
    svg: Markup
    is_wide: bool


class Figures:
    def __init__(self, report: Report, batch: charts.Batch) -> None:
        self._report, self._batch, self._captions = report, batch, Captions(report)
        self._available = charts.available(report.results)
        self._shown: set[tuple[str | None, ...]] = set()

    def svg(self, name: str, **options: Any) -> Markup:
        """One chart, with alt text that states its finding."""
        options = {"model": self._report.lead} | options
        if "alt" not in options:
            options["alt"] = self._captions.alt(name, options)
        return Markup(self._batch.add(name, **options))

    def row(
        self, *wanted: str | dict[str, Any], wide: bool = False, half: bool = False, pairs: bool = False, **shared: Any
    ) -> list[Figure]:
        """Those not shown yet, two abreast. One left over is wide, unless `half` keeps it or `pairs` drops it."""
        asked = [shared | ({"name": one} if isinstance(one, str) else one) for one in wanted]
        fresh = [one for one in asked if one["name"] in self._available and self._identity(one) not in self._shown]
        if pairs and len(fresh) > 1:
            fresh = fresh[: len(fresh) // 2 * 2]
        self._shown |= set(map(self._identity, fresh))
        figures = []
        for place, options in enumerate(fresh):
            name, is_wide = options.pop("name"), wide or (not half and place == len(fresh) - 1 and place % 2 == 0)
            svg = self.svg(name, **{"width": FULL if is_wide else HALF} | options)
            heading = self._captions.heading(name, options)
            if options.get("scenario") and len(self._report.settings.cost) > 1:
                heading = f"{shorten(options['scenario'], 30)}: {heading[0].lower()}{heading[1:]}"
            figures.append(Figure(heading, svg, is_wide))
        return [figure for figure in figures if figure.svg]

    def costs(self) -> list[Figure]:
        """Cost against cut-off for the first few scenarios."""
        curves = [{"name": "cost", "scenario": cost.name, "height": 230} for cost in self._report.settings.cost[:4]]
        return self.row(*curves, *(["policies"] if len(curves) > 1 or "cost" not in self._available else []), pairs=True)

    def leading(self, height: int, most: int = 2) -> list[Figure]:
        """The charts that go with the headline."""
        report = self._report
        weak = [finding.by for finding in report.found("weak_segment") if finding.by]
        by = {"segment_auc": {"by": weak[0]}} if weak else {}
        return self.row(*({"name": name} | by.get(name, {}) for name in report.summary.charts[:most]), height=height)

    def room_on_page_one(self, table_rows: int) -> int:
        """The chart height that the text is likely to leave. The PDF squeezes the page if it leaves less."""
        summary = self._report.summary
        scales = [finding.text for finding in self._report.found("auc_band", "kappa_band")]
        used = 270 + 25 * table_rows + 32 * self._lines(52, summary.headline) + 21 * self._lines(98, " ".join(summary.advice))
        return self._room(used + (85 + 17 * self._lines(56, max(scales, key=len)) if scales else 0))

    def room_in_brief(self) -> int:
        report, summary = self._report, self._report.summary
        used = 340 + 39 * self._lines(43, summary.headline) + 21 * self._lines(98, summary.advice[0])
        used += 20 * self._lines(76, summary.advice[1], report.worth, report.certainty)
        return self._room(used + 22 * self._lines(105, (report.settings.commentary or "")[:420]))

    def _room(self, used: int) -> int:
        summary, settings = self._report.summary, self._report.settings
        notes = [*summary.failed_gates[1:2], *summary.changes[:1], *(f.text for f in summary.worth_knowing)][:3]
        used += 34 + 19 * self._lines(112, *notes) + 3 * len(notes) if notes else 0
        used += 20 * bool(settings.logo) + 17 * self._lines(110, f"{summary.title * 2} {summary.scope}")
        return min(max(_PAGE_HEIGHTS[settings.paper] - used, 170), 300)

    def _lines(self, letters: int, *texts: str) -> int:
        return sum(math.ceil(len(text) * (1.2 if self._report.settings.font else 1) / letters) for text in texts)

    def ruler(self, metric: str) -> Ruler:
        return ruler(self._report, metric)

    def key(self, model: str) -> Markup:
        return Markup(charts.key(self._report.results, model))

    def _identity(self, options: dict[str, Any]) -> tuple[str | None, ...]:
        return options["name"], options.get("by"), options.get("metric"), options.get("scenario") or self._report.scenario
