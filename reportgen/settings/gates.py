"""Checks that a model must pass."""

from typing import Self

from pydantic import ConfigDict, model_validator

from reportgen.settings.base import Label, Table, setting


class Gate(Table):
    """One metric and one or more demands on it."""

    model_config = ConfigDict(validate_by_name=True)

    metric: str = setting(..., "Any metric's key, such as auc; or impact_ratio.")
    min: float | None = setting(None, "It must be at least this.")
    max: float | None = setting(None, "It must be at most this.")
    band: str | None = setting(None, 'It must reach this band, such as "very good".')
    beat_naive: bool = setting(False, "It must be better than the naive model's.")
    max_drop: float | None = setting(
        None, "It may have worsened by at most this much since the last run.", ge=0
    )
    by: str | None = setting(None, "Check each segment of this breakdown that is large enough to judge.")
    model: Label | None = setting(None, "Check this model alone. Default: every model.")
    class_: Label | None = setting(
        None, "With more than two classes: check this class's figure.", alias="class"
    )

    @property
    def demands(self) -> list[str]:
        """The fields that ask something of the metric."""
        asked = {**vars(self), "beat_naive": self.beat_naive or None}
        return [name for name in ("min", "max", "band", "beat_naive", "max_drop") if asked[name] is not None]

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if not self.demands:
            raise ValueError(f"the gate on {self.metric} needs min, max, band, beat_naive or max_drop")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"the gate on {self.metric} can never pass, because min is above max")
        return self
