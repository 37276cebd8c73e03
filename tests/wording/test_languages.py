"""A language's numbers and dates, whose words go with it, and what English is spared."""

import subprocess
import sys
import zipfile
from datetime import date

import polars as pl
import pytest

import reportgen
from reportgen.charts.catalogue import build
from reportgen.charts.view import Request
from reportgen.document import tables
from reportgen.document.report import Report
from reportgen.messages import NC_, languages
from reportgen.settings import load_settings
from reportgen.wording import Wording
from reportgen.wording.language import Language
from tests.document.pages import html, pdf, reader, words_by_page
from tests.snapshots.cases import customers, evaluated

GERMAN = {"title": "Abgänge", "words": {"cases": "Verträge"}}


def test_german_numbers_dates_and_lists_are_cldrs():
    w = Language.named("de", currency="€")
    assert (w.number(-12345.678), w.share(0.675, 1)) == ("−12.345,68", "67,5\u00a0%")
    assert (w.money(26860), w.day(date(2026, 3, 2))) == ("26.860\u00a0€", "2.\u00a0März 2026")
    assert w.listed("abc") == "a, b und c"
    assert Language.named("de", "1'234.5", currency="CHF").money(26860) == "CHF\u00a026’860"


@pytest.mark.parametrize(
    ("one", "many", "n", "expected"),
    [
        ("{n} day", "{n} days", 1, "1 Tag"),
        ("{n} day", "{n} days", 1200, "1.200 Tage"),
        ("the latest week", "the latest {n} weeks", 3, "die letzten 3 Wochen"),  # Marked one by one.
        ("{n} unknown thing", "{n} unknown things", 2, "2 unknown things"),
    ],
)
def test_plurals(one, many, n, expected):
    assert Language.named("de").say_n(one, many, n) == expected


def test_a_spanish_list_bends_its_own_conjunction_and_none_in_a_name():
    w = Language.named("es")
    assert w.listed(["Norte y Islas", "Sur y Interior"]) == "Norte y Islas y Sur y Interior"
    assert w.listed(["Norte", "Sur", "«Islas»"]) == "Norte, Sur e «Islas»"


def test_french_has_a_space_before_every_semicolon():
    frame = customers().with_columns(
        left=pl.when(pl.col("value") > 30).then("left"), new=pl.when(pl.col("weight") > 0.5).then("new")
    )
    found = reportgen.evaluate(
        frame, actual="left", score="new", by="region", cost="fp=1,fn=5", language="fr"
    )
    plots = [build(found, Request(name)).plot for name in ("roc", "segment_costs")]
    texts = [mark.tip for plot in plots for mark in (*plot.dots, *plot.boxes)]
    texts.append(dict(tables.inputs(Report(found)))[Wording.of(found).say("Left out")])
    assert all(text.count(";") == text.count("\u00a0;") == 1 for text in texts)


def test_a_source_keeps_its_name_even_if_that_is_a_message(tmp_path):
    customers().write_parquet(tmp_path / "cases")
    found = [
        reportgen.evaluate(source, actual="left", score="new", language="de")
        for source in (tmp_path / "cases", customers())
    ]
    file, frame = (Wording.of(one).source for one in found)
    assert file == "cases" and frame != "the data frame"


def test_a_singular_that_also_stands_alone_is_translated():
    assert Language.named("de").say("Model") == "Modell"


def test_a_context_tells_two_meanings_apart_and_is_never_shown():
    marked = NC_("the figures that a note is about", "On")
    assert [Language.named(name).say(marked) for name in ("en", "de")] == ["On", "Betrifft"]
    assert Language.named("de").say("On") == "Maßstab"


def test_a_count_takes_its_nouns_number_and_case():
    words = {"cases": "Verträge", "positives": "Kunden", "positive": "der Kunde"}
    w = Wording.of(reportgen.evaluate(customers(), actual="left", score="new", language="de", words=words))
    said = [w.say("bei {size:dat} {size:ist|sind}", size=w.cases(n)) for n in (1, 1000)]
    assert said == ["bei 1 Fall ist", "bei 1.000 Verträgen sind"]
    assert w.say("findet {found:akk}", found=w.positives(1)) == "findet 1 Kunden"
    assert w.unfilled("{share} von {cases:dat}") == "{share} von Verträgen"


