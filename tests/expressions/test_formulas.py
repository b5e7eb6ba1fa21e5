import gc
import json
import re
import weakref
from urllib.parse import parse_qsl

import jax
import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import landscape as ls
from landscape.expressions.latex import latex
from landscape.expressions.parse import parse, remarks
from landscape.expressions.tree import FUNCTIONS, Node, evaluate, walk
from landscape.lessons import files
from landscape.scenes.links import read_link, write_link
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.surfaces.catalogue import MOST_KEPT
from landscape.surfaces.formulas import entry_for
from landscape.surfaces.survey import SURVEY, survey


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("X^2 - Y**2", "(x^2) - (y^2)"),
        ("2x + 3(x+y) + xy", "2*x + 3*(x+y) + x*y"),
        ("2(x+1)(y-1)", "(2*(x+1))*(y-1)"),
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
        ("sin²3πx + sin^2 3y", "sin(3*pi*x)^2 + sin(3*y)^2"),
        (r"\sin x^{2} + \ln|y|^2 + sin ½x", "sin(x^2) + ln(abs(y)^2) + sin((1/2)*x)"),
        ("eˣ + e⁻ʸ + x⁽ⁿ⁺¹⁾", "e^x + e^(-y) + x^(n+1)"),
        (r"\sqrt[3]{x} + ∛y + \sqrt[4]{x}", "cbrt(x) + cbrt(y) + x^(1/4)"),
        ("np.log1p(np.exp(-x*y))", "log1p(exp((-x)*y))"),
        ("F.relu(x) + jax.nn.sigmoid(y) + np.square(x)", "relu(x) + sigmoid(y) + x^2"),
        ("np.power(x, 3) + np.e + fabs(y)", "x^3 + e + abs(y)"),
        (r"(σ(2x+y)-1)^2 + \sigma\left(x\right)", "(sigmoid(2*x+y)-1)^2 + sigmoid(x)"),
        ("exp(-x²/(2σ²))", "exp((-(x^2))/(2*(σ^2)))"),
        (r"\frac{1}{x(y-3)}", "1/(x*(y-3))"),
        (r"\tfrac12 x + \frac1x + \frac\pi2 + \dfrac{x}2", "(1/2)*x + 1/x + pi/2 + x/2"),
        (r"\frac{\frac{x}{2}}{y}\cdot 3", "((x/2)/y)*3"),
        (r"\log_2 x + \log_{10}(y) + log₂3x", "log2(x) + log10(y) + log2(3*x)"),
        (r"\log_b x + \log\cosh y", "ln(x)/ln(b) + ln(cosh(y))"),
        (r"\max\{0, 1-xy\} + \lvert x\rvert\mathrm{e}^{y}", "max(0, 1-x*y) + abs(x)*e^y"),
        ("x.^2 + y.*x;", "x^2 + y*x"),
        ("x₁² + 2x2^2 + x[1]", "x_1^2 + 2*x_2^2 + x_1"),
        (r"J(\theta_0, \theta_1) = \theta_0 + theta1", "θ_0 + θ_1"),
        (r"\mathcal{L}(w, b) = (1 - wb)^2", "L(w,b) = (1 - w*b)^2"),
        ("f(y, x) = x + 2y", "x + 2*y"),
        ("√(3&x)+y + √(n&x^2+1)", "cbrt(x) + y + (x^2+1)^(1/n)"),
        ("x……2+y……（-2）", "x^2 + y^(-2)"),
        ("x^2_1+x^{2}_{2} + x²₁", "x_1^2 + x_2^2 + x_1^2"),
        ("〖(x-1)〗^2+y^2 + sin\u2061〖2x〗", "(x-1)^2 + y^2 + sin(2*x)"),
        (r"\sin{\left(x\right)}^2 + \sqrt{y}^3 + \max\{x,y\}^2", "sin(x)^2+sqrt(y)^3+max(x,y)^2"),
        (r"$$\begin{aligned} L &= x^2 \\ &\quad + y~-~1 \\ \end{aligned}$$.", "x^2 + y - 1"),
        (r"\[ \min f(x,y) = x + y \,, \]", "x + y"),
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
        ("a2 + x", "a power is a^2, a product 2a, and an index is a_2"),
        ("x_1^2 + y^2", "x1 may be a coordinate or a slider"),
        ("x_i^2", "an index is a digit"),
        ("x12 + 2x22", "put an operator before 12"),
        ("L(w,b) = w2 + b", "a power is w^2"),
        ("(x+2y−7)2+(2x+y−5)2", "^ for a power, or * for a product (character 9: (x+2y−7)▸2"),
        ("|x|2 + y", "put an operator before 2"),
        ("1/(1+e−x)", "a power of e is e^(−x)"),
        ("3e−2x", "e^(−2x)"),
        ("e^-0.5(x^2+y^2)", "put the exponent in brackets"),
        ("2^xy", "put the exponent in brackets"),
        ("x^1/2", "x^(1/2)"),
        ("√x²+y²", "put brackets round what sqrt applies to"),
        ("sin 2π(x+y)", "put brackets round what sin applies to"),
        ("exp2(x)", "put brackets round what exp applies to"),
        ("sin^23x", "sin^2(3x)"),
        ("sin⁻¹x", "as arcsin"),
        ("log2x", "log2(x) or log(2x)"),
        ("sinc x", "“sinc” is not a known function"),
        ("lrelu(x)", "“lrelu” is not a known function"),
        ("np.sinc(x)", "“np.sinc” is not known here"),
        (r"\sum_i x", r"“\sum” is not known here"),
        ("Σ(x-y)^2", "write the terms out"),
        ("h(x) + y", "“h” is not a known function"),
        ("g(x+y)", "“g” is not a known function"),
        ("σ(x) + σy", "σ is a slider elsewhere"),
        ("y = wx + b", "is a model or a curve, not a loss"),
        (r"\hat{y} = w1 w2 x", "is a model or a curve, not a loss"),
        ("f(x,y,z) = xyz", "a heading names two coordinates"),
        ("L(w) = (wx - y)^2", "a heading names two coordinates"),
        ("L(w,b) = x^2 + y^2", "the formula uses neither"),
        ("(2w+b-3)^2", "as in L(w, b) ="),
        ("lr*x + eps", "“lr” is not a known function; for a product, put *"),
        ("cos 2*pi*x", "put brackets round what cos applies to"),
        ("e^2x", "as in e^(2x)"),
        ("e^-xy", "as in e^(2x)"),
        ("A x^2 + a y^2", "A and a would be one slider"),
        ("1½x", "mixed number"),
        ("x + 1.2.3", "put an operator before .3"),
        ("max(x)", "max takes two values"),
        ("x + sin", "a bracket is missing"),
        ("y = x^2", "is a model or a curve"),
        ("x^2 + y^2 = 1", "“=” cannot be used here"),
        ("__import__('os').system('x')", "“_” cannot be used here (character 1"),
        ("1e999x", "too large"),
        ("x——1^2+x——2^2", "a Chinese keyboard's underscore"),
        (r"\sin{x}^2+y", "write sin(x^2) or sin(x)^2"),
        ("ln〖x+1〗^2+y", "write sin(x^2) or sin(x)^2"),
        (r"\begin{vmatrix} x & y \\ y & x \end{vmatrix}", r"“\begin{vmatrix}” cannot be used"),
        (r"x^2 \\ y^2", r"“\\” cannot be used"),
        ("x^2 + y^2……", "“…” cannot be used"),
        ("2z = x^2 + y^2", "only a name may stand before"),
        ("ln L = x + y", "only a name may stand before"),
        ("x >= y", "only a name may stand before"),
        (r"\nabla L = 2x", "only a name may stand before"),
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


