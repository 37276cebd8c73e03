"""The rule-of-thumb bands for AUC and kappa."""

import math
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from reportgen.messages import N_
from reportgen.settings.base import Group, pairs, setting

# Wider than floating-point error and narrower than any difference that data can show.
SLACK = 1e-12
_AUC = {
    N_("worse than chance"): 0.0,
    N_("not great"): 0.5,
    N_("borderline"): 0.7,
    N_("very good"): 0.75,
    N_("gold standard"): 0.9,
}
_KAPPA = {N_("poor"): -1.0, N_("fair to good"): 0.4, N_("excellent"): 0.75}
USUAL_NAMES = {*_AUC, *_KAPPA}


def _ascending(scale: dict[str, float]) -> dict[str, float]:
    if len(set(scale.values())) < max(len(scale), 2):
        raise ValueError("give at least two bands, each with a different lower bound")
    return dict(sorted(scale.items(), key=lambda band: band[1]))


Scale = Annotated[dict[str, float], BeforeValidator(pairs), AfterValidator(_ascending)]


class Bands(Group):
    """Each band's name and the value it starts from. The lowest also takes everything below it."""

    auc: Scale = setting(_AUC, "The bands for AUC.")
    kappa: Scale = setting(_KAPPA, "The bands for kappa.")

    def scale(self, metric: str) -> dict[str, float]:
        """The bands that apply to a metric, lowest first; none for most."""
        if metric in ("auc", "macro_auc"):
            return self.auc
        return self.kappa if metric in ("kappa", "linear_kappa", "quadratic_kappa") else {}

    def floors(self, metric: str) -> list[tuple[str, float]]:
        """Each band, highest first, with the least value that counts as within it."""
        starts = enumerate(self.scale(metric).items())
        return [(name, start - SLACK if place else -math.inf) for place, (name, start) in starts][::-1]

    def band(self, metric: str, value: float | None) -> str | None:
        reached = (name for name, floor in self.floors(metric) if value is not None and value >= floor)
        return next(reached, None)