@pytest.mark.parametrize(
    ("column", "words", "expected"),
    [
        ("customer_id", "cases=Bestellungen,clusters=Kunden", "1.200 Zeilen von 300 Kunden; Bestellungen"),
        ("kunde_id", "cases=Kunden", "1.200 Zeilen von 300 Kunden; Fälle"),
        ("customer_id", "cases=Bestellungen", "1.200 Zeilen von 300 Clustern; Fälle"),
    ],
)
def test_rows_are_never_counted_as_clusters_nor_clusters_as_rows(column, words, expected):
    frame = customers().with_columns((pl.int_range(pl.len()) // 4).alias(column))
    found = reportgen.evaluate(frame, actual="left", score="new", cluster=column, language="de", words=words)
    w = Wording.of(found)
    assert f"{w.sample('new')}; {w.nouns.cases}" == expected


def test_an_unknown_language_is_refused_with_the_known_ones():
    assert load_settings(language="DE").language == "de"
    for settings in ({"language": "German"}, {"translation": {"xx": {}}}):
        with pytest.raises(reportgen.InputError, match="the languages are en, de"):
            load_settings(**settings)


@pytest.mark.parametrize(
    ("stored", "given", "expected"),
    [
        ("", {}, ("Churn", "clients")),
        ("", {"language": "de"}, ("Churn", "clients")),  # The file doesn't say whose words they are.
        ("language = 'en'", {"language": "de"}, ("Churn", None)),
        ("translation.de.title = 'Abgänge'", {"language": "de"}, ("Abgänge", None)),
        ("translation.de.words.cases = 'Kunden'", {"language": "de"}, ("Churn", "Kunden")),
        ("translation.de.title = 'Abgänge'", {"language": "de", "title": "Mein"}, ("Mein", None)),
        ("", {"language": "de", "title": "Mine", "translation": {"de": GERMAN}}, ("Abgänge", "Verträge")),
    ],
)
def test_a_translation_stands_between_the_job_file_and_the_flags(tmp_path, stored, given, expected):
    (job := tmp_path / "job.toml").write_text(f"title = 'Churn'\nwords.cases = 'clients'\n{stored}", "utf-8")
    settings = load_settings(job, **given)
    assert (settings.title, settings.words.cases) == expected


def test_render_changes_the_language_of_the_recent_rows_too_and_drops_the_old_nouns(tmp_path):
    def page(**settings):
        return reportgen.render(evaluated("time"), tmp_path / "r.md", **settings)[0].read_text("utf-8")

    assert "Markierte Fälle" in (plain := page(language="de")) and "customers" not in plain
    assert "Markierte Verträge" in page(language="de", translation={"de": GERMAN})
    assert evaluated("time").in_language("de").recent.settings.language == "de"


@pytest.mark.parametrize("language", languages()[1:])
def test_documents_name_their_language_and_the_brief_is_one_page(language):
    found = evaluated("champion_with_costs").in_language(language)
    assert f'<html lang="{language}">' in html(found, template="brief")
    brief = pdf(found, template="brief", paper="Letter")
    [(width, _, words)] = words_by_page(brief)
    assert max(word[3] for word in words) < width - 48
    assert reader(brief).root_object["/Lang"] == language


def test_english_loads_no_catalogue_and_no_locale():
    program = (
        "import sys, reportgen; "
        "found = reportgen.evaluate(actual=[0, 1] * 30, score=[0.2, 0.7, 0.6] * 20).findings; "
        "print(len(found) > 0, 'babel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n"


def test_a_slides_chart_names_its_bands_in_the_language(tmp_path):
    found = reportgen.evaluate(customers(), actual="left", score="new", by="value:200", language="de")
    [path] = reportgen.render(found, tmp_path / "r.pptx", sections="segments")
    with zipfile.ZipFile(path) as deck:
        charts = "".join(deck.read(name).decode() for name in deck.namelist() if "charts/chart" in name)
    assert "ab 200" in charts and "200 and over" not in charts
