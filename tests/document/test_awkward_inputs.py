"""All three documents over inputs at the edges, and page one over random mixes of settings."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.document.report import Report
from reportgen.wording.summary import summarise
from tests.advice.stories import matrix, months, scored, scores
from tests.document.pages import LEAKS, html, pdf, text_of, words_by_page
from tests.samples import class_predictions

ODD = ["東京都の顧客", "Москва", "القاهرة", "<script>alert(1)</script>", "a\x00b\x1bc", "W" * 80]
MARGIN = 50  # Points. The pages have 51.


def long_name(kind, number):
    return f"{kind} {number} ".ljust(80, "m")


def widest(segments):
    rng = np.random.default_rng(0)
    frame = scores(20_000, rate=0.4, **{long_name("Model", i): 1 + i / 10 for i in range(12)})
    names = pl.Series([long_name("Shop", i) for i in range(segments)])
    frame = frame.with_columns(shop=names.gather(rng.zipf(1.2, len(frame)) % segments))
    words = {
        "cases": "long-standing business account holders",
        "positives": "account holders who cancel early",
    }
    costs = [f"name={long_name('Plan', i)},fp=1250000,fn={i}750000" for i in (1, 9)]
    return scored(frame, by="shop", cost=costs, currency="NT$", words=words, title=long_name("Title", 0))


def odd_names():
    frame = months(*(scores(900, seed=i, rate=0.4, s=2 - i * 0.7) for i in range(3))).rename({"s": ODD[3]})
    frame = frame.with_columns(city=pl.Series(ODD * 450))
    return scored(
        frame,
        by="city",
        time="day",
        every="month",
        top=100,
        title=ODD[0],
        paper="Letter",
        gate="metric=auc,min=0.99,by=city",
    )


def thirty_classes():
    names = [long_name("Class", i) for i in range(30)]
    return reportgen.evaluate(class_predictions(2_000, classes=names), actual="y", classes=names)


INPUTS = {
    "12 models, 500 segments": lambda: widest(500),
    "odd names": odd_names,
    "labels only": lambda: matrix(25, 1032, 36, 9428),
    "one class": lambda: scored(scores(200).with_columns(y=False)),
    "30 classes": thirty_classes,
}


@cache
def evaluated(name):
    return INPUTS[name]()


@pytest.mark.parametrize("template", ["brief", "standard", "validation"])
@pytest.mark.parametrize("name", INPUTS)
def test_no_text_leaves_its_page_and_none_is_a_leak(name, template):
    # 500 segments in full take minutes to set; 2 already give tables that run over several pages.
    is_huge = (name, template) == ("12 models, 500 segments", "validation")
    pages = words_by_page(pdf(widest(2) if is_huge else evaluated(name), template=template))
    for width, height, words in pages:
        assert [
            word for word in words if word[1] < MARGIN - 2 or word[3] > width - MARGIN + 2 or word[4] > height
        ] == []
        assert not LEAKS.search(" ".join(word[0] for word in words))
    if template == "brief":
        assert len(pages) == 1
    if template == "standard":
        assert len(pages) <= 15
        last_line = Report(evaluated(name)).outline.section("summary")[-1].text
        assert last_line in " ".join(word[0] for word in pages[0][2])


def crowded(models, breakdowns):
    """Every section at once, each at its longest."""
    rng = np.random.default_rng(0)
    skills = {long_name("Model", i): 1 + i / 20 for i in range(models)}
    frame = months(*(scores(400, rate=0.5, seed=month, **skills) for month in range(12)))
    names = pl.Series([long_name("Shop", i) for i in range(20)])
    by = {f"by {i}": names.gather(rng.integers(20, size=len(frame))) for i in range(breakdowns)}
    return scored(
        frame.with_columns(**by),
        by=list(by),
        cost=[f"name={long_name('Plan', i)},fp=10,fn={i + 1}0" for i in range(14)],
        gate=[f"metric=auc,min=0.9{i}" for i in range(14)],
        **{"time": "day", "every": "week", "top": "10%", "min_recall": 0.8, "paper": "Letter"},
        commentary="A remark. " * 100,
    )


@pytest.mark.parametrize(("models", "breakdowns"), [(1, 20), (3, 4), (25, 2)])
def test_the_standard_document_keeps_to_15_pages_and_says_what_it_left_out(models, breakdowns):
    pages = words_by_page(pdf(crowded(models, breakdowns)))
    text = " ".join(word[0] for *_, words in pages for word in words)
    assert len(pages) <= 15
    assert "no room to list the segments" in text
    assert "the other 2 scenarios" in text
    assert ("the other 13 models" in text) == (models == 25)


def test_markup_and_control_characters_stay_text():
    page = html(evaluated("odd names"), template="validation")
    assert "<script>alert" not in page
    assert "\x00" not in page
    assert all(name in text_of(page) for name in (*ODD[:4], "a\ufffdb\ufffdc"))


def random_evaluation(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    models = {name: pick(0.001, 0.5, 2, 2, 9) for name in "abc"[: pick(1, 1, 2, 3)]}
    rows, rate, shift = pick(3, 60, 600, 600), pick(0.02, 0.3, 0.5, 0.9), pick(0, 0, -9, 9)
    frame = months(*(scores(rows, rate, shift, seed + month, **models) for month in range(pick(1, 2))))
    frame = frame.with_columns(
        g=pl.Series(rng.choice(["u", "v"], len(frame))), w=rng.lognormal(size=len(frame))
    )
    first = pl.col("a")
    frame = frame.with_columns(a=pick(first, first, 1 - first, first * 100, first.round(0), first * 0 + 0.3))
    settings = {"score": list(models)}
    if pick(False, False, False, True):
        frame, settings = frame.with_columns(pl.col(*models) >= 0.5), {"predicted": list(models)}
    options = {
        "cost": pick(
            "fp=1,fn=1",
            "fp=1,fn=20",
            "fp=9,fn=1",
            "fp=0,fn=1",
            "fp=1,fn=w",
            "fp=2,tp=-30",
            ["fp=1,fn=2", "fp=5,fn=1"],
        ),
        **{"by": "g", "weight": "w", "time": "day", "naive_class": pick("true", "false")},
        **({"champion": "a"} if len(models) > 1 else {}),
    }
    if "score" in settings:
        limit = pick("max_false_positive_rate", "min_recall", "min_precision")
        options |= pick({}, {"top": pick(5, "10%", 10**6)}, {limit: pick(0, 0.05, 0.9, 1)}) | {
            "threshold": 0.2
        }
    return reportgen.evaluate(
        frame, actual="y", **settings, **{k: v for k, v in options.items() if rng.random() < 0.5}
    )


def test_any_mix_of_settings_gives_a_complete_page_one():
    for seed in range(150):
        summary = summarise(random_evaluation(seed))
        sentences = [*summary.advice, *(finding.text for finding in summary.findings)]
        assert all(text.endswith(".") for text in sentences), seed
        said = " ".join(
            [summary.headline, *sentences, *(" ".join(vars(f).values()) for f in summary.figures)]
        )
        assert not LEAKS.search(said), seed
        assert "–" not in said, seed
        assert 1 <= len(summary.figures) <= 3 >= len(summary.worth_knowing), seed


@pytest.mark.parametrize("seed", range(9))
def test_any_mix_of_settings_gives_a_document(seed):
    page = html(random_evaluation(seed), template=("standard", "brief", "validation")[seed % 3])
    assert not LEAKS.search(text_of(page))


def test_a_right_to_left_name_reads_the_same_in_a_chart_as_in_a_table():
    frame = scores(400, rate=0.5).with_columns(city=pl.Series(["ירושלים", "Oslo"] * 200))
    pages = words_by_page(pdf(scored(frame, by="city"), sections="segments"))
    spellings = [word[0] for *_, words in pages for word in words if sorted(word[0]) == sorted("ירושלים")]
    assert len(spellings) > 2
    assert len(set(spellings)) == 1
