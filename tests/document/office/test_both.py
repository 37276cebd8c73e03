import subprocess
import sys
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from PIL import Image

import reportgen
from reportgen.document import blocks
from reportgen.document.office.package import find
from reportgen.document.report import Report
from reportgen.document.sections import declared
from reportgen.errors import InputError, ReportgenError
from tests.document.office.files import contents, parts, save_as, text, written
from tests.document.pages import reader
from tests.document.test_awkward_inputs import evaluated as awkward
from tests.samples import predictions

each_format = pytest.mark.parametrize("suffix", [".docx", ".pptx"])
SETTINGS = {".docx": "word_styles", ".pptx": "slide_master"}
NAMES = ["=1+1", "<r><t>x</t></r>", "a\x00\x1b&\"'_x000D_"]


def said(data):
    return "\n".join(text(root) for root in parts(data).values())


@each_format
def test_users_text_stays_text(suffix):
    frame = predictions(600).select("y", **dict(zip(NAMES, "aba", strict=True)))
    evaluation = reportgen.evaluate(frame, actual="y", score=NAMES, cost="fp=1,fn=5", currency='";<')
    remarks = '{ INCLUDETEXT "a.txt" } \x13 DDE \x15 </w:t></a:t> ]]>'
    sections = ["commentary", "ranking", "costs"]
    data = written(evaluation, suffix, title=NAMES[2] * 30, commentary=remarks, sections=sections)
    assert '{ INCLUDETEXT "a.txt" } \ufffd DDE \ufffd </w:t></a:t> ]]>' in said(data)
    assert "=1+1" in said(data) and "_x000D_" not in said(data)
    fields = {one.split()[0] for root in parts(data).values() for one in find(root, "//w:instrText/text()")}
    assert fields <= {"TOC", "PAGEREF", "PAGE", "NUMPAGES"}
    assert not any(b"External" in part for name, part in contents(data).items() if name.endswith(".rels"))
    books = [
        openpyxl.load_workbook(BytesIO(part)) for n, part in contents(data).items() if n.endswith("xlsx")
    ]
    cells = [cell for book in books for row in book.active.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} <= {"s", "n"}
    titles = "".join(str(cell.value) for cell in cells if cell.row == 1)
    assert suffix == ".docx" or (NAMES[0] in titles and NAMES[1] in titles)


@each_format
def test_a_new_section_appears_whatever_its_blocks(two_models, monkeypatch, suffix):
    cell = blocks.Cell
    own = [
        blocks.Heading("A finding", "headline"),
        blocks.Paragraph("A paragraph"),
        blocks.Points([blocks.Point("A point", "an unknown tone")]),
        blocks.Callout(["A callout"]),
        blocks.KeyFigures([("12", "A figure", "")]),
        blocks.Pair([blocks.Table([cell("A column")], [[cell("A cell")]])], []),
        blocks.Facts([("A fact", "")]),
        blocks.Ruler("", ["low", "high"], [0, 0.5, 1], "low", 0.2),
        blocks.Choices([]),
        blocks.Charts([]),
        blocks.WhatIf(),
    ]
    assert {type(one) for one in own} | {blocks.Table} == set(blocks.Block.__subclasses__())
    monkeypatch.setitem(declared(), "glossary", declared()["glossary"]._replace(blocks=lambda report: own))
    found = said(written(two_models, suffix, sections=["glossary"]))
    assert all(
        f"A {word}" in found for word in ("finding", "paragraph", "point", "callout", "figure", "cell")
    )


@each_format
def test_the_file_has_the_reports_language_and_the_same_bytes_each_time(two_models, suffix):
    data = written(two_models, suffix, template="brief", language="de")
    own = [root for name, root in parts(data).items() if "slides/" in name or "styles" in name]
    assert {one for root in own for one in find(root, "//w:lang/@w:val | //a:rPr/@lang")} == {"de-DE"}
    assert data == written(two_models, suffix, template="brief", language="de")


@each_format
def test_an_svg_logo_becomes_a_picture_and_brings_in_no_other_file(two_models, tmp_path, suffix):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "private.png")
    (logo := tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="10"><rect width="40" height="10" '
        f'fill="blue"/><image width="40" height="10" href="{tmp_path / "private.png"}"/></svg>'
    )
    files = contents(written(two_models, suffix, logo=logo, sections=["glossary"]))
    (picture,) = (Image.open(BytesIO(part)) for name, part in files.items() if name.endswith(".png"))
    assert picture.width == 4 * picture.height and picture.getcolors()[0][1] == (0, 0, 255, 255)


@each_format
def test_a_missing_library_names_the_extra(two_models, tmp_path, monkeypatch, suffix):
    monkeypatch.setitem(sys.modules, suffix[1:], None)
    with pytest.raises(ReportgenError, match=rf"Writing \{suffix} needs the office extra.*pip install"):
        reportgen.render(two_models, tmp_path / f"r{suffix}")


@each_format
def test_a_template_that_cant_be_used_is_refused_with_the_cause(two_models, tmp_path, suffix):
    right, wrong = (docx.Document, pptx.Presentation)[:: 1 if suffix == ".docx" else -1]
    (tmp_path / "old").write_bytes(b"\xd0\xcf\x11\xe0" * 99)
    causes = {
        tmp_path / "none": "No such file",
        tmp_path / "old": "has a password or is in another format",
        save_as(wrong(), tmp_path / "other"): "another kind of file",
        save_as(right(), tmp_path / "cut", (b"</w:body>|</p:sldMaster>", b"")): "damaged",
        save_as(right(), tmp_path / f"r{suffix}"): "also an input",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            reportgen.render(two_models, tmp_path / f"r{suffix}", **{SETTINGS[suffix]: path})


@pytest.fixture
def libreoffice(tmp_path):
    def pages(**files):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "pdf", *files]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
        found = (reader((tmp_path / f"{name}.pdf").read_bytes()).pages for name in files)
        return [[" ".join(page.extract_text().split()) for page in one] for one in found]

    return pages


def test_libreoffice_keeps_page_one_to_a_page_numbers_the_contents_and_draws_the_charts(
    two_models, libreoffice
):
    standard, brief, deck = libreoffice(
        standard=written(two_models, ".docx", sections=["summary", "decisions", "ranking", "glossary"]),
        brief=written(awkward("12 models, 500 segments"), ".docx", template="brief"),
        deck=written(two_models, ".pptx", sections=["summary", "ranking"]),
    )
    assert len(brief) == 1 and standard[1].startswith("Contents")
    listed = standard[1].partition("The terms used")[2].lstrip(". ").split()[0]
    assert "GLOSSARY" in standard[int(listed) - 1]
    assert len(deck) == 2 and "100%" in deck[1] and "chance" in deck[1]
    assert Report(two_models).lead in deck[0]