@pytest.mark.parametrize(
    ("typed", "exact"),
    [
        (
            r"{\displaystyle f(x,y)=\sin ^{2}3\pi x+\left(x-1\right)^{2}"
            r"\left(1+\sin ^{2}3\pi y\right)}",
            "sin(3*pi*x)**2 + (x-1)**2*(1 + sin(3*pi*y)**2)",
        ),
        (
            r"-20\exp \left[-0.2{\sqrt {0.5\left(x^{2}+y^{2}\right)}}\right]"
            r"-\exp \left[0.5\left(\cos 2\pi x+\cos 2\pi y\right)\right]+e+20",
            "-20*exp(-0.2*sqrt(0.5*(x**2+y**2))) - exp(0.5*(cos(2*pi*x)+cos(2*pi*y))) + E + 20",
        ),
        (
            r"100{\sqrt {\left|y-0.01x^{2}\right|}}+0.01\left|x+10\right|.\quad",
            "100*sqrt(Abs(y - 0.01*x**2)) + 0.01*Abs(x+10)",
        ),
        (
            r"-\left(y+47\right)\sin {\sqrt {\left|{\frac {x}{2}}+\left(y+47\right)\right|}}",
            "-(y+47)*sin(sqrt(Abs(x/2 + y + 47)))",
        ),
        (
            r"-\left|\sin x\cos y\exp \left(\left|1-{\frac {\sqrt {x^{2}+y^{2}}}{\pi }}"
            r"\right|\right)\right|",
            "-Abs(sin(x)*cos(y)*exp(Abs(1 - sqrt(x**2+y**2)/pi)))",
        ),
        (r"\sqrt[3]{y} + \sqrt[5]{y} + sec x", "real_root(y, 3) + real_root(y, 5) + sec(x)"),
    ],
)
def test_latex_as_reference_pages_have_it_gives_the_function_meant(typed, exact):
    expected = float(sympy.sympify(exact).subs({"x": 0.37, "y": -0.81}))
    with jax.enable_x64(True):
        assert evaluate(parse(typed).tree, {"x": 0.37, "y": -0.81}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("typed", "axes", "sliders"),
    [
        ("L(w,b) = (2w+b-3)^2", ("w", "b"), []),
        ("L(w,b) = (wx+b-y)^2", ("w", "b"), ["x", "y"]),
        ("loss(slope, bias) = (2slope + bias)^2", ("slope", "bias"), []),
        ("f(x,y) = w1 x + w2 y", ("x", "y"), ["w1", "w2"]),
        ("x_1^2+2x_2^2", ("x₁", "x₂"), []),
        ("w[0]**2 + w[1]**2", ("w₀", "w₁"), []),
        ("(θ₀ + θ₁x - y)²", ("θ₀", "θ₁"), ["x", "y"]),
        ("(x-x_0)^2 + (y-y_0)^2", ("x", "y"), ["x0", "y0"]),
        ("σ*(x+y) + f*(x-1)", ("x", "y"), ["f", "σ"]),
    ],
)
def test_the_axes_take_the_formulas_names_and_its_latex_reads_the_same(typed, axes, sliders):
    entry = entry_for(typed)
    assert (entry.axes, list(entry.settings)) == (axes, sliders)
    assert parse(entry.latex) == parse(typed)


