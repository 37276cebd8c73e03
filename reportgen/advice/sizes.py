"""With enough cases everything is beyond noise, so a change or a finding also needs a size that matters."""

_LEAST_SHARE = 0.01  # Of what is at stake, for a change of decision.
# Either is more than a tenth of a stated chance, and changes decisions.
_WIDE_GAP, _WIDE_RATIO = 0.1, 2
_FEW_CASES, _LITTLE_HARM = 0.05, 0.02


def matters(amount: float, stake: float) -> bool:
    return amount > 0 and amount >= _LEAST_SHARE * abs(stake)


def is_wide(one: float, other: float) -> bool:
    """Of the gap between two shares."""
    low, high = sorted((one, other))
    return high - low >= _WIDE_GAP or high >= _WIDE_RATIO * low


def is_minor(of_cases: float, of_harm: float) -> bool:
    """A flaw in a group with these shares is worth knowing, but no verdict on the model as a whole."""
    return of_cases < _FEW_CASES and of_harm < _LITTLE_HARM
