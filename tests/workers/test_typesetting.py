import inspect
import re
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import pytest
from font_source_sans_pro import font_files_ttf
from fontTools.fontBuilder import addFvar
from fontTools.ttLib import TTFont

from reportgen.workers import PDF, Task, typesetting, weasyprint_shortcuts
from reportgen.workers.process import Worker
from tests.charts.cases import case
from tests.document.pages import pdf, reader, words_by_page


def page(lines, inner="Inner"):
    end = f'<div id="{typesetting.END_OF_PAGE_ONE}"></div>'
    one = f'<section class="page-one">{"Line<br>" * lines}Last{end}</section>'
    return f'<html lang="en"><head></head><body>{one}<p style="break-before: page">{inner}</p></body></html>'


def typeset(html, charts):
    return Task(PDF, lambda call: (call("lay_out", html), call("paint", charts))[1]).result()[0]


def texts(html, charts):
    return [one.extract_text() for one in reader(typeset(html, charts)).pages]


def test_a_long_page_one_is_fitted_alone(monkeypatch):
    sources, original = [], typesetting._pages
    monkeypatch.setattr(
        typesetting, "_pages", lambda html, *rest: sources.append(html) or original(html, *rest)
    )
    typesetting.lay_out(page(70))
    first, second = (one.extract_text() for one in reader(typesetting.paint({})[0]).pages)
    assert ("Last" in first, second) == (True, "Inner")
    assert len(sources) > 3
    assert sum("Inner" in source for source in sources) == 2


def test_a_blank_gets_its_own_documents_chart_and_no_earlier_one():
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="50" {}</svg>'
    html = page(1, svg.format('data-chart="a">'))
    assert texts(html, {"a": svg.format('><text y="20">West</text>')})[1] == "West"
    assert texts(html, {})[1] == ""


def test_a_failed_document_leaves_nothing_for_the_next():
    with pytest.raises(ZeroDivisionError):
        Task(PDF, lambda call: (call("lay_out", page(1, "West")), 1 / 0)).result()
    assert texts(page(1, "East"), {})[1] == "East"


def face(family, font):
    return f"@font-face {{font-family: {family}; src: url(data:font/ttf;base64,{b64encode(font).decode()})}}"


def test_a_font_that_one_template_brings_is_gone_for_the_next():
    def width(style):
        html = page(1, f"<style>{style} p {{font-family: Own, monospace}}</style>iiiiiiii")
        ((_, left, _, right, _),) = words_by_page(typeset(html, {}))[1][2]
        return right - left

    before, own, after = map(width, ("", face("Own", Path(font_files_ttf["SourceSansPro"]).read_bytes()), ""))
    assert own < before == after


def test_the_shortcuts_change_no_page(tmp_path, monkeypatch):
    (tmp_path / "plain.py").write_text(
        "from reportgen.workers.typesetting import *\nprepare = internals.adapt\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    plain, pages = Worker("plain", "The plain writer", "weasyprint", has_files=True), []
    evaluation = case("usual").in_language("de")  # With hyphens.
    for worker in (plain, PDF, PDF):
        monkeypatch.setattr("reportgen.document.writers.pdf.PDF", worker)
        made = reader(pdf(evaluation, sections=["summary", "models", "segments"]))
        pages.append([one.get_contents().get_data() for one in made.pages])
    plain.stop()
    assert pages[0] == pages[1] == pages[2]


def test_a_line_is_remembered_by_every_property_that_weasyprint_reads_for_it():
    from weasyprint.text import fonts, line_break

    readers = (line_break.split_first_line, line_break.create_layout, line_break.Layout, line_break.line_size)
    source = "".join(map(inspect.getsource, (*readers, fonts.get_font_description)))
    assert set(re.findall(r"style\['(\w+)'\]", source)) == set(weasyprint_shortcuts.LOOK.split())


def test_a_variable_font_is_set_although_its_library_loads_late():
    font = TTFont(font_files_ttf["SourceSansPro"])
    addFvar(font, [("wght", 300, 400, 700, "Weight")], [])
    font.save(file := BytesIO())
    style = face("V", file.getvalue()) + "p {font-family: V}"
    assert texts(page(1, f"<style>{style}</style>Varies"), {})[1] == "Varies"
