"""Reading a rendered document back."""

import io
import re
import subprocess
from dataclasses import replace
from html import unescape

import pypdf

from reportgen.document.outputs import Outputs
from reportgen.document.report import Report
from reportgen.document.writers.html import compose
from reportgen.settings import load_settings

LEAKS = re.compile(r"\b(None(?! of)|nan|NaN|null|Undefined(?! because))\b|\{\{|\{%|reportgen:|chart-\w{16}")


def styled(evaluation, **settings):
    given = load_settings(**settings)
    return replace(
        evaluation, settings=evaluation.settings.model_copy(update={k: getattr(given, k) for k in settings})
    )


def html(evaluation, **settings):
    return Outputs(styled(evaluation, **settings)).render(".html").decode()


def on_paper(evaluation, **settings):
    """The HTML from which the PDF is set."""
    return compose(Report(styled(evaluation, **settings))).for_print()


def pdf(evaluation, **settings):
    return Outputs(styled(evaluation, **settings)).render(".pdf")


def reader(data):
    return pypdf.PdfReader(io.BytesIO(data))


def text_of(page):
    visible = re.sub(r'<(script|style|nav(?= class="sections"))\b.*?</\1>|<[^>]*>', " ", page, flags=re.S)
    return " ".join(unescape(visible).split())


def words_by_page(data):
    """For each page its width and height, and each word as (text, left, top, right, bottom) in points."""
    found = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=data, capture_output=True, check=True
    ).stdout.decode()
    word = r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>'
    return [
        (float(width), float(height), [(unescape(m[4]), *map(float, m[:4])) for m in re.findall(word, body)])
        for width, height, body in re.findall(r'<page width="(.*?)" height="(.*?)">(.*?)</page>', found, re.S)
    ]
