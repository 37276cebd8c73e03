import re

import font_source_sans_pro
import pytest
from PIL import Image

import reportgen
from reportgen import document
from reportgen.errors import InputError
from reportgen.settings import load_settings
from tests.document.pages import html, pdf, reader, text_of
from tests.findings.stories import matrix


@pytest.fixture(scope="module")
def labels():
    return matrix(6000, 2400, 2500, 30000, cost="fp=1,fn=9")


def test_paper_logo_font_and_footer_reach_the_pdf(labels, tmp_path):
    Image.new("RGB", (90, 30), "red").save(tmp_path / "logo.png")
    line = 'Secret: "board" } only </style>'
    font = font_source_sans_pro.font_files_ttf["SourceSansProIt"]
    pages = reader(
        pdf(labels, paper="letter", logo=tmp_path / "logo.png", font=font, confidentiality=line)
    ).pages
    assert (pages[0].mediabox.width, pages[0].mediabox.height, len(pages[0].images)) == (612, 792, 1)
    assert all(line in page.extract_text() for page in pages)
    names = [entry["/BaseFont"] for entry in pages[0]["/Resources"]["/Font"].values()]
    assert len(names) >= 1
    assert all("Source-Sans" in name for name in names)


def test_accent_currency_number_format_and_commentary_reach_the_html(labels):
    page = html(labels, accent="#A16", currency="€", number_format="1.234,5", commentary="One.\n\n<b>Two</b>")
    assert "#aa1166" in page
    assert "24.900 €" in text_of(page)
    assert "<p>One.</p><p>&lt;b&gt;Two&lt;/b&gt;</p>" in page


def test_sections_are_chosen_and_ordered(labels):
    page = html(labels, sections="costs,trends,decisions")
    assert re.findall(r'<section id="(\w+)"', page) == ["costs", "decisions"]
    assert page.count("<h1") == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sections": "cost"}, "Did you mean 'costs'"),
        ({"accent": "red}"}, "hex colour"),
        ({"font": 'x"}'}, "family name"),
        ({"font": "absent.ttf"}, "absent.ttf"),
        ({"logo": "absent.png"}, "absent.png"),
        ({"logo": __file__}, "isn't a PNG, JPEG or SVG"),
        ({"template": "breif"}, "Did you mean 'brief'"),
    ],
)
def test_bad_branding_is_refused_before_any_work(settings, message):
    with pytest.raises(InputError, match=message):
        document.check_outputs(["report.html"], load_settings(**settings))


def own(tmp_path, source, name="own.html"):
    (tmp_path / name).write_text(source, encoding="utf-8")
    return str(tmp_path / name)


@pytest.mark.parametrize("name", ["own.html", "standard.html"])
def test_a_template_can_replace_one_block(labels, tmp_path, name):
    source = '{% extends "standard.html" %}{% block glossary %}<p>Ask {{ nouns.cases }}</p>{% endblock %}'
    text = text_of(html(labels, template=own(tmp_path, source, name)))
    assert "Ask cases" in text
    assert "The terms used" not in text
    assert "Where the figures come from" in text


def test_a_template_can_stand_alone_and_is_escaped(labels, tmp_path):
    own(tmp_path, "{{ summary.title }}", "title.j2")
    template = own(
        tmp_path, '{% include "title.j2" %} {{ w.share(lead.recall) }} {{ lead.auc }} {{ chart("rates") }}'
    )
    assert html(labels, template=template, title="R&D").startswith("R&amp;D 71% – <svg")


def test_a_job_file_s_template_is_beside_it(tmp_path):
    own(tmp_path, "{{ lead.n }}")
    own(tmp_path, "y,p\n1,1\n0,1\n", "data.csv")
    job = own(tmp_path, 'source="data.csv"\nactual="y"\npredicted="p"\ntemplate="own.html"', "job.toml")
    assert html(reportgen.evaluate(job)) == "2.0"


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ("{% if %}", "Expected an expression"),
        ("{{ sumary.headline }}", "'sumary' is undefined"),
        ("{{ 1 // 0 }}", "division"),
        ('{% include "absent.html" %}', "no template 'absent.html'"),
        ('{{ chart("rock") }}', "rock"),
        ('{{ results.metrics["nope"] }}', "nope"),
    ],
)
def test_a_mistake_in_a_template_names_its_file_and_line(labels, tmp_path, mistake, reason):
    template = own(
        tmp_path, f'{{% extends "standard.html" %}}\n{{% block methods %}}\n{mistake}\n{{% endblock %}}'
    )
    with pytest.raises(InputError, match=rf"own\.html, line 3: .*{reason}"):
        html(labels, template=template)


def test_a_pdf_embeds_no_local_file_that_a_template_links_to(labels, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    template = own(tmp_path, f'<p>Hello</p><img alt="" src="{(tmp_path / "private.png").as_uri()}">')
    assert len(reader(pdf(labels, template=template)).pages[0].images) == 0
