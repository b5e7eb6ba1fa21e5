"""Numbers as they are written on a blackboard."""

import math

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """Significant digits, a true minus sign, and a power of ten only when far from 1."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 5:
        text = f"{float(f'{mantissa}e{exponent}') + 0.0:.{digits + 4}g}"
    else:
        text = f"{float(mantissa):g}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"
    return text.replace("-", "−")


def signed(value: float, digits: int = 3) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def rounded(value: float, scale: float) -> str:
    """`value` to about a thousandth of `scale`, so that rounding error reads as 0."""
    decimals = 2 - math.floor(math.log10(scale / 2))
    value = round(float(value), decimals)
    digits = decimals + math.floor(math.log10(abs(value))) + 1 if value else 1
    return number(value, min(max(digits, 1), 9))


def cleaned(value: float, scale: float) -> float:
    """0 for what is only rounding error in a sum of terms as large as `scale`."""
    return 0.0 if abs(value) <= 1e-13 * scale else float(value)