@pytest.mark.parametrize("name", ["rosenbrock", "six-hump-camel", "rastrigin", "shallow-minimum"])
def test_a_built_in_surfaces_latex_can_be_typed(name):
    with jax.enable_x64(True):
        value = evaluate(parse(ls.surface(name).latex).tree, {"x": 0.37, "y": -0.81})
    assert value == pytest.approx(ls.surface(name).loss((0.37, -0.81)))


@pytest.mark.parametrize(
    ("saved", "sliders", "at_1_2"),
    [
        ("L(w,b) = (wx+b-y)^2", {"b": 3, "w": 2}, 9),
        ("(σ(2x+y)-1)^2", {"σ": 2}, 49),
        ("y = wx + b", {"b": 3, "w": 2}, 5),
        ("f(x,y,z) = x + yz", {"z": 5}, 11),
        ("f(x,y) = w1 x + w2 y", {"x": 3, "y": 5}, 13),
        ("g(x+y)2 + a(x)", {"a": 1, "g": 2}, 13),
        ("log1p(x)", {"p": np.e}, 1),
        ("(x+1)(y+1)2", {}, 12),
        ("√(8&y)+x", {}, 5),
        ("x——y", {}, 3),
        (r"\ln{y}^2 + x", {}, np.log(2) ** 2 + 1),
        ("L(w,b) = w & b", {}, 2),
        ("2z = x + y", {}, 3),
    ],
)
def test_what_version_1_saved_keeps_its_meaning(saved, sliders, at_1_2):
    fields = {"version": "1", "surface": "formula", "formula": saved, "view": "2d"}
    scene, problems = read_link(fields | {f"settings.{k}": str(v) for k, v in sliders.items()})
    assert (problems, scene.settings) == ([], sliders)
    data = scene.model_dump(mode="json") | {"formula": saved, "version": 1}
    lecture = {"slides": [{"page": "race", "scene": data}]}
    assert files.read(json.dumps(data).encode()).scene == scene
    assert files.read(json.dumps(lecture).encode()).slides[0].scene == scene
    assert scene.shown_surface().loss((1, 2)) == pytest.approx(at_1_2)


