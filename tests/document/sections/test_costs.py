import re

import pytest

from reportgen.wording import Wording
from tests.advice.stories import scored, scores
from tests.document.pages import html, text_of


def test_one_saving_is_given_throughout():
    costs = ["name=Call,fp=10,fn=80", "name=Visit,fp=12,fn=80"]
    evaluation = scored(scores(old=1, new=2), champion="old", cost=costs, currency="$")
    text, saving = text_of(html(evaluation)), Wording.of(evaluation).rough_money(evaluation.advice.saving)
    savings = re.findall(r"sav(?:es?|ing)(?: of)? (?:about )?(\$[\d,]*\d)", text)
    assert len(savings) > 1
    assert set(savings) == {saving}


@pytest.mark.parametrize("goal", [{}, {"min_recall": 0.5}])
def test_a_business_s_terms_give_profit_in_every_table(goal):
    frame = scores(a=2, b=1).with_columns(g=scores()["s"] > 0.1)
    evaluation = scored(frame, cost="value=500,action=50,success=0.5", currency="$", by="g", **goal)
    page = html(evaluation)
    headings = text_of(" ".join(re.findall("<thead>.*?</thead>", page, re.S)))
    flagged = frame.filter(frame["a"] >= 0.5)
    assert f"${250 * flagged['y'].sum() - 50 * len(flagged):,}" in text_of(page.partition('id="costs"')[2])
    assert headings.count("Profit") >= 3
    assert "Cost" not in headings


@pytest.mark.parametrize(("gain", "is_profit"), [(90, True), (5, False)])
def test_cells_that_net_a_gain_are_a_profit_everywhere(gain, is_profit):
    frame = scores(a=2, b=1).with_columns(g=scores()["s"] > 0.1)
    evaluation = scored(frame, cost=f"fp=20,fn=30,tp=-{gain}", currency="$", by="g", champion="b")
    page = html(evaluation)
    said, unsaid = ("Profit", "Cost") if is_profit else ("Cost", "Profit")
    assert evaluation.is_profit(evaluation.scenario) == is_profit
    assert f'"isProfit":{str(is_profit).lower()}' in page.replace(": ", ":")
    headings = text_of(" ".join(re.findall("<thead>.*?</thead>", page, re.S)))
    assert said in headings and unsaid not in headings
    assert ("Profit peaks" if is_profit else "The cost is lowest") in text_of(page)
    assert ("a cost of" in text_of(page)) != is_profit
    for name in ("cost", "policies", "segment_costs"):
        drawn = evaluation.chart(name).to_json()
        assert f'"{said.lower()}":' in drawn and f'"{said}' in drawn and f'"{unsaid}' not in drawn


def test_a_list_that_would_lose_money_is_not_the_figure_to_trust():
    evaluation = scored(scores(), cost="value=200,action=30,success=0.3", top=2_000)
    text = text_of(html(evaluation, sections="top,decisions"))
    assert evaluation.advice.action == "keep"
    assert "doesn’t fill the list" in text and "Trust the cost" in text and "plays no part" not in text
