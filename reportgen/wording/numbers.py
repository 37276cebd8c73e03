"""Numbers as a reader sees them. Rounding never changes what a figure says."""

import math
import struct
from decimal import ROUND_FLOOR, Decimal

from reportgen.frozen import frozen
from reportgen.statistics import ALPHA
from reportgen.wording.text import clean

DASH = "–"  # Stands for a figure that is undefined.
_MOST_DISTORTION = 0.1  # Of a share, by rounding.
_SPACE = "\u00a0"


@frozen
class Numbers:
    """Each method takes None, and gives a dash for it."""

    thousands: str = ","
    decimal: str = "."
    currency: str = ""
    percent_sign: str = "%"  # With any space before it.
    currency_follows: bool | None = None  # Unless the language says, it does after a decimal comma.

    def number(self, value: float | None, digits: int = 2) -> str:
        """`1,234.50`, with a real minus sign and no negative zero."""
        if value is None:
            return DASH
        text = "∞" if math.isinf(value) else f"{abs(value):,.{digits}f}"
        sign = "−" if value < 0 and text.strip("0.") else ""
        return sign + text.translate({ord(","): self.thousands, ord("."): self.decimal})

    def count(self, value: float | None) -> str:
        """A whole number. A weighted count below one keeps a decimal, so as not to read as none."""
        if value and abs(value) < 0.95:
            return self.trimmed(value, 1 - math.floor(math.log10(abs(value))))
        return self.number(value, 0)

    def trimmed(self, value: float | None, digits: int = 2) -> str:
        """A number without trailing zeros: `18`, `2.5`."""
        text = self.number(value, digits)
        return text.rstrip("0").rstrip(self.decimal) if self.decimal in text else text

    def about(self, value: float | None) -> str:
        """Two significant digits, for a figure that is only a guide: `4,300`, `0.25`."""
        if not value or math.isinf(value):
            return self.number(value, 0)
        digits = 1 - math.floor(math.log10(abs(value)))
        return self.trimmed(round(value, digits), max(digits, 0))

    def share(self, value: float | None, digits: int = 0) -> str:
        """`67%`. It gains decimals rather than show 0% or 100% for what is neither."""
        return DASH if value is None else self._per_hundred(value, digits) + self.percent_sign

    def percent(self, points: float, digits: int = 6) -> str:
        """So many in a hundred, as they were given: `2.5%`."""
        return self.trimmed(points, digits) + self.percent_sign

    def out_of(self, *values: float) -> tuple[list[str], str]:
        """Shares as so many out of 100, or out of more where rounding would distort one or its rest."""

        def is_distorted(value: float, whole: int) -> bool:
            rarer = min(value, 1 - value) * whole
            return _is_part(value) and abs(round(rarer) - rarer) > _MOST_DISTORTION * rarer

        whole = 100
        while any(is_distorted(value, whole) for value in values):
            whole *= 10
        return [self.number(_scaled(value, whole), 0) for value in values], self.number(whole, 0)

    def shares(self, first: float, second: float, digits: int = 0) -> tuple[str, str]:
        """Two shares in contrast, with up to two decimals to tell them apart and keep their ratio."""
        for extra in range(digits, 3):
            is_blurred = any(
                abs(round(x * 100, extra) - x * 100) > _MOST_DISTORTION * x * 100 for x in (first, second)
            )
            if self.share(first, extra) != self.share(second, extra) and (not is_blurred or extra == 2):
                return self.share(first, extra), self.share(second, extra)
        return self.share(first, digits), self.share(second, digits)

    def rough(self, value: float, like: float | None = None) -> str:
        """An estimated count: `740,000`, `1,340,000`."""
        return self.count(roughly(value, like))

    def rough_money(self, value: float, like: float | None = None) -> str:
        """An estimated amount. `like` is a smaller one that must still show in it, such as a saving."""
        return self.money(roughly(value, like))

    def signed(self, value: float | None, digits: int = 3) -> str:
        return ("+" if value and value > 0 else "") + self.number(value, digits)

    def money(self, value: float | None) -> str:
        """`$26,860`, `$2.50`, `26.860 €`; a plain number where no currency is set."""
        if value is None:
            return DASH
        size = abs(value)
        if size >= 100 or abs(size - round(size)) < 1e-9:
            text = self.number(size, 0)
        else:
            text = self.number(size, 2) if size >= 0.1 else self.about(size)
        before, after = self.currency_affixes
        return ("−" if value <= -1e-9 else "") + before + text + after

    @property
    def currency_affixes(self) -> tuple[str, str]:
        """What goes before and after an amount."""
        sign = clean(self.currency).strip()
        if sign and (self.decimal == "," if self.currency_follows is None else self.currency_follows):
            return "", _SPACE + sign
        return (sign + _SPACE if sign[-1:].isalpha() else sign), ""

    def cutoff(self, value: float | None, digits: int = 3) -> str:
        """A cut-off to `digits` significant digits, rounded down so that it still flags its own score."""
        if not value or math.isinf(value):
            return self.number(value, 0)
        value = self.floor(value, digits)
        if not 1e-6 <= abs(value) < 1e15:
            return f"{value:.{digits}g}".replace(".", self.decimal).replace("-", "−")
        return self.trimmed(value, max(digits - 1 - math.floor(math.log10(abs(value))), 0))

    def exact(self, value: float | None) -> str:
        """A cut-off with every digit that it has, so that typing it back flags the same cases."""
        if not value or math.isinf(value):
            return self.number(value, 0)
        digits = Decimal(_as_written(value)).normalize()
        text = f"{digits:f}" if 1e-6 <= abs(value) < 1e15 else f"{digits:g}"
        return text.translate({ord("."): self.decimal, ord("-"): "−"})

    @staticmethod
    def floor(value: float, digits: int) -> float:
        """The number that `cutoff` prints. A 32-bit 0.7 is a hair under 0.7, and still counts as that."""
        if not value or math.isinf(value):
            return value
        exact = Decimal(_as_written(value))
        unit = min(exact.adjusted() - digits + 1, 0 if abs(value) < 1e15 else 308)
        return float(exact.quantize(Decimal(1).scaleb(unit), ROUND_FLOOR))

    def p_value(self, value: float | None) -> str:
        """`0.027` or `< 0.001`, never rounded across 0.05."""
        if value is None:
            return DASH
        if value < 0.001:
            return f"<{_SPACE}{self.number(0.001, 3)}"
        digits = 3 if value < 0.1 else 2
        while (round(value, digits) < ALPHA) != (value < ALPHA) and digits < 8:
            digits += 1
        return self.number(value, digits)

    def _per_hundred(self, value: float, digits: int) -> str:
        while _is_part(value) and round(_scaled(value, 100), digits) in (0, 100):
            digits += 1
        return self.number(
            _scaled(value, 100), digits if _is_part(value) or not -1e-12 < value < 1.001 else 0
        )


def roughly(value: float, like: float | None = None) -> float:
    """Two significant digits, or three after a leading 1, where two could be 5% out."""
    size = min(abs(value), abs(like or value))
    if not size:
        return value
    return round(value, 1 - math.floor(math.log10(size / 2)))


def _as_written(value: float) -> str:
    """The digits that a file would hold for this score, which for a 32-bit one are few."""
    short = f"{value:.7g}"
    is_32_bit = abs(value) < 1e38 and struct.unpack("f", struct.pack("f", float(short)))[0] == value
    return short if is_32_bit else str(value)


def _scaled(share: float, whole: int) -> float:
    """Without floating-point error, which would send a half up in one place and down in another."""
    return round(share * whole, 12)


def _is_part(share: float) -> bool:
    """Neither none nor all, allowing for floating-point error."""
    return 1e-12 < share < 1 - 1e-12
