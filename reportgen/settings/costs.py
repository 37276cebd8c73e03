"""Cost scenarios."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from reportgen.settings.base import Table, setting


def _amount_or_column(value: Any) -> Any:
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        return value
    if not abs(amount) <= 1e15:
        raise ValueError("a cost must be a finite number up to 1e15, or a column's name")
    return amount


Cell = Annotated[float | str, BeforeValidator(_amount_or_column)]
_CELLS = ("fp", "fn", "tp", "tn", "value", "action", "success")


class Cost(Table):
    """What each outcome costs. A cell is an amount or a column's name; negative is a gain.

    Or, as a business states it: what acting costs, what it is worth when it works, and how often it does.
    """

    name: str = setting("", "The scenario's name in the report.")
    fp: Cell = setting(0.0, "A false alarm.")
    fn: Cell = setting(0.0, "A miss.")
    tp: Cell = setting(0.0, "A positive that was flagged.")
    tn: Cell = setting(0.0, "A negative that was left alone.")
    value: Cell | None = setting(None, "In place of the four: what a saved positive is worth.")
    action: Cell | None = setting(None, "With value: what acting on a case costs.")
    success: Cell = setting(1.0, "With value: how often acting on a positive saves it.")
    matrix: dict[str, dict[str, float]] = setting(
        {}, "With more than two classes: actual class to predicted class to cost."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        cells = self.model_fields_set & {"fp", "fn", "tp", "tn"}
        terms = self.model_fields_set & {"value", "action", "success"}
        if sum(map(bool, (self.matrix, cells, terms))) > 1:
            raise ValueError("give just one of: fp and fn, value and action, or a matrix")
        if terms:
            if self.value is None or self.action is None:
                raise ValueError("give both value and action, as in value=500,action=50,success=0.3")
            if not (isinstance(self.success, str) or 0 < self.success <= 1):
                raise ValueError("success is a share above 0 and up to 1. For 30%, write 0.3")
            if any(isinstance(term, float) and term < 0 for term in (self.value, self.action)):
                raise ValueError("write value and action as positive amounts")
        elif not self.matrix and not (cells & {"fp", "tn"} and cells & {"fn", "tp"}):
            raise ValueError("give the cost of both mistakes, as in fp=10,fn=180")
        return self

    @property
    def has_value(self) -> bool:
        """It is stated as a business does."""
        return self.value is not None

    @property
    def given(self) -> dict[str, float | str]:
        """The amounts and columns that were stated."""
        return {key: getattr(self, key) for key in _CELLS if key in self.model_fields_set}

    def outcomes(self, amount: Callable[[Any], Any]) -> list[list[Any]]:
        """The cost of each outcome, actual by predicted. `amount` makes a cell a number or an expression."""
        if not self.has_value:
            return [[amount(self.tn), amount(self.fp)], [amount(self.fn), amount(self.tp)]]
        action, worth = amount(self.action), amount(self.success) * amount(self.value)
        return [[amount(0.0), action], [amount(0.0), action - worth]]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that its cells name."""
        return tuple(dict.fromkeys(c for c in self.given.values() if isinstance(c, str)))

    @property
    def outlays(self) -> tuple[str, ...]:
        """The columns that would make a mistake or an action pay, if they were negative throughout."""
        given = self.given
        cells = (self.value, self.action, "tn" not in given and self.fp, "tp" not in given and self.fn)
        return tuple(cell for cell in cells if isinstance(cell, str))

    @property
    def stakes(self) -> tuple[float, float] | None:
        """What a false alarm and a miss cost beyond the right decision, if that is the same for all."""
        if self.matrix or self.columns:
            return None
        (tn, fp), (fn, tp) = self.outcomes(float)
        return fp - tn, fn - tp

    @property
    def ratio(self) -> float | None:
        """How many false alarms one miss is worth, where both cost something."""
        stakes = self.stakes
        return stakes[1] / stakes[0] if stakes and min(stakes) > 0 else None


def named(scenarios: tuple[Cost, ...]) -> tuple[Cost, ...]:
    """Name each unnamed scenario after its cells, and refuse two of one name."""

    def describe(cost: Cost) -> str:
        text = ", ".join(f"{k}={v}" if isinstance(v, str) else f"{k}={v:.12g}" for k, v in cost.given.items())
        return text or "Cost matrix"

    scenarios = tuple(cost.model_copy(update={"name": cost.name or describe(cost)}) for cost in scenarios)
    if len({cost.name for cost in scenarios}) < len(scenarios):
        raise ValueError("two scenarios have the same name; give each its own with name=")
    return scenarios
