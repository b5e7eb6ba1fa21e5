"""Shows a formula back as it was understood."""

import re

from landscape.expressions.grammar import FUNCTION_LETTERS
from landscape.expressions.parse import Formula, usual_coordinates
from landscape.expressions.tree import FUNCTIONS, Node, Tree, walk

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "negate": _SIGNED, "*": _PRODUCT, "/": _POWER, "^": _POWER}
_BINDING |= {"abs": _ATOM, "sqrt": _ATOM, "cbrt": _ATOM}


def written(formula: Formula) -> str:
    """Writes a formula as LaTeX, with a heading if reading it back needs one."""
    tree, coordinates, sliders = formula
    used = {part for part in walk(tree) if isinstance(part, str)}
    indexed = any(name[-1].isdigit() for name in sliders)
    if coordinates == usual_coordinates(used) and not indexed:
        return latex(tree)
    return f"L({', '.join(map(latex, coordinates))}) = {latex(tree)}"


def latex(tree: Tree) -> str:
    if isinstance(tree, str):
        stem = tree.rstrip("0123456789")
        letters = rf"\mathrm{{{stem}}}" if len(stem) > 1 else stem.replace("π", r"\pi ")
        index = tree[len(stem) :]
        return letters + (f"_{{{index}}}" if index[1:] else index and f"_{index}")
    if not isinstance(tree, Node):
        mantissa, _, exponent = repr(tree).removesuffix(".0").partition("e")
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa
    first, last = tree.operands[0], tree.operands[-1]
    match tree.operation:
        case "+" | "-":
            return f"{latex(first)} {tree.operation} {_at_least(last, _PRODUCT)}"
        case "negate":
            return f"-{_at_least(first, _PRODUCT)}"
        case "*":
            left, right = _at_least(first, _SIGNED), _at_least(last, _POWER)
            # Without a dot, 2 3 would read as 23, 2 ½ as two and a half, and f (x) as a call.
            called = left.endswith(("σ", *FUNCTION_LETTERS))
            dotted = called or re.match(r"\{?(\d|\\frac)", right)
            return left + (r" \cdot " if dotted else r"\,") + right
        case "/":
            return rf"\frac{{{latex(first)}}}{{{latex(last)}}}"
        case "^":
            return f"{{{_at_least(first, _ATOM)}}}^{{{latex(last)}}}"
    text = FUNCTIONS[tree.operation].latex
    for operand in tree.operands:
        text = text.replace("#", latex(operand), 1)
    return text


def _at_least(tree: Tree, binding: int) -> str:
    """Writes the tree, in brackets if it binds less tightly than its place needs."""
    text = latex(tree)
    if isinstance(tree, Node):
        own = _BINDING.get(tree.operation, _POWER)
        own = _SIGNED if own == _PRODUCT and text.startswith("-") else own
    else:
        own = _PRODUCT if r"\cdot" in text else _ATOM
    return text if own >= binding else rf"\left({text}\right)"
