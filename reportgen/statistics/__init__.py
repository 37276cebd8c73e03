"""Intervals and tests in closed form, each stated once. `methods` names them and gives their sources."""

from reportgen.statistics.distributions import chi_squared_tail, two_sided, upper_tail, z_for
from reportgen.statistics.intervals import effective_size, newcombe, wilson
from reportgen.statistics.levels import ALPHA, ENOUGH, FOUR_FIFTHS, STRICT_ALPHA, Z95, Z95_ONE_SIDED
from reportgen.statistics.significance import arcsine, bonferroni, fisher, holm, mcnemar, score_z, share_z

__all__ = [
    "ALPHA", "ENOUGH", "FOUR_FIFTHS", "STRICT_ALPHA", "Z95", "Z95_ONE_SIDED", "arcsine",
    "bonferroni",
    "chi_squared_tail", "effective_size", "fisher", "holm", "mcnemar", "newcombe", "score_z", "share_z",
    "two_sided", "upper_tail", "wilson", "z_for",
]  # fmt: skip
