import hashlib
import re
from dataclasses import replace
from datetime import date

import polars as pl
import pytest

import reportgen
from reportgen import document, metrics
from reportgen.api import open_dataset
from reportgen.errors import InputError
from reportgen.evaluation.results import Previous
from reportgen.settings import load_settings
from reportgen.wording.summary import summarise
from tests.advice.stories import matrix, regions, scored, scores
from tests.document.pages import html, on_paper, pdf, reader, text_of, words_by_page
from tests.samples import predictions


@pytest.fixture(scope="module")
def standard(two_models):
    return pdf(two_models, title="Churn")


def sections(page):
    return re.findall(r'<section id="(\w+)"', page)


def test_the_pdf_is_tagged_titled_dated_and_bookmarked(standard):
    read = reader(standard)
    assert (read.metadata.title, read.metadata.creation_date.date()) == ("Churn", date(2026, 3, 2))
    assert read.root_object["/Lang"] == "en"
    assert read.root_object["/MarkInfo"]["/Marked"]
    assert {"Costs", "Segments", "Glossary"} <= {
        mark.title for mark in read.outline if not isinstance(mark, list)
    }


def test_every_figure_in_the_pdf_has_alt_text(standard):
    def figures(node):
        node = node.get_object()
        if isinstance(node, list):
            return [alt for child in node for alt in figures(child)]
        if not isinstance(node, dict) or "/K" not in node:
            return []
        return [node.get("/Alt")] * (node.get("/S") == "/Figure") + figures(node["/K"])

    alts = figures(reader(standard).root_object["/StructTreeRoot"])
    assert len(alts) > 10
    assert all(alts)
    assert any(alt.startswith("The cost is lowest near") for alt in alts)


def test_no_page_is_half_empty_and_the_last_is_more_than_a_few_lines(standard):
    *filled, last = (
        max(bottom for *_, bottom in words if bottom < height - 50) / height
        for _, height, words in words_by_page(standard)
    )
    assert min(filled) > 0.6
    assert last > 0.3


def test_the_files_are_small_and_do_not_grow_with_the_rows(standard, two_models):
    large = reportgen.evaluate(
        predictions(150_000, digits=9), actual="y", score=["a", "b"], by="region", cost="fp=10,fn=180"
    )
    assert len(standard) < 300_000
    assert max(len(html(two_models)), len(html(large))) < 350_000


def test_the_same_input_gives_the_same_bytes(two_models):
    assert pdf(two_models, template="brief") == pdf(two_models, template="brief")
    assert html(two_models) == html(two_models)


def test_the_html_refers_to_nothing_outside_itself(two_models):
    addresses = re.findall(r'(?:src|href)="(?!#)([^"]*)|url\(([^)]*)', html(two_models))
    assert {"".join(address)[:5] for address in addresses} == {"data:"}


def test_sections_that_the_input_does_not_support_are_absent():
    assert sections(html(matrix(25, 1032, 36, 9428))) == [
        "summary",
        "decisions",
        "costs",
        "methods",
        "glossary",
    ]


@pytest.mark.parametrize(
    ("settings", "origin"), [({}, "in these cases"), ({"naive_class": "1"}, "in the training data")]
)
def test_the_naive_model_comes_with_its_origin(settings, origin):
    assert f"the most common class {origin}" in text_of(html(matrix(60, 24, 25, 300, **settings)))


def test_each_rate_is_explained_in_the_reader_s_nouns():
    text = text_of(html(matrix(25, 1032, 36, 9428, words="cases=people,positives=donors")))
    assert "25 of the 61 donors got flagged" in text
    assert "1,032 of the 10,460 other people got flagged by mistake" in text


def test_paper_lists_up_to_twenty_segments_and_past_that_the_weak_ones():
    parts = {f"shop-{i:02}": scores(600, rate=0.4, seed=i, s=0.2 if i == 29 else 2) for i in range(30)}
    text = text_of(on_paper(scored(regions(**parts), by="region"), sections="segments"))
    assert "shop-29 harder" in text
    assert "Of 30 segments this shows 20" in text
    twenty = dict(list(parts.items())[:20])
    text = text_of(on_paper(scored(regions(**twenty), by="region"), sections="segments"))
    assert all(f"{name} 600" in text for name in twenty)


@pytest.mark.parametrize("template", ["standard", "brief", "validation"])
def test_a_failed_gate_leads_every_document(template):
    text = text_of(html(matrix(60, 24, 25, 300, gate="metric=recall,min=0.9"), template=template))
    assert "A check failed: Recall is 70.6%" in text[:300]


