"""Cost scenarios."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.settings.base import Table


def _amount_or_column(value: Any) -> Any:
    try:
        amount = float(value)
    except (TypeError, ValueError):
        return value
    if not abs(amount) <= 1e15:
        raise ValueError("a cost must be a finite number up to 1e15, or a column's name")
    return amount


Cell = Annotated[float | str, BeforeValidator(_amount_or_column)]


class Cost(Table):
    """What each outcome costs. A cell is an amount or a column's name; negative is a gain."""

    name: str = Field("", description="The scenario's name in the report.")
    fp: Cell = Field(0.0, description="A false alarm.")
    fn: Cell = Field(0.0, description="A miss.")
    tp: Cell = Field(0.0, description="A positive that was flagged.")
    tn: Cell = Field(0.0, description="A negative that was left alone.")
    matrix: dict[str, dict[str, float]] = Field(
        {}, description="With more than two classes: actual class to predicted class to cost."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        cells = self.model_fields_set & {"fp", "fn", "tp", "tn"}
        if self.matrix and cells:
            raise ValueError("give either a matrix or fp and fn, not both")
        if not self.matrix and not (cells & {"fp", "tn"} and cells & {"fn", "tp"}):
            raise ValueError("give the cost of both mistakes, as in fp=10,fn=180")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that its cells name."""
        return tuple(dict.fromkeys(c for c in (self.fp, self.fn, self.tp, self.tn) if isinstance(c, str)))

    @property
    def stakes(self) -> tuple[float, float] | None:
        """What a false alarm and a miss cost beyond the right decision, if that is the same for all."""
        if self.matrix or self.columns:
            return None
        return float(self.fp) - float(self.tn), float(self.fn) - float(self.tp)

    @property
    def ratio(self) -> float | None:
        """How many false alarms one miss is worth, where both cost something."""
        stakes = self.stakes
        return stakes[1] / stakes[0] if stakes and min(stakes) > 0 else None


def named(scenarios: tuple[Cost, ...]) -> tuple[Cost, ...]:
    """Name each unnamed scenario after its cells, and refuse two of one name."""

    def describe(cost: Cost) -> str:
        cells = {key: getattr(cost, key) for key in ("fp", "fn", "tp", "tn") if key in cost.model_fields_set}
        text = ", ".join(f"{k}={v}" if isinstance(v, str) else f"{k}={v:.12g}" for k, v in cells.items())
        return text or "Cost matrix"

    scenarios = tuple(cost.model_copy(update={"name": cost.name or describe(cost)}) for cost in scenarios)
    if len({cost.name for cost in scenarios}) < len(scenarios):
        raise ValueError("two scenarios have the same name; give each its own with name=")
    return scenarios
