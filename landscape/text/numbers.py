"""Numbers as they are written on a blackboard."""

import math
from collections.abc import Callable, Iterable

from landscape.text.messages import tr

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """Writes significant digits with a true minus sign, and a power of ten only when far from 1."""
    if not math.isfinite(value):
        return tr("undefined") if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    mantissa = f"{float(mantissa):.{digits}g}"
    if -4 <= int(exponent) < max(5, sum(map(str.isdigit, mantissa))):
        text = f"{float(f'{mantissa}e{exponent}') + 0.0:.{digits + 4}g}"
    else:
        text = f"{mantissa}×10{raised(int(exponent))}"
    return text.replace("-", "−")


def raised(exponent: int) -> str:
    return str(exponent).translate(_SUPERSCRIPT)


def signed(value: float, digits: int = 3) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def percent(share: float) -> str:
    """Writes a share as a whole percentage, with a decimal if it would round to 0% or 100%."""
    whole = round(100 * share)
    return f"{100 * share:.1f}%" if whole in (0, 100) and share not in (0, 1) else f"{whole}%"


def ratio(share: float) -> str:
    """Writes a share with two decimals, or with four if it would round up to 1.00."""
    return f"{share:.4f}" if 0.995 <= share < 1 else f"{share:.2f}"


def between(values: Iterable[float], write: Callable[[float], str] = number) -> str:
    ordered = sorted(values)
    low, high = write(ordered[0]), write(ordered[-1])
    return low if low == high else tr("{low} to {high}", low=low, high=high)


def rounded(value: float, scale: float) -> str:
    """Writes three digits, or more if a thousandth of `scale` needs them. Rounding error is 0."""
    if not 1e-12 * scale < abs(value) < math.inf:
        return "0" if math.isfinite(value) else number(value)
    digits = 3 + math.floor(math.log10(abs(value))) - math.floor(math.log10(scale / 2))
    return number(value, digits if 3 < digits <= 14 else 3)


def cleaned(value: float, scale: float) -> float:
    """Returns the value, or 0 if it is rounding error in a sum of terms as large as `scale`."""
    return 0.0 if abs(value) <= 1e-13 * scale else float(value)