def test_page_one_says_what_changed_since_the_last_run():
    before = Previous(date(2026, 2, 23), matrix(600, 24, 25, 3000).metrics)
    text = text_of(html(replace(matrix(300, 24, 325, 3000), previous=before), sections="summary"))
    assert re.search("Since the last run: Kappa fell .* 23 February 2026", text)


def test_the_brief_answers_an_executive_s_questions(two_models):
    text = text_of(html(two_models, template="brief"))
    assert summarise(two_models).headline in text
    assert re.search("What to do .+ What it is worth .+ How sure we are .*95% confidence", text)


def test_the_validation_pack_records_what_was_tested(tmp_path):
    source = tmp_path / "scored.csv"
    predictions(400).write_csv(source)
    given = {
        "purpose": "Rank leads",
        "owner": "Ana",
        "limitations": ["Retail only"],
        "template": "validation",
    }
    page = html(reportgen.evaluate(source, actual="y", score="a", threshold=0.4, **given))
    text = text_of(page)
    expected = [
        "Rank leads",
        "Owner Ana",
        "Retail only",
        "threshold 0.4",
        f"polars {pl.__version__}",
        "Signature",
    ]
    assert [part for part in expected if part not in text] == []
    assert hashlib.sha256(source.read_bytes()).hexdigest() in text
    assert re.search("Better than guessing Passed .* Overrates itself in no segment Not applicable", text)
    assert str(tmp_path) not in page


def test_the_contents_give_true_page_numbers():
    pages = [
        page.extract_text() for page in reader(pdf(matrix(60, 24, 25, 300), template="validation")).pages
    ]
    for title, heading in (("Checks", "Standard checks"), ("Sign-off", "The reviewers’ decision")):
        assert heading in pages[int(re.search(rf"{title}\s*(\d+)", pages[0])[1]) - 1]


def test_a_registered_metric_is_shown_overall_and_by_segment():
    metrics.register("mean_flag", pl.col("predicted").mean(), label="Workload")
    try:
        text = text_of(html(reportgen.evaluate(predictions(), actual="y", score="a", by="region")))
    finally:
        del metrics.REGISTRY["mean_flag"]
    flagged = predictions().select("region", flag=pl.col("a") >= 0.5)
    assert f"Workload {flagged['flag'].mean():.3f}" in text
    assert re.search(rf"West \d.*? {flagged.filter(region='West')['flag'].mean():.3f}", text)


def test_registered_metrics_whose_labels_shorten_alike_each_get_a_column():
    for key, value in (("above", 0.5), ("below", 0.2)):
        label = f"Share of the scores {key} the line for a manual review"
        metrics.register(key, (pl.col("score") >= value).mean(), label=label)
    try:
        text = text_of(html(reportgen.evaluate(predictions(), actual="y", score="a", by="region")))
    finally:
        del metrics.REGISTRY["above"], metrics.REGISTRY["below"]
    west = predictions().filter(region="West")["a"]
    assert f"{(west >= 0.5).mean():.3f} {(west >= 0.2).mean():.3f}" in text


def test_a_notebook_shows_page_one_in_a_frame(two_models):
    frame = document.summary_html(two_models)
    assert frame.startswith("<iframe")
    assert "The models side by side" in frame
    assert "Glossary" not in frame


def test_a_validation_pack_too_long_to_print_is_refused_with_a_way_out():
    frame = scores(12_000, a=1, b=2, c=3).with_columns(shop=(pl.int_range(12_000) % 3_400).cast(pl.String))
    with pytest.raises(InputError, match=r"10,203 rows.*\.xlsx"):
        html(scored(frame, by="shop"), template="validation")


def test_an_unnamed_scenario_is_put_in_words():
    page = html(scored(scores(a=2, b=1), cost=["fp=10,fn=180", "fp=1,fn=2"], currency="$"))
    assert "fp=" not in page
    assert "miss $180, false alarm $10" in text_of(page)


def test_a_chart_of_several_models_says_whose_finding_heads_it(two_models):
    assert re.search(r"AUC runs from \S+ to \S+ by region \(a\)", text_of(html(two_models)))


def test_an_audience_is_not_told_of_models_that_scored_only_other_rows():
    frame = regions(East=scores(300), West=scores(300, seed=1))
    frame = frame.with_columns(m=pl.col("region").replace({"East": "SECRET", "West": "ours"}))
    settings = load_settings(actual="y", score="s", model="m", champion="SECRET", threshold={"SECRET": 0.3})
    evaluation = open_dataset(frame, settings, ["region"]).evaluate(where={"region": ["West"]})
    assert "SECRET" not in html(evaluation, template="validation")
