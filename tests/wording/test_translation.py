"""A report in a made-up language, which is English in Cyrillic letters, differs only in its words."""

import email.policy
import json
import re
import string
from html import unescape

import polars as pl
import pytest

import reportgen
from reportgen.document.report import Report
from reportgen.jobs.audiences import JobAudience
from reportgen.jobs.mail.summary import summary_mail
from reportgen.settings.mail import Audience
from reportgen.wording.catalogue import Catalogue
from reportgen.wording.language import Language
from tests.snapshots.cases import CASES, evaluated

LETTERS = "абцдефгхийклмнопщрстувшжыз"
CYRILLIC = str.maketrans(string.ascii_letters, LETTERS + LETTERS.upper())
WORDS = ("text", "note")  # The exported fields that hold sentences.
# Every output's words take a while to draw, and these cases reach most of them.
DRAWN = ["champion_with_costs", "list", "limits", "time", "failed_gate", "many_classes"]


class MadeUpLanguage(Catalogue):
    def __init__(self):
        super().__init__({})
        self.asked = set()

    def gettext(self, message):
        self.asked.add(message)
        text = super().gettext(message)
        return re.sub(r"\{.*?\}|([^{]+)", lambda m: m[1].translate(CYRILLIC) if m[1] else m[0], text)

    def ngettext(self, one, many, n):
        return self.gettext(one if n == 1 else many)


def written(evaluation, path):
    reportgen.render(evaluation, path)
    return path.read_text(encoding="utf-8")


def facts(evaluation, folder, number=float):
    return json.loads(
        written(evaluation, folder / "report.json"),
        parse_float=number,
        object_hook=lambda row: {key: value for key, value in row.items() if key not in WORDS},
    )


def translate(monkeypatch):
    monkeypatch.setattr(Language, "catalogue", catalogue := MadeUpLanguage())
    monkeypatch.setattr(Language, "locale", "ru")  # For months and lists.
    return catalogue


@pytest.mark.parametrize("case", CASES)
def test_codes_advice_and_figures_do_not_depend_on_the_language(case, tmp_path, monkeypatch, extracted):
    english = facts(evaluated(case), tmp_path, number=lambda text: pytest.approx(float(text)))
    page = written(evaluated(case), tmp_path / "report.md")
    catalogue = translate(monkeypatch)
    evaluation = evaluated.__wrapped__(case)
    assert facts(evaluation, tmp_path) == english
    translated = written(evaluation, tmp_path / "report.md")
    assert translated != page and re.findall(r"\d+", translated) == re.findall(r"\d+", page)
    assert catalogue.asked - extracted == set()


def visible(html):
    """The text, with that of charts, tooltips and descriptions for screen readers."""
    html = re.sub(r"<(script|style)\b.*?</\1>|<!--.*?-->", " ", html, flags=re.S)
    labels = re.findall(r'\s(?:alt|title|aria-label)="(.*?)"', html)
    return unescape(" ".join([re.sub(r"<[^>]*>", " ", html), *labels]))


def mail_text(evaluation, folder):
    mail = summary_mail(
        Report(evaluation), JobAudience(Audience(to="a@example.com"), {}), None, {}, is_wanted=True
    )
    message = email.message_from_bytes(mail.body, policy=email.policy.default)
    text, html = (message.get_body((kind,)).get_content() for kind in ("plain", "html"))
    return f"{mail.subject} {text} {visible(html)}"


OUTPUTS = {
    "html": lambda evaluation, folder: visible(written(evaluation, folder / "report.html")),
    "markdown": lambda evaluation, folder: written(evaluation, folder / "report.md"),
    "mail": mail_text,
}


def latin_words(text):
    return set(re.findall(r"[a-z]{2,}", text.lower()))


def users_words(case):
    """The columns, labels and settings, and the singulars of the reader's nouns."""
    frame, settings = CASES[case]
    labels = [set(column) for column in frame.select(pl.col(pl.String, pl.Boolean))]
    words = latin_words(f"{frame.columns} {labels} {list(settings.values())} reportgen")
    return words | {word.removesuffix("s") for word in words}


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("case", DRAWN)
def test_no_unmarked_english_reaches_a_reader(case, output, tmp_path, monkeypatch, extracted):
    catalogue = translate(monkeypatch)
    text = OUTPUTS[output](evaluated.__wrapped__(case), tmp_path)
    names = latin_words(" ".join(evaluated(case).models))  # As the result tables have them.
    assert sorted(latin_words(text) - users_words(case) - names) == []
    assert catalogue.asked - extracted == set()
