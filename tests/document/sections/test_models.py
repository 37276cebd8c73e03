import re

import pytest

import reportgen
from reportgen.document.blocks import Charts
from reportgen.document.report import Report
from tests.advice.stories import scored, scores
from tests.real_tables import cases, cross_validated, parts
from tests.sources.helpers import ROLES


@pytest.mark.parametrize(("second", "ranking"), [(2, set()), (1, {"models", "scenarios", "ratio_ranges"})])
def test_charts_rank_only_models_that_can_be_told_apart(second, ranking):
    outline = Report(scored(scores(a=2, b=second), cost=["fp=1,fn=5", "fp=1,fn=4"])).outline
    blocks = [*outline.section("costs"), *outline.section("models")]
    drawn = {chart.name for block in blocks if isinstance(block, Charts) for chart in block.charts}
    assert drawn & {"models", "scenarios", "ratio_ranges"} == ranking


@pytest.mark.parametrize("template", ["standard", "validation"])
@pytest.mark.parametrize(
    ("frame", "said", "unsaid"),
    [
        (
            parts(train=cases(900, s=3.5), validation=cases(900, 1), test=cases(800, 2)),
            [
                "test rows only",
                "does much better in training",
                "(800 cases)",
                "chosen on the validation rows",
            ],
            "flatter|chosen on these same",
        ),
        (
            cross_validated(),
            ["600 cases", "counted once", "Across 20 folds", "Median"],
            "2,400 (cases|rows from)",
        ),
    ],
)
def test_the_report_says_which_rows_it_rests_on(frame, said, unsaid, template, tmp_path):
    found = reportgen.evaluate(frame, **ROLES, cost="fp=10,fn=60")
    (path,) = reportgen.render(found, tmp_path / "r.html", template=template)
    text = path.read_text(encoding="utf-8")
    assert [words for words in said if words not in text] == []
    assert not re.search(unsaid, re.sub(r"(?s)<script.*?</script>", "", text))
