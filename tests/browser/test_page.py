"""The HTML report as a reader meets it."""

from functools import cache
from pathlib import Path

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe

import reportgen
from tests.charts.cases import ODD, case
from tests.samples import predictions

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@cache
def example():
    return reportgen.evaluate(Path(__file__).parents[2] / "examples" / "report.toml")


@cache
def odd_names():
    frame = predictions().rename({"a": ODD[1], "b": ODD[0]})
    frame = frame.with_columns(pl.col("region").replace(["East", "West"], ODD[:2]))
    cost = {"name": ODD[1], "fp": 1, "fn": 4}
    return reportgen.evaluate(
        frame, actual="y", score=ODD[:2], by="region", cost=[cost], words={"positives": ODD[1]}
    )


def names(table):
    return table.locator("tbody tr:visible > :first-child").all_inner_texts()


@pytest.mark.parametrize("template", ["standard", "brief", "validation"])
def test_axe_finds_no_violation(visit, published, template):
    found = Axe().run(visit(published(case("usual"), template=template)))
    assert found.violations_count == 0, found.generate_report()


def test_the_example_is_one_small_file(published):
    assert published(example()).stat().st_size < 500_000


def test_the_page_holds_no_rows_and_does_not_grow_with_them(published):
    def html(rows):
        frame = predictions(rows, digits=9).with_columns(id=pl.format("customer-{}", "id"))
        return published(reportgen.evaluate(frame, actual="y", score="a", id="id")).read_text("utf-8")

    small, large = html(5_000), html(100_000)
    assert "customer-" not in small
    assert len(large) < 1.1 * len(small)


def test_without_scripts_it_has_every_word_and_no_dead_control(visit, published):
    still = visit(published(example()), java_script_enabled=False)
    assert still.locator(":is(input, select, button):visible").count() == 0
    live = visit(published(example()))
    live.emulate_media(media="print")
    still.emulate_media(media="print")
    assert still.locator("main").inner_text().split() == live.locator("main").inner_text().split()
    assert still.locator("svg.chart:visible").count() > 10


@pytest.mark.parametrize("evaluation", [example, odd_names])
def test_it_fits_a_phone(visit, published, evaluation):
    page = visit(published(evaluation()), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator('#what-if [name="cutoff"]').bounding_box()["width"] > 250


def test_markup_in_names_stays_text(visit, published):
    page = visit(published(odd_names()))
    assert page.locator('#what-if [name="model"] option').last.inner_text().startswith("</svg><script>")
    assert page.locator("script").count() == 2


def test_a_tooltip_gives_the_figures_under_the_pointer(visit, published):
    page = visit(published(case("usual")))
    page.locator(".wi-ring").scroll_into_view_if_needed()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    ring = page.locator(".wi-ring").bounding_box()
    page.mouse.move(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2)
    recall = case("usual").whole("a")["recall"]
    assert (
        page.locator(".chart-tip").inner_text().startswith(f"a, cut-off 0.5: flags {recall:.0%} of churners")
    )
    page.keyboard.press("Escape")
    assert page.locator(".chart-tip").is_hidden()


def test_a_segment_table_sorts_by_value_and_filters_by_name(visit, published):
    page = visit(published(example()))
    table = page.locator("table[data-sortable]").filter(has_text="50 and over").first
    by_size = pl.read_csv(example().inputs[0])["age"].value_counts().sort("count")["age"].to_list()
    for expected in (by_size, by_size[::-1]):
        table.get_by_role("button", name="Cardholders").click()
        assert names(table) == expected
    table.locator("xpath=preceding::input[1]").fill("30")
    assert names(table) == ["30 to 39"]
    page.emulate_media(media="print")
    assert len(names(table)) == 4
    assert page.locator(":is(input, select):visible").count() == 0
