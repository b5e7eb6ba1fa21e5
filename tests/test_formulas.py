import gc
import re
import weakref

import jax
import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from landscape.expressions.latex import latex
from landscape.expressions.parse import parse
from landscape.expressions.tree import FUNCTIONS, Node, evaluate, walk
from landscape.surfaces.survey import SURVEY, survey


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("X^2 - Y**2", "(x^2) - (y^2)"),
        ("2x + 3(x+y) + xy", "2*x + 3*(x+y) + x*y"),
        ("(x+1)(y-1)2", "((x+1)*(y-1))*2"),
        ("x² − y³ + x⁻¹ + y¹⁰", "x^2 - y^3 + x^(-1) + y^10"),
        ("x²y", "(x^2)*y"),
        ("-x^2", "-(x^2)"),
        ("2^x^2", "2^(x^2)"),
        ("1/2x", "(1/2)*x"),
        ("½x²", "(1/2)*(x^2)"),
        ("w_1 W2 + w₁w₂ + w_{1}", "w1*w2 + w1*w2 + w1"),
        ("|x| + 2|y||x| + ||x| - 1|", "abs(x) + 2*abs(y)*abs(x) + abs(abs(x) - 1)"),
        ("LN(x) + log(y) + ln|x|", "ln(x) + ln(y) + ln(abs(x))"),
        ("e^-x^2 + 2e^x + 2e-3y + 1E2", "e^(-(x^2)) + 2*(e^x) + 0.002*y + 100"),
        ("2πx + PI×y ÷ 3·x", "2*pi*x + ((pi*y)/3)*x"),
        ("np.sin(x) + jnp.cos(np.pi*y) + math.exp(x)", "sin(x) + cos(pi*y) + exp(x)"),
        ("sin 2x cos y + sinx + xsin(y)", "sin(2*x)*cos(y) + sin(x) + x*sin(y)"),
        (
            "sin²x + cos^2(y) + sin(x)^2 + sin x^2",
            "(sin(x))^2 + (cos(y))^2 + (sin(x))^2 + sin(x^2)",
        ),
        ("（ｘ＋１）＾２－［y］", "(x+1)^2 - y"),
        ("L = x + y", "x + y"),
        ("f(x,y)＝x\u00a0+\ty\n", "x + y"),
        ("Loss(w_1, w_2) := w1", "w1"),
        ("√(x) + √y", "sqrt(x) + sqrt(y)"),
        (r"$\sin\left(x^{2}\right) + \alpha y$", "sin(x^2) + α*y"),
        ("max(x, 0) + np.minimum(x,y) + log10(x)", "max(x,0) + min(x,y) + log10(x)"),
        ("xe^y + e^x y + sin x * cos y + √2*x", "x*(e^y) + (e^x)*y + sin(x)*cos(y) + sqrt(2)*x"),
        ("ax^2 + bxy", "a*(x^2) + (b*x)*y"),
    ],
)
def test_a_formula_as_people_type_it_is_the_clean_one(typed, clean):
    assert parse(typed) == parse(clean)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("x^", "a number or a letter is missing (character 3: x^▸)"),
        ("x + * y", "(character 5: x + ▸* y)"),
        ("x² + sinn(y)", "did you mean sin? (character 6: x² + ▸sinn(y))"),
        ("lg(x)", "“lg” is not a known function"),
        ("hello + x", "“hello” is not a known function"),
        ("2(x + y", "bracket is never closed (character 2"),
        ("x + y)", "bracket closes nothing (character 6"),
        ("(|x)", "bar is never closed (character 2"),
        ("0,5x", "write decimals as 0.5"),
        ("x2 + y2", "a power is x^2"),
        ("a2 + x", "put an operator before 2"),
        ("w[0]**2 + w[1]**2", "the coordinates are x and y, or w1 and w2"),
        ("x_1^2 + θ2", "an index is not understood"),
        ("sec x", "“sec” is not a known function"),
        ("lr*x + eps", "“lr” is not a known function; for a product, put *"),
        ("cos 2*pi*x", "put brackets round what cos applies to"),
        ("e^2x", "as in e^(2x)"),
        ("e^-xy", "as in e^(2x)"),
        ("A x^2 + a y^2", "A and a would be one slider"),
        ("1½x", "mixed number"),
        ("x + 1.2.3", "put an operator before .3"),
        ("max(x)", "max takes two values"),
        ("x + sin", "a bracket is missing"),
        ("y = x^2", "y is a coordinate"),
        ("x^2 + y^2 = 1", "“=” cannot be used here"),
        ("__import__('os').system('x')", "“_” cannot be used here (character 1"),
        ("1e999x", "too large"),
        ("  ", "empty"),
        ("a + 3", "must use x and y"),
        ("x+" * 300, "the limit is 500"),
        ("x+" * 101 + "y", "101 operations, and the limit is 100"),
        ("sin(" * 21 + "x" + ")" * 21, "21 levels of nesting, and the limit is 20"),
        ("x+a+b+c+d+f+g+h", "7 letters for sliders"),
        (None, "must be text"),
    ],
)
def test_a_mistake_is_pointed_at(typed, message):
    with pytest.raises(ls.InputError, match=re.escape(message)):
        ls.formula(typed)


