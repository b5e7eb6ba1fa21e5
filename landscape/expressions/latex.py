"""Shows a formula back as it was understood."""

from landscape.expressions.tree import FUNCTIONS, Node, Tree

_SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "negate": _SIGNED, "*": _PRODUCT, "/": _POWER, "^": _POWER}
_BINDING |= {"abs": _ATOM, "sqrt": _ATOM}
_NAMES = {"w1": "w_1", "w2": "w_2", "π": r"\pi "}


def latex(tree: Tree) -> str:
    if isinstance(tree, str):
        return _NAMES.get(tree, tree)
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
            right = _at_least(last, _POWER)
            # Without a dot, 2 3 would read as 23, and 2 ½ as two and a half.
            dot = r" \cdot " if right[0].isdigit() or right.startswith(r"\frac") else r"\,"
            return _at_least(first, _SIGNED) + dot + right
        case "/":
            return rf"\frac{{{latex(first)}}}{{{latex(last)}}}"
        case "^":
            return f"{{{_at_least(first, _ATOM)}}}^{{{latex(last)}}}"
    text = FUNCTIONS[tree.operation].latex
    for operand in tree.operands:
        text = text.replace("#", latex(operand), 1)
    return text


def _at_least(tree: Tree, binding: int) -> str:
    """The tree, in brackets if it binds less tightly than its place needs."""
    text = latex(tree)
    if isinstance(tree, Node):
        own = _BINDING.get(tree.operation, _POWER)
        own = _SIGNED if own == _PRODUCT and text.startswith("-") else own
    else:
        own = _PRODUCT if r"\cdot" in text else _ATOM
    return text if own >= binding else rf"\left({text}\right)"
