"""Every result table in full."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import starmap

import polars as pl

from reportgen.document import tables
from reportgen.document.blocks import Block, Cell, Heading, Paragraph, Table
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.tables.columns import Column, build, sort_value
from reportgen.errors import InputError
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.messages import N_, NC_
from reportgen.wording import DASH, short_names

MOST_SCOPES = 10_000  # About a thousand pages.
_MOST_CELLS = 600  # A larger table is given one model at a time, which shortens every line.
_AMOUNTS = {"cost", "validated", "baseline_cost"}
_MONEY = {*_AMOUNTS, "saving", "saving_se", "gain", "gain_se"}
_NAMES = {"other": "model", "reference": "segment", "highest": "segment", "lowest": "segment"}
_GROUP = "model by segment reference"
_PARITY = "n favourable_rate impact_ratio low high p_adjusted adverse " + " ".join(
    f"{rate}_gap{end}"
    for rate in ("false_positive_rate", "false_negative_rate")
    for end in ("", "_low", "_high")
)
# Each result table's title, the fields that name a row, and the fields of figures.
_TABLES = {
    "savings": (
        N_("Validated savings of each model on its own cut-off in force"),
        "model scenario",
        "validated saving saving_se saves baseline_cost gain gain_se beats_baseline",
    ),
    "ratio_ranges": (
        N_("What is cheapest, by the ratio of a miss’s cost to a false alarm’s"),
        "model policy",
        "low high",
    ),
    "comparisons": (
        N_("Comparisons: the first model minus the second"),
        "model other metric scenario",
        "difference low high p_value p_adjusted paired",
    ),
    "shifts": (
        N_("Tests of segments and periods"),
        "model by segment period metric kind",
        "value reference p_value alarm",
    ),
    "tests": (
        N_("Other tests"),
        "model other test metric scenario",
        "value reference p_value p_adjusted clear",
    ),
    "gaps": (
        N_("Widest gaps between segments"),
        "model by metric highest lowest",
        "highest_value lowest_value gap low high clear",
    ),
    "parity": (N_("Protected groups, at each model’s cut-off in force"), _GROUP, _PARITY),
    "advised_parity": (N_("Protected groups, under the advice"), _GROUP, _PARITY),
    "pending_parity": (N_("Protected groups, among the pending rows"), _GROUP, _PARITY),
    "group_calibration": (
        N_("Calibration within protected groups"),
        "model by segment",
        "n mean_score expected observed low high slope p_adjusted",
    ),
    "splits": (N_("Training and held-out rows"), "model split", "n auc kappa accuracy recall precision"),
    "folds": (N_("Folds of cross-validation"), "model repeat fold", "auc kappa accuracy recall precision"),
    "calibration": (N_("Calibration"), "model", "start end n predicted observed low high off"),
    "deciles": (
        N_("Tenths of the ranked list"),
        "model decile",
        "threshold n positives precision lift cumulative_recall cumulative_lift",
    ),
}


class _Appendix:
    def __init__(self, report: Report) -> None:
        self.report, self.results, self.w = report, report.results, report.words
        if (scopes := len(self.results.figures)) > MOST_SCOPES:
            raise InputError(
                f"The validation document prints every table in full, and these have {scopes:,} rows, "
                f"over the limit of {MOST_SCOPES:,}. "
                "Use fewer models, segments or periods, or write the standard document and an .xlsx file."
            )
        grouped = self.results.figures, self.results.parity, self.results.group_calibration
        segments = (
            pl.concat(table.select("by", "segment") for table in grouped)
            .drop_nulls()
            .unique(maintain_order=True)
        )
        description = self.results.description
        self.short = {
            "model": short_names(report.models, 18),
            "by": short_names({**description.breakdowns, **description.protected}, 16),
            "segment": short_names(dict.fromkeys(starmap(self.w.segment_name, segments.rows())), 24),
            "class": short_names(report.classes, 18),
            "scenario": short_names([cost.name for cost in report.settings.cost], 18),
        }

    def __iter__(self) -> Iterator[Block]:
        yield Heading(self.w.say("Every figure behind this document"), "headline")
        yield Paragraph(
            self.w.say(
                "Brackets hold 95% intervals. A dash is undefined, and † marks a row with too few cases to "
                "judge. Fields and codes have the names that the exports give them. The "
                "points of the curves are in the charts alone."
            )
        )
        yield from (replace(table, role="data") for table in self._tables() if table)

    def _tables(self) -> Iterator[Table]:
        w, report = self.w, self.report
        yield self._whole()
        yield from self._scopes(w.say("By class"), Scope(class_=EACH))
        names = w.breakdowns(self.results.description.breakdowns)
        scopes = [(name, Scope(by, EACH)) for by, name in names.items()]
        for name, scope in (*scopes, (w.say("period"), Scope(period=EACH))):
            yield from self._scopes(w.say("By {column}", column=name), scope)
            yield from self._scopes(w.say("By {column} and class", column=name), replace(scope, class_=EACH))
        yield self._notes()
        for model in report.models:
            caption = w.say("Confusion matrix of {model}", model=w.name(model))
            yield replace(tables.matrix(report, model), caption=caption)
        yield from self._costs(w.say("Costs"), self.results.costs, "cost")
        yield from self._costs(w.say("What-if costs, where a false alarm costs 1"), self.results.what_if, "n")
        for name, (title, keys, figures) in _TABLES.items():
            columns = {key.replace("_", " "): self._column(key, key) for key in figures.split()}
            yield from self._set(w.say(title), getattr(self.results, name), keys, columns)
        cut = [
            (short, full) for names in self.short.values() for full, short in names.items() if short != full
        ]
        yield Table(
            [Cell(w.say("Short name")), Cell(w.say("In full"))],
            [[Cell(short), Cell(full, is_prose=True)] for short, full in cut],
            caption=w.say("Names that these tables shorten"),
        )

    def _set(
        self, title: str, frame: pl.DataFrame, keys: str, columns: Mapping[str, Column]
    ) -> Iterator[Table]:
        named, parts = [key for key in keys.split() if frame[key].count()], {title: frame}
        if len(frame) > 10 * len(self.report.models) > 10 and len(frame) * len(columns) > _MOST_CELLS:
            by_model = frame.partition_by("model", as_dict=True).items()
            parts = {f"{title} · {self.w.model(model)}": part for (model,), part in by_model}
        if len(named) > 1 and "model" in named and (title not in parts or len(self.report.models) == 1):
            named.remove("model")
        for name, part in parts.items():
            yield build(rows(part), {" · ".join(named): self._name(named), **columns}, caption=name)

    def _name(self, keys: list[str]) -> Column:
        def in_full(key: str, row: Row) -> str:
            if key == "period":
                return self.w.period(row[key], short=True)
            is_segment = _NAMES.get(key, key) == "segment"
            return self.w.segment_name(row["by"], row[key]) if is_segment else str(row[key])

        def cell(row: Row) -> Cell:
            parts = {key: in_full(key, row) for key in keys if row[key] is not None}
            short = [self.short.get(_NAMES.get(k, k), {}).get(name, name) for k, name in parts.items()]
            full = "" if short == [*parts.values()] else " · ".join(parts.values())
            value = None if keys[1:] else sort_value(self.report, row, keys[0])
            return Cell(" · ".join(short) + " †" * bool(row["too_few"]), value=value, full_text=full)

        return cell

    def _column(self, key: str, kind: str) -> Column:
        w = self.w

        def text(row: Row) -> str:
            value = row[key]
            if value is None or isinstance(value, bool):
                return DASH if value is None else w.say("yes") if value else w.say("no")
            if kind in _AMOUNTS and self.report.is_profit(row["scenario"]):
                return w.say("profit {amount}", amount=w.money(-value))
            if kind in _MONEY or (kind in ("difference", "low", "high") and "cost" in (row["metric"] or "")):
                return w.money(value)
            if kind == "threshold":
                return w.cutoff(value, 6)
            if kind in ("p_value", "p_adjusted"):
                return w.p_value(value)
            return w.trimmed(value, 1) if kind in ("n", "positives", "flagged") else w.number(value, 4)

        def cell(row: Row) -> Cell:
            sign = -1 if kind in _AMOUNTS and self.report.is_profit(row["scenario"]) else 1
            return Cell(text(row), value=sign * row[key] if isinstance(row[key], float) else None)

        return cell

    def _costs(self, title: str, frame: pl.DataFrame, unit: str) -> Iterator[Table]:
        """One row for each scope and scenario, with the policies side by side."""
        if frame.is_empty():
            return
        keys, kinds = (
            "model by segment scenario",
            {"cost": unit, "threshold": "threshold", "flagged": "flagged"},
        )
        columns = {
            f"{policy.replace('_', ' ')}: {key}": self._column(f"{key}_{policy}", kind)
            for policy in dict.fromkeys(frame["policy"])
            for key, kind in kinds.items()
            if key == "cost" or policy not in ("flag_none", "flag_all")
        }
        yield from self._set(title, frame.pivot("policy", index=keys.split(), values=[*kinds]), keys, columns)

    def _figure(self, row: Row, metric: str) -> Cell:
        value, low, high = (self.w.figure(metric, row[metric + end]) for end in ("", "_low", "_high"))
        # The figure gives the unit, and the page is narrow.
        low, high = (end.removesuffix(self.w.percent_sign) for end in (low, high))
        return Cell(
            value, "" if DASH in (low, high) else f"({low}…{high})", style="faint" * bool(row["too_few"])
        )

    def _metrics(self, scope: Scope) -> list[str]:
        return pick(self.results.metrics, scope)["metric"].unique(maintain_order=True).to_list()

    def _whole(self) -> Table:
        def column(model: str) -> Column:
            return lambda row: self._figure(self.results.whole(model), row["metric"])

        columns: dict[str, Column] = {self.w.say("Figure"): lambda row: self.w.metric(row["metric"]).label}
        columns |= {self.w.quoted(short): column(model) for model, short in self.short["model"].items()}
        return build(
            [Row(metric=key) for key in self._metrics(Scope())], columns, caption=self.w.say("All the data")
        )

    def _scopes(self, title: str, scope: Scope) -> Iterator[Table]:
        def column(metric: str) -> Column:
            return lambda row: self._figure(row, metric)

        columns = {self.w.metric(key).label: column(key) for key in self._metrics(scope)}
        return self._set(title, pick(self.results.figures, scope), "model segment period class", columns)

    def _notes(self) -> Table:
        w, noted = self.w, self.results.metrics.drop_nulls("note").group_by("note", maintain_order=True)
        return build(
            rows(noted.agg(pl.all().first(), pl.len(), metrics=pl.col("metric").unique(maintain_order=True))),
            {
                w.say("Note"): w.note,
                w.say(NC_("the figures that a note is about", "On")): lambda row: Cell(
                    w.listed(w.metric(key).label for key in row["metrics"]), is_prose=True
                ),
                w.say("Figures"): lambda row: w.count(row["len"]),
            },
            caption=w.say("Why a figure or an interval is missing or doubtful"),
        )


@section(N_("Every table in full"))
def appendix(report: Report) -> Iterator[Block]:
    return iter(_Appendix(report))