def test_other_letters_are_sliders_and_the_window_is_its_own():
    surface = ls.formula("A x^2 + b y", x=(0, 3), y=(-1, 5), a=2)
    assert (surface.loss((3, 4)), surface.x, surface.y) == (22, (0, 3), (-1, 5))
    assert ls.formula("(y - w1 w2 x)^2", X=2, Y=3).loss((1, 1)) == 1
    with pytest.raises(ls.InputError, match="no setting 'c'"):
        ls.formula("a x", c=1)


def test_whole_powers_have_their_derivatives_at_zero_and_below():
    assert ls.formula("x^2 + y^3 + x^1").hessian((0, -1)).tolist() == [[2, 0], [0, -6]]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("(1-w1w2)^2", r"{\left(1 - w_1\,w_2\right)}^{2}"),
        ("x-(y-1)", r"x - \left(y - 1\right)"),
        ("x/2y*3", r"\frac{x}{2}\,y \cdot 3"),
        ("(-x)^2 - -y", r"{\left(-x\right)}^{2} - \left(-y\right)"),
    ],
)
def test_it_is_shown_back_as_it_was_understood(typed, shown):
    assert ls.formula(typed).latex == shown


def _grown(trees):
    pairs = st.tuples(trees, trees)
    binary = st.builds(Node, st.sampled_from([*"+-*/^", "max", "min"]), pairs)
    unary = [name for name, operation in FUNCTIONS.items() if operation.arity == 1]
    return binary | st.builds(Node, st.sampled_from([*unary, "negate"]), st.tuples(trees))


LEAVES = st.sampled_from(["x", "y", "x", "y", "a", "e", "π", 2.0, 3.0, 0.5, 12.25])
TREES = st.recursive(LEAVES, _grown, max_leaves=8).filter(lambda tree: "x" in walk(tree))


def spelt(tree):
    """With every bracket, so that no rule of precedence is needed."""
    if not isinstance(tree, Node):
        return str(tree)
    operands = [spelt(operand) for operand in tree.operands]
    if tree.operation in "+-*/^":
        return f"({tree.operation.join(operands)})"
    return f"({tree.operation.replace('negate', '-')}({','.join(operands)}))"


def unlatex(text):
    """Undoes the typesetting alone, and so keeps only the brackets that a reader sees."""
    text = re.sub(r"\\operatorname\{(\w+)\}", r" \1", text).replace(r"\log_{10}", " log10")
    while (at := text.rfind(r"\frac")) >= 0:
        depth, ends = 0, []
        for i in range(at, len(text)):
            depth += (text[i] == "{") - (text[i] == "}")
            ends += [i] * (text[i] == "}" and depth == 0)
        first, second = ends[:2]
        above, below = text[at + 5 : first + 1], text[first + 1 : second + 1]
        text = f"{text[:at]}({above}/{below}){text[second + 1 :]}"
    for old, new in [(r"\log_2", " log2"), (r"\cdot", "*"), (r"\,", "*"), (r"\left|", " abs(")]:
        text = text.replace(old, new)
    # Braces are invisible, so those around a base must not be what groups it.
    return re.sub(r"\{([^{}]*)\}\^", r"\1^", text.replace(r"\right|", ")"))