def test_a_call_that_sets_a_slider_reads_the_formula_as_today():
    with pytest.raises(ls.InputError, match="no setting 'σ'"):
        ls.formula("σ(x+y)", σ=2)


def test_no_visible_sign_is_passed_over():
    def reading(text):
        try:
            return parse(text)
        except ls.InputError:
            return None

    blocks = (0x21, 0x100), (0x2000, 0x2300), (0x3000, 0x3040), (0xFE30, 0xFE70), (0xFF00, 0xFF66)
    signs = [sign for block in blocks for sign in map(chr, range(*block)) if sign.isprintable()]
    product = parse("x y")
    same = {sign for sign in signs if reading(f"x {sign}y") == product}
    assert same == set("*×·⋅∙•∗⊙﹡＊")


def test_a_new_link_with_a_heading_or_a_sigmoid_is_left_alone():
    for typed in ("L(w,b) = (wx+b-y)^2", "(σ(ax+y)-1)^2"):
        scene = SURFACE_PRESETS[SURFACE_PRESETS.on("formula")[0]].scene.edited("formula", typed)
        assert set(scene.settings.values()) == {1}
        assert read_link(dict(parse_qsl(write_link(scene)))) == (scene, [])


def test_letters_that_were_not_taken_as_sliders_are_remarked_on():
    assert remarks("ax^2 + ey") == ["e is taken as Euler's number, 2.718."]
    assert [line[:14] for line in remarks("asin(x) + σ(y)")] == ["σ(…) is taken ", "asin is taken "]
    assert remarks("exp(x) + 1e-3 arcsin(y) + sigmoid(x)") == []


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
        return f"({f' {tree.operation} '.join(operands)})"
    return f"({tree.operation.replace('negate', '-')}({','.join(operands)}))"


@settings(max_examples=300)
@given(TREES)
def test_printing_then_reading_gives_the_tree_back(tree):
    assert parse(spelt(tree)).tree == tree
    assert parse(latex(tree)).tree == tree
    # Braces are invisible, so those around a base must not be what groups it.
    assert parse(re.sub(r"\{([^{}]*)\}\^", r"\1^", latex(tree))).tree == tree


