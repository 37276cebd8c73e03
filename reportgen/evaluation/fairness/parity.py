"""Each protected group against a reference group: the ratio of favourable decisions, and gaps in errors."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from reportgen.errors import InputError, suggestion
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.fairness.rates import GroupRates, Rate, group_rates
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.metrics.runs import Array
from reportgen.settings.bands import SLACK
from reportgen.sources.parsing.segments import MISSING_SEGMENT, name_key
from reportgen.sources.predictions import CROSS
from reportgen.statistics import (
    ALPHA,
    FOUR_FIFTHS,
    STRICT_ALPHA,
    Z95,
    newcombe,
    share_z,
    two_sided,
    wilson,
    z_for,
)
from reportgen.statistics.intervals import Estimate, ratio_interval

GAPS = ("false_positive_rate", "false_negative_rate", "precision")
_FAVOURABLE = ("favourable_rate", "favourable_low", "favourable_high")
# Luck can't have lifted a rate by much if its margin is within this share of it, or this many times that of
# the group that is surest to be treated well.
_SMALL_MARGIN, _LIKE_MARGIN = 0.05, 1.5
_AS_GOOD = 0.99


def parity(
    decided: Reducer,
    known: Reducer | None,
    policy: Policy,
    needs_reference: bool = False,
    usual: Mapping[str, str] | None = None,
) -> Iterator[Piece]:
    """A piece for each protected column. `needs_reference` refuses a named group that the rows lack.

    `known` has those of the `decided` rows that have an outcome.
    `usual` has each column's reference under another decision, which stays if it is about as well treated.
    """
    plan, reviews = decided.plan, []
    for grouping in plan.protected:
        found = group_rates(decided, policy, grouping)
        if known is not decided:
            found = found.with_outcomes(group_rates(known, policy, grouping) if known else None)
        wanted = plan.description.references.get(grouping.by or "")
        favourable = found.rates["flag_rate"]
        if plan.settings.favourable == "passed":
            favourable = favourable._replace(value=1 - favourable.value)
        named = None if wanted is None else find_group(wanted, found.segments)
        if wanted is not None and named is None and needs_reference:
            raise InputError(
                f"--protected compares with {wanted!r}, which isn't a group of {grouping.by!r}. "
                f"{suggestion(wanted, found.segments)}"
            )
        is_group = np.array(found.segments) != MISSING_SEGMENT
        reference = best_treated(favourable, is_group) if named is None else named
        if named is None and (before := (usual or {}).get(grouping.by or "")) in found.segments:
            at = found.segments.index(str(before))
            reference = at if favourable.value[at] >= _AS_GOOD * favourable.value[reference] else reference
        judged = int((is_group & ~favourable.too_few).sum())
        # A reference that was picked for its rate makes every pair a test.
        tests = math.comb(judged, 2) if named is None else judged - 1
        reviews.append((grouping.by, found, favourable, reference, named is not None, tests))
    tests = max(sum(review[-1] for review in reviews), 1)
    for by, found, favourable, reference, is_named, _ in reviews:
        keys: dict[str, Any] = {"model": policy.model, "by": by, "segment": found.segments, "n": found.cases}
        keys |= {"reference": found.segments[reference], "is_named": is_named, "base_rate": found.base_rate}
        for key in GAPS:
            keys |= _gap(found, key, reference, tests * len(GAPS))
        yield keys | _ratio(found, favourable, reference, tests)


def find_group(wanted: str, segments: list[str]) -> int | None:
    """As it is spelled, or else as segments' names are matched. A crossed one may be given as `a*b`."""
    for spelling in (wanted, wanted.replace("*", CROSS)):
        for key in (str, name_key):
            if places := [at for at, name in enumerate(segments) if key(name) == key(spelling)]:
                return places[0]
    return None


def best_treated(favourable: Rate, is_group: Array) -> int:
    """The highest rate among the groups that luck can't have put on top."""
    choices = (is_group & ~favourable.too_few, is_group, np.ones_like(is_group))
    able = next(choice for choice in choices if choice.any())
    # Wilson's bound at a level that allows for the number of groups: the same, on fewer cases.
    strictness = (z_for(STRICT_ALPHA / 2 / int(able.sum())) / Z95) ** 2
    least = np.where(able, np.nan_to_num(wilson(favourable.value, favourable.size / strictness)[0]), -1)
    surest, margin = np.lexsort((-favourable.size, -least.round(12)))[0], favourable.value - least
    is_sure = margin <= np.fmax(_SMALL_MARGIN * favourable.value, _LIKE_MARGIN * margin[surest])
    is_sure[surest] = True
    rates = np.where(able & is_sure, favourable.value, -1).round(12)
    return int(np.lexsort((-favourable.size.round(6), -rates))[0])


def _against(found: GroupRates, rate: Rate, reference: int) -> tuple[Rate, Rate, Array, Array]:
    """Each group's rate and the reference's, with sizes for comparing them; the p-value; and too few."""
    effect = np.fmax(found.overlap, found.overlap[reference])
    own = rate._replace(size=rate.size / effect)
    other = Rate(np.full(len(effect), rate.value[reference]), rate.size[reference] / effect, rate.too_few)
    too_few = rate.too_few | rate.too_few[reference]
    p_value = np.where(too_few, np.nan, two_sided(share_z(own.value, own.size, other.value, other.size)))
    p_value[reference] = np.nan
    return own, other, p_value, too_few


def _without(reference: int, estimate: Estimate) -> Estimate:
    """The reference is exactly like itself."""
    value, low, high = estimate
    low[reference] = high[reference] = np.nan
    return value, low, high


def _ratio(found: GroupRates, favourable: Rate, reference: int, tests: int) -> dict[str, Any]:
    own, other, p_value, too_few = _against(found, favourable, reference)
    ratio, low, high = _without(reference, ratio_interval(own.estimate, other.estimate))
    test = tested("impact_ratio", p_value, tests)
    is_low = (ratio < FOUR_FIFTHS - SLACK) & (high < 1) & (np.array(found.segments) != MISSING_SEGMENT)
    rates = dict(zip(_FAVOURABLE, favourable.estimate, strict=True))
    figures = {"impact_ratio": ratio, "low": low, "high": high, "too_few": too_few}
    return rates | figures | test | {"adverse": is_low & (test["p_adjusted"] < ALPHA)}


def _gap(found: GroupRates, key: str, reference: int, tests: int) -> dict[str, Any]:
    own, other, p_value, too_few = _against(found, found.rates[key], reference)
    gap, low, high = _without(reference, newcombe(own.estimate, other.estimate))
    is_clear = (p_value * tests < ALPHA) & (low * high > 0)
    figures = {"": own.value, "_gap": gap, "_gap_low": low, "_gap_high": high}
    figures["_gap_clear"] = np.where(too_few, np.array(None), is_clear)
    return {key + end: values for end, values in figures.items()}