@settings(max_examples=300)
@given(TREES)
def test_printing_then_reading_gives_the_tree_back(tree):
    assert parse(spelt(tree)).tree == tree
    assert parse(unlatex(latex(tree))).tree == tree


SYMPY = {
    "e": sympy.E,
    "arcsin": sympy.asin,
    "arccos": sympy.acos,
    "arctan": sympy.atan,
    "log2": lambda z: sympy.log(z, 2),
    "log10": lambda z: sympy.log(z, 10),
    "relu": lambda z: sympy.Max(z, 0),
    "sigmoid": lambda z: 1 / (1 + sympy.exp(-z)),
    "softplus": lambda z: sympy.log(1 + sympy.exp(z)),
}


@settings(max_examples=150)
@given(TREES)
def test_evaluation_matches_sympy(tree):
    values = {"x": 0.37, "y": -0.81, "a": 1.3}
    with jax.enable_x64(True):
        parts = [float(evaluate(part, values)) for part in walk(tree)]
    assume(all(1e-4 < abs(part) < 1e4 for part in parts))
    exact = sympy.sympify(spelt(tree).replace("π", "pi"), locals=SYMPY | values)
    assert parts[0] == pytest.approx(float(exact), rel=1e-7)


@given(st.text(st.sampled_from("xyw12_.,e+-*/^()| ²sinmax=√\\") | st.characters(), max_size=25))
@settings(max_examples=1000)
def test_any_text_is_read_or_refused(text):
    try:
        assert latex(parse(text).tree)
    except ls.InputError as error:
        assert str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("formula", "masked", "kinds"),
    [
        ("|x - 0.01| + y^2", lambda x, y: abs(x - 0.01) < 0.008, []),
        ("1/(x - 0.005) + y^2", lambda x, y: abs(x - 0.005) < 0.008, []),
        ("1/(x - 0.005)^2 + y", lambda x, y: abs(x - 0.005) < 0.008, []),
        ("sin(x)/x + y^2", lambda x, y: abs(x) < 0.008, []),
        ("max(x, 0) + (x - 1)^2 + y^2", lambda x, y: abs(x) < 0.008, ["minimum"]),
        ("sqrt(x^2 + y^2)", lambda x, y: np.hypot(x, y) < 0.008, []),
        ("x ln(x) + y^2", lambda x, y: x < 0.008, ["minimum"]),
        ("tan(x) + y^2", lambda x, y: abs(abs(x) - np.pi / 2) < 0.008, []),
        ("1/(1 + exp(-100x)) + y", lambda x, y: x > 9, []),
        ("-1/(x^2 + y^2 + 0.01)", lambda x, y: x > 9, ["minimum"]),
    ],
)
def test_kinks_poles_and_undefined_parts_are_masked_and_hold_no_point(formula, masked, kinds):
    surface = ls.formula(formula)
    expected = masked(*np.moveaxis(surface.grid(SURVEY), -1, 0))
    assert (np.isnan(survey(surface).loss) == expected).all()
    found = ls.critical_points(surface)
    assert ([point.kind for point in found.points], found.curves) == (kinds, ())


def test_a_stream_of_formulas_leaves_a_bounded_number_alive():
    alive = [
        weakref.ref(ls.formula(f"x^2 + {i}y")._kernels.setdefault(0, set())) for i in range(200)
    ]
    gc.collect()
    assert 0 < sum(ref() is not None for ref in alive) <= 16


def test_a_typed_formula_races_like_the_built_in_one():
    typed = ls.formula("(x²+y−11)² + (x+y²−7)²", x=(-5, 5), y=(-5, 5))
    ours, built_in = (
        ls.race(s, (0, 0), 50, [ls.Adam(0.1)])[0] for s in (typed, ls.surface("himmelblau"))
    )
    assert_allclose(ours.path, built_in.path, atol=1e-12)
