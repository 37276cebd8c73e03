import re
from itertools import combinations
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from reportgen import charts
from reportgen.charts.catalogue import CHARTS, build
from reportgen.errors import InputError
from tests.charts.cases import ADVISED, CASES, case, usual
from tests.charts.drawn import written


def faults(svg):
    root, found = fromstring(svg), written(svg)
    width, height = float(root.get("width")), float(root.get("height"))
    for item in found:
        if item.left < -0.5 or item.top < -0.5 or item.right > width + 0.5 or item.bottom > height + 0.5:
            yield f"clipped: {item}"
    yield from (f"{a.text!r} meets {b.text!r}" for a, b in combinations(found, 2) if a.touches(b))
    yield from re.findall(r"\b(?:None|nan|NaN|undefined|null|inf|Infinity)\b", svg)


@pytest.mark.parametrize("size", [{}, {"width": 300, "height": 230}], ids=["default", "small"])
@pytest.mark.parametrize("name", CASES)
def test_no_text_is_clipped_or_collides_or_is_a_missing_value(name, size):
    drawn = charts.svgs(case(name), [charts.Request(chart, **size) for chart in CHARTS])
    assert any(drawn)
    found = [
        f"{chart}: {fault}" for chart, svg in zip(CHARTS, drawn, strict=True) if svg for fault in faults(svg)
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize("name", [*ADVISED, "widest", "labels only", "unpaired", "3 classes"])
def test_page_ones_charts_are_legible_too(name):
    shown = ["roc", "cost", "gains", "trade_off", "policies", "trend", "score_history", "outcome_history"]
    requests = [charts.Request(chart, width=320, height=200, focus=True) for chart in shown]
    drawn = dict(zip(shown, charts.svgs(case(name), requests), strict=True))
    assert [f"{chart}: {fault}" for chart, svg in drawn.items() if svg for fault in faults(svg)] == []
    assert not re.search("stability index|macro", "".join(drawn.values()), re.I)


def test_every_chart_is_valid_vega_lite():
    remaining = set(CHARTS)
    names = "usual", "raw scores", "3 classes", "pending", "blind spots", "broken input", "widest"
    for evaluation in map(case, (*names, "rescaled segment")):
        for name in remaining & set(charts.available(evaluation)):
            assert charts.chart(evaluation, name).to_dict(validate=True)["layer"]
            remaining.remove(name)
    assert not remaining


def test_a_chart_is_available_exactly_when_it_draws():
    evaluation = case("labels only")
    drawn = charts.svgs(evaluation, map(charts.Request, CHARTS))
    assert charts.available(evaluation) == tuple(name for name, svg in zip(CHARTS, drawn, strict=True) if svg)
    assert {"confusion", "rates"} <= set(charts.available(evaluation))
    assert not {"scores", "calibration", "trend"} & set(charts.available(evaluation))


def test_markup_in_a_name_stays_text():
    svg = charts.svg(case("widest"), "models", width=1400, alt="<b>&\x00")
    tags = {element.tag.rpartition("}")[2] for element in fromstring(svg).iter()}
    assert tags <= {"svg", "title", "g", "path", "text"}
    assert any(item.text.startswith('</svg><script>alert("x")') for item in written(svg))
    assert fromstring(svg)[0].text == "<b>&\ufffd"


def test_a_size_is_kept_even_with_a_key_of_twelve_models():
    root = fromstring(charts.svg(case("widest"), "roc", width=320, height=250))
    assert (root.get("width"), root.get("height")) == ("320", "250")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("rock", {}, "Did you mean 'roc'"),
        ("roc", {"model": "c"}, "no model 'c'"),
        ("cost", {"scenario": "Ofer"}, "Did you mean 'Offer'"),
        ("segment_auc", {"by": "regions"}, "Did you mean 'region'"),
        ("trend", {"metric": "recal"}, "Did you mean 'recall'"),
        ("trend", {"metric": "period"}, "no metric 'period'"),
        ("classes", {}, "nothing to show .* It supports 'roc'"),
        ("roc", {"width": 20}, "at least"),
    ],
)
def test_a_bad_request_says_what_to_ask_for(name, options, message):
    with pytest.raises(InputError, match=message):
        charts.chart(case("usual"), name, **options)


def test_the_manual_lists_every_chart_as_it_is_declared():
    manual = (Path(__file__).parents[2] / "docs" / "exports.md").read_text("utf-8")
    table = [
        f"| `{name}` | {chart.build.__doc__} | {', '.join(f'`{option}`' for option in chart.options)} |"
        for name, chart in CHARTS.items()
    ]
    assert (
        manual.split("| Name | Shows | Also takes |\n|---|---|---|\n")[1].split("\n\n")[0].splitlines()
        == table
    )


def test_french_tooltips_have_a_space_before_the_colon():
    evaluation = usual(language="fr")
    plots = [build(evaluation, charts.Request(name)).plot for name in charts.available(evaluation)]
    tips = [mark.tip for plot in plots for mark in (*plot.dots, *plot.boxes, *plot.rules, *plot.lines)]
    tips += [line.stops[0].tip() for plot in plots for line in plot.lines if line.stops]
    assert any("\u00a0: " in tip for tip in tips)
    assert [tip for tip in tips if re.search(r"\S: ", tip)] == []
