"""Points are Decimals with at most two places, and are written one way everywhere."""

import re
from decimal import ROUND_HALF_UP, Decimal

from grader.refusal import Refusal
from grader.text import printable

ZERO = Decimal(0)
_HUNDREDTH = Decimal("0.01")


def rounded(points: Decimal) -> Decimal:
    return points.quantize(_HUNDREDTH, ROUND_HALF_UP)


def format_points(points: Decimal) -> str:
    """As in 1.3, 14 and 80: no trailing zeros, no exponent."""
    return f"{points.normalize():f}" if points else "0"


def points_phrase(points: Decimal) -> str:
    return "1 point" if points == 1 else f"{format_points(points)} points"


def parse_points(text: str) -> Decimal:
    """Takes a decimal comma too. Three places are refused, so 1,000 is never read as 1."""
    if not re.fullmatch(r"[0-9]{1,7}([.,][0-9]{0,2})?|[.,][0-9]{1,2}", text.strip()):
        raise Refusal(
            f"{printable(text, 40)!r} is not a number of points; write it like 9 or 9.5, with at most two "
            "decimal places"
        )
    return Decimal(text.strip().replace(",", "."))


def check_points(points: Decimal, maximum: Decimal, what: str) -> None:
    if not (points.is_finite() and 0 <= points <= maximum):
        raise Refusal(f"{what} takes 0 to {points_phrase(maximum)}, not {format_points(points)}")
    if points != rounded(points):
        raise Refusal(f"{what} takes at most two decimal places; round {format_points(points)}")
