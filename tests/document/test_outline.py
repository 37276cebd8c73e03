import dataclasses
from collections import Counter

import pytest
from markupsafe import Markup

from reportgen.document import blocks, outline
from reportgen.document.lengths import PAGE_HEIGHTS, height
from reportgen.document.report import Report
from reportgen.document.sections import declared, section
from reportgen.document.writers import templating
from tests.document.pages import html, pdf, reader, styled, text_of


def leaves(thing):
    if dataclasses.is_dataclass(thing):
        thing = vars(thing)
    if isinstance(thing, dict | list | tuple):
        return [
            leaf for part in (thing.values() if isinstance(thing, dict) else thing) for leaf in leaves(part)
        ]
    return [thing]


def all_blocks(evaluation, template="standard"):
    plan = Report(styled(evaluation, template=template)).outline
    return [block for name in getattr(plan, template) for block in plan.section(name)]


@pytest.mark.parametrize("template", ["standard", "validation"])
def test_blocks_hold_plain_text_and_numbers(two_models, template):
    found = [leaf for leaf in leaves(all_blocks(two_models, template)) if not isinstance(leaf, blocks.WhatIf)]
    assert all(isinstance(leaf, str | int | float | None) for leaf in found)
    assert not [leaf for leaf in found if isinstance(leaf, Markup) or "</" in str(leaf) or "&" in str(leaf)]


def test_no_paragraph_or_chart_comes_twice(two_models):
    found = all_blocks(two_models)
    texts = [block.text for block in found if isinstance(block, blocks.Paragraph)]
    texts += [point.text for block in found if isinstance(block, blocks.Points) for point in block.points]
    charts = [(c.name, c.options.get("by")) for b in found if isinstance(b, blocks.Charts) for c in b.charts]
    assert len(texts) > 10
    assert max(Counter(texts + charts).values()) == 1


def test_the_length_that_the_blocks_suggest_is_near_the_printed_one(two_models):
    estimate = height(all_blocks(two_models), two_models.settings) / PAGE_HEIGHTS["A4"]
    assert estimate == pytest.approx(len(reader(pdf(two_models)).pages), abs=1.5)


def test_a_new_section_needs_only_its_function_and_its_name(two_models, monkeypatch):
    monkeypatch.setitem(declared(), "weather", None)  # So that it is taken out again.

    @section("Weather")
    def weather(report):
        return [blocks.Heading("Fair", "headline"), blocks.Paragraph("Dry.")]

    for module in (outline, templating):
        monkeypatch.setattr(module, "SECTIONS", (*module.SECTIONS, "weather"))
    monkeypatch.setattr(templating, "environment", templating.environment.__wrapped__)
    for template in ("standard", "validation"):
        assert "Weather Fair Dry." in text_of(html(two_models, template=template))