SYMPY = {
    "e": sympy.E,
    "arcsin": sympy.asin,
    "arccos": sympy.acos,
    "arctan": sympy.atan,
    "arcsinh": sympy.asinh,
    "arccosh": sympy.acosh,
    "arctanh": sympy.atanh,
    "expm1": lambda z: sympy.exp(z) - 1,
    "log1p": lambda z: sympy.log(1 + z),
    "cbrt": lambda z: sympy.real_root(z, 3),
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
        ("|x - 0.01| + y^2", lambda x, y: abs(x - 0.01) < 0.008, ["minimum"]),
        ("1/(x - 0.005) + y^2", lambda x, y: abs(x - 0.005) < 0.008, []),
        ("1/(x - 0.005)^2 + y", lambda x, y: abs(x - 0.005) < 0.008, []),
        ("sin(x)/x + y^2", lambda x, y: abs(x) < 0.008, []),
        ("max(x, 0) + (x - 1)^2 + y^2", lambda x, y: abs(x) < 0.008, ["minimum"]),
        ("sqrt(x^2 + y^2)", lambda x, y: np.hypot(x, y) < 0.008, ["minimum"]),
        ("x ln(x) + y^2", lambda x, y: x < 0.008, ["minimum"]),
        ("tan(x) + y^2", lambda x, y: abs(abs(x) - np.pi / 2) < 0.008, []),
        ("1/(1 + exp(-100x)) + y", lambda x, y: x > 9, []),
        ("-1/(x^2 + y^2 + 0.01)", lambda x, y: x > 9, ["minimum"]),
    ],
)
def test_kinks_poles_and_undefined_parts_are_masked_and_hold_no_false_point(formula, masked, kinds):
    surface = ls.formula(formula)
    expected = masked(*np.moveaxis(surface.grid(SURVEY), -1, 0))
    assert (np.isnan(survey(surface).loss) == expected).all()
    found = ls.critical_points(surface)
    assert ([point.kind for point in found.points], found.curves) == (kinds, ())


def test_a_stream_of_formulas_leaves_a_bounded_number_alive():
    alive = [weakref.ref(ls.formula(f"x^2 + {i}y")) for i in range(3 * MOST_KEPT)]
    gc.collect()
    assert 30 < sum(ref() is not None for ref in alive) <= MOST_KEPT


def test_a_new_formula_compiles_nothing(caplog):
    def judge(text):
        surface = ls.formula(text)
        runs = ls.race(surface, (1, 1), 300, [ls.GD(0.1), ls.Adam(0.1), ls.Newton()])
        return [run.outcome.kind for run in runs], len(ls.critical_points(surface).points)

    judge("x^2 + y^2")
    with jax.log_compiles():
        assert judge("cosh(x - 0.5) + k exp(y^2) + ln(3 + x)/9") == (["minimum"] * 3, 1)
    assert "Compiling" not in caplog.text


@pytest.mark.parametrize("terms", [2, 20])
def test_a_formulas_tapes_give_jaxs_derivatives(terms):
    surface = ls.formula("".join(f"sin({k}x+a y)" for k in range(2, 2 + terms)), a=0.7)
    points = np.random.default_rng(0).uniform(-2, 2, (50, 2))
    for ours, theirs in zip(
        surface.derivatives(points), surface.for_heavy_work().derivatives(points), strict=True
    ):
        assert_allclose(ours, theirs, 1e-9, 1e-15)


def test_a_typed_formula_races_like_the_built_in_one():
    typed = ls.formula("(x²+y−11)² + (x+y²−7)²", x=(-5, 5), y=(-5, 5))
    ours, built_in = (
        ls.race(s, (0, 0), 50, [ls.Adam(0.1)])[0] for s in (typed, ls.surface("himmelblau"))
    )
    assert_allclose(ours.path, built_in.path, atol=1e-12)


def test_the_logarithm_of_an_undefined_power_is_undefined():
    surface = ls.formula("ln(x^0.5) + ln(y^a)", a=3)
    assert surface.loss((4, 1)) == pytest.approx(np.log(2))
    assert np.isnan([surface.loss((-4, 1)), surface.loss((4, -1))]).all()
