"""What to work out: cut-offs, costs, limits, periods and bands."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from reportgen.settings.bands import Bands
from reportgen.settings.base import Group, Label, Many, pairs, setting, switch
from reportgen.settings.costs import Cost, named

DEFAULT_THRESHOLD = 0.5


def _per_model(value: Any) -> Any:
    """A model's name may hold `=`, as caret's `k=51` does. A cut-off from a report has a true minus sign."""
    if isinstance(value, str) and "=" in value:
        return {model: _per_model(cut) for model, cut in pairs(value, str.rpartition).items()}
    return value.replace("−", "-") if isinstance(value, str) else value


def _top(value: Any) -> int | str:
    text = str(value).replace(" ", "")
    if re.fullmatch(r"[1-9]\d*(,\d{3})*", text):
        return int(text.replace(",", ""))
    if text.endswith("%") and text[:-1].replace(".", "", 1).isdecimal() and 0 < float(text[:-1]) <= 100:
        return text
    raise ValueError("give a number of cases, such as 5000, or a share, such as 10%")


Share = Annotated[float, Field(ge=0, le=1)]


class AnalysisSettings(Group):
    threshold: Annotated[float | dict[str, float] | None, BeforeValidator(_per_model)] = setting(
        None,
        "Flag a case when its score is at least this: 0.5 for probabilities unless given. One for each "
        "model: a=0.3,b=0.6.",
        flag="X",
    )
    naive_class: Label | None = setting(
        None,
        "The training data's majority class. Default: the majority of the rows being scored.",
        flag="LABEL",
    )
    cost: Annotated[Many[Cost], AfterValidator(named)] = setting(
        (),
        "A cost scenario, repeatable. Also tp, tn and name; or value=500,action=50,success=0.3. An amount "
        "may name a column.",
        flag="fp=10,fn=180",
    )
    cases_per_year: float | None = setting(
        None, "How many cases a year brings, to give money for a year too.", flag="N", gt=0
    )
    top: Annotated[int | str, BeforeValidator(_top)] | None = setting(
        None, "How many cases can be acted on, as 5000 or 10% (per period, with --time).", flag="N"
    )
    max_false_positive_rate: Share | None = setting(None, "A cap that the cut-off must respect.", flag="X")
    min_recall: Share | None = setting(None, "A floor that the cut-off must respect.", flag="X")
    min_precision: Share | None = setting(None, "A floor that the cut-off must respect.", flag="X")
    champion: str | None = setting(None, "The model in use, to get advice on switching.", flag="NAME")
    randomised: bool = switch(
        "Cases went to the stacked models at random, so the models can be compared on different ones."
    )
    leak_checked: bool = switch("Someone has checked that a nearly perfect model doesn't see the outcome.")
    every: Literal["day", "week", "month", "quarter"] | None = setting(
        None,
        "The length of a period: day, week, month or quarter. Default: by the dates' span and spacing.",
        flag="PERIOD",
    )
    ordered: bool = switch("The order of --classes is a scale.")
    bands: Bands = setting(..., "Replacements for the rule-of-thumb bands.", default_factory=Bands)

    @property
    def has_limit(self) -> bool:
        return (self.max_false_positive_rate, self.min_recall, self.min_precision) != (None, None, None)

    def top_size(self, cases: float) -> float:
        """How many of so many cases are on the `top` list."""
        if isinstance(self.top, str):
            return cases * float(self.top[:-1]) / 100
        return min(float(self.top or 0), cases)
