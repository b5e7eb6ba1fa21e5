"""The browser's races, run in Node.js, against the jitted engine's."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.expressions.tree import FUNCTIONS
from landscape.optim.base import CONVENTIONS, RULES
from landscape.optim.schedules import SCHEDULES
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.surfaces.catalogue import SURFACES
from landscape.surfaces.surface import to_second_order
from landscape.surfaces.taped import tapes_of
from landscape.tapes.tape import OPERATIONS, NoTapeError, Tape
from landscape.tapes.tracing import trace
from landscape.views.surfaces.race import run_data
from tests.support.node import in_node
from tests.support.races import from_server, in_browser

SEED = 3
SPECIAL = [0, -0.0, 1, -1, 0.5, -2.5, 3, 1e-300, 800, -800, 1e300, np.inf, -np.inf, np.nan]


def first_scene(surface, **fields):
    scene = SURFACE_PRESETS[SURFACE_PRESETS.on(surface)[0]].scene
    plain = {"steps": 40, "seed": SEED, "particles": 0} | (
        {"settings": {}} if scene.formula else {}
    )
    return scene.read(scene.model_dump() | plain | fields)


def steady_steps(scene, index):
    """The steps before a change in the start's last digits moves the engine's own path by 10⁻¹⁰.

    Newton's rules divide by eigenvalues near zero, which can magnify rounding error without bound.
    """
    path = scene.race()[index].path
    nudged = scene.edited("start", np.multiply(scene.start, (1 - 1e-15, 1 - 3e-15)).tolist())
    apart = ~np.isclose(nudged.race()[index].path, path, 1e-10, 1e-10).all(axis=1)
    steps = apart.argmax() if apart.any() else len(path)
    assert steps >= 5
    return steps - 1 if apart.any() else steps


def assert_same_races(scenes):
    """Returns how many runs ended early, since their numbers overflowed or were undefined."""
    cut_short = 0
    for scene, result in zip(scenes, in_browser(scenes), strict=True):
        for (index, run), shown in zip(scene.race().items(), result["runs"], strict=True):
            name = f"{run.optimizer} in {scene.convention}, {scene.schedule}, noise {scene.noise}"
            assert len(shown["loss"]) == len(run.loss), name
            cut_short += len(run.loss) <= scene.steps
            expected = run_data(0, run)
            theirs = {"path": run.path, "loss": run.loss, **expected.inner}
            ours = {"path": shown["path"], "loss": shown["loss"], **shown["inner"]}
            assert (ours.keys(), shown["epsilon"]) == (theirs.keys(), expected.epsilon)
            # The update at the last finite point may itself have overflowed, in either order.
            rows = len(run.loss) - (len(run.loss) <= scene.steps)
            if run.optimizer.planar:
                rows = min(rows, steady_steps(scene, index))
            for key, values in theirs.items():
                found = np.reshape(ours[key], values.shape)[:rows]
                assert_allclose(found, values[:rows], 1e-9, 1e-9, err_msg=f"{key} of {name}")
    return cut_short


def every_rule(surface, **fields):
    rate = first_scene(surface).runs[0].lr
    runs = [{"rule": name} | ({} if rule.planar else {"lr": rate}) for name, rule in RULES.items()]
    return [
        first_scene(surface, runs=some, convention=convention, **fields)
        for some in (runs[:6], runs[6:12], runs[12:])
        for convention in CONVENTIONS
    ]


@pytest.mark.slow
@pytest.mark.parametrize("surface", SURFACES)
def test_every_rule_takes_the_engines_path_in_both_conventions(surface):
    cosine = {"kind": "cosine", "warmup": 7}
    assert_same_races(every_rule(surface) + every_rule(surface, noise=0.3, schedule=cosine))


def test_typed_rules_and_a_fitted_line_take_the_engines_path():
    texts = [RULES[name].as_text["lecture"] for name in ("radam", "lamb", "sam")]
    texts.append("d ← grad(θ − η grad(θ − η g)); θ ← θ − η d")
    runs = [{"rule": text, "lr": 0.01} for text in texts]
    assert_same_races([first_scene("line", runs=runs, settings={"standardize": k}) for k in (0, 1)])


def test_every_schedule_and_setting_reaches_the_tapes():
    changed = {"gamma": 0.9, "first": 5, "second": 20}
    plans = [
        {"kind": kind, "warmup": warmup} | {name: changed[name] for name in shape.settings}
        for (kind, shape), warmup in itertools.product(SCHEDULES.items(), (0, 9, 60))
    ]
    scenes = [first_scene("two-weights", schedule=plan, noise=0.5) for plan in plans]
    own = [{"rule": "adam", "lr": 0.1, "beta1": 0.3, "beta2": 0.8}, {"rule": "gd", "on": False}]
    scenes += [first_scene("two-weights", runs=own, rate_scale=0.5)]
    scenes += [first_scene("two-weights", settings={"weight_decay": 0.2, "sample_y": -1})]
    assert_same_races(scenes)


@pytest.mark.parametrize(
    ("surface", "fields"),
    [
        ("two-weights", {}),
        ("formula", {"formula": "x^4+y^6", "start": (1, 1)}),
        ("formula", {"formula": "sqrt(x+2)+ln(y+2)", "start": (1, 1)}),
    ],
)
def test_a_run_breaks_off_at_the_engines_step(surface, fields):
    runs = [{"rule": name, "lr": 3} for name in ("gd", "momentum", "rmsprop")]
    scenes = [first_scene(surface, runs=runs, rate_scale=k, **fields) for k in (0.4, 1, 30)]
    assert assert_same_races(scenes) >= 5


def test_each_operation_agrees_with_numpy_on_zeros_infinities_and_nan():
    inputs = np.array(list(itertools.product(SPECIAL, SPECIAL, (7,))))
    tapes = [
        Tape(3, np.zeros(0), np.array([[code, 0, 1, 2]], np.int16), np.array([3], np.int16))
        for code in range(len(OPERATIONS))
    ]
    found = in_node("tapes", cases=[{"tape": tape, "inputs": inputs} for tape in tapes])
    # What selects is always a truth value.
    defined = ~np.isnan(inputs[:, 0])
    for name, tape, values in zip(OPERATIONS, tapes, found, strict=True):
        rows = defined if name == "select" else slice(None)
        assert_allclose(np.ravel(values)[rows], tape(*inputs.T)[0][rows], 1e-14, err_msg=name)


def random_formula(random, depth):
    if depth == 0:
        return str(random.choice(["x", "y", "x", "y", "2", "0.5", "a"]))
    first, second = (random_formula(random, random.integers(depth)) for _ in range(2))
    if random.random() < 0.5:
        return f"({first}){random.choice([*'+-*/^'])}({second})"
    name = random.choice(list(FUNCTIONS))
    return f"{name}({first}, {second})" if FUNCTIONS[name].arity == 2 else f"{name}({first})"


def jitted(surface, points):
    def derivatives(point):
        loss, gradient, hessian = to_second_order(
            lambda at: surface.fn(at, **surface.settings), point
        )
        return jnp.concatenate([loss[None], gradient, hessian.ravel()])

    with jax.enable_x64(True):
        return np.asarray(jax.jit(jax.vmap(derivatives))(points))


def taped(surfaces, points):
    """The loss, the gradient and the Hessian at each point, for each surface."""
    cases = []
    for surface in surfaces:
        tapes = tapes_of(surface)
        settings = np.tile([surface.settings[name] for name in tapes.settings], (len(points), 1))
        inputs = np.column_stack([points, settings])
        cases += [{"tape": tape, "inputs": inputs} for tape in (tapes.gradient, tapes.hessian)]
    found = in_node("tapes", cases=cases)
    return [np.hstack(pair) for pair in zip(found[::2], found[1::2], strict=True)]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_random_formulas_agree_with_jax_also_at_kinks_poles_and_outside_their_domain(seed):
    random = np.random.default_rng(seed)
    texts = [f"{random_formula(random, 4)} + {random_formula(random, 3)} + xy" for _ in range(25)]
    if seed == 0:
        texts[:4] = ["|x| + relu(y) + max(x, y)", "1/x + ln(y)", "x^y", "exp(900x) + sqrt(y)"]
    surfaces = [first_scene("formula", formula=text).shown_surface() for text in texts]
    grid = list(itertools.product([-1, 0, 0.5, 1, 2], repeat=2))
    points = np.vstack([grid, random.uniform(-2, 2, (15, 2))])
    kinds = set()
    for text, surface, found in zip(texts, surfaces, taped(surfaces, points), strict=True):
        expected = jitted(surface, points)
        # At a pole JAX multiplies an infinity by a zero that the tapes know to leave out.
        defined = np.isfinite(expected[:, :1]) & ~np.isnan(expected)
        defined[:, 0], defined[:, 3:] = True, defined[:, 3:].all(axis=1, keepdims=True)
        assert_allclose(found[defined], expected[defined], 1e-9, 1e-9, err_msg=text)
        kinds |= {"nan"} if np.isnan(expected).any() else set()
        kinds |= {"inf"} if np.isinf(expected).any() else set()
    assert kinds == {"nan", "inf"}


def test_a_loss_of_ones_own_is_traced_through_arrays():
    a, b = np.array([[1.0, 2], [3, -1], [0.5, 4]]), np.array([1.0, 0, -2])
    losses = [
        lambda w: jnp.mean((a @ w - b) ** 2),
        lambda w: jax.nn.logsumexp(a @ w) + jnp.linalg.norm(w[::-1] + 3),
        lambda w: jnp.where(w[0] > w[1], jnp.prod(w), jnp.clip(w, -1, 1).max()),
        lambda w: jnp.outer(w, w).T.reshape(-1) @ jnp.arange(4.0),
    ]
    surfaces, points = list(map(ls.Surface, losses)), np.random.default_rng(0).normal(size=(9, 2))
    for surface, found in zip(surfaces, taped(surfaces, points), strict=True):
        assert_allclose(found, jitted(surface, points), 1e-12, 1e-12)


@pytest.mark.parametrize(
    ("fn", "cause"),
    [
        (lambda w: jax.scipy.special.gammaln(w), "lgamma"),
        (lambda w: w.astype(jnp.float32), "precision"),
        (lambda w: jnp.sin(w[0] * jnp.arange(40_000.0)).sum(), "more than 30,000"),
    ],
)
def test_what_a_tape_cannot_hold_is_named(fn, cause):
    with pytest.raises(NoTapeError, match=cause):
        trace(lambda w: [fn(w)], 2)


@pytest.mark.parametrize("surface", ["two-weights", "himmelblau", "rosenbrock", "rastrigin"])
def test_the_probe_gives_the_servers_numbers(surface):
    home = np.reshape(first_scene(surface).home_window, (2, 2))
    random = np.random.default_rng(0)
    scenes = [
        first_scene(surface, probe=random.uniform(*home.T).round(2).tolist(), angle=angle)
        for angle in (-170, -45, 0, 20, 90)
    ]
    # With no probe of its own, a scene takes a marked point.
    scenes.append(first_scene(surface, probe=None, angle=33))
    known = from_server(first_scene(surface, angle=1), "saddles")
    for scene, result in zip(scenes, in_browser(scenes, "saddles", known), strict=True):
        ours, theirs = result["anatomy"], from_server(scene, "saddles")["anatomy"]
        for key in ("loss", "gradient", "hessian", "equation", "eigenpairs", "predicted", "real"):
            assert ours[key] == theirs[key], key
        assert ours["escapeLength"] == theirs["escapeLength"]
        assert ours["wayOut"] == pytest.approx(theirs["wayOut"], abs=1e-6)
        for one, other in zip(ours["cut"]["series"], theirs["cut"]["series"], strict=True):
            assert (one["kind"], one["look"]) == (other["kind"], other["look"])
            assert_allclose([one["x"], one["y"]], [other["x"], other["y"]], 1e-9, 1e-9)
        assert result["answers"] == from_server(scene, "saddles")["answers"]


def test_a_swarm_without_noise_is_the_servers():
    scene = first_scene("two-weights", particles=60, spread=0.1, window=(-1, 2, -2, 1))
    [result], theirs = in_browser([scene]), from_server(scene)["swarm"]["frames"]
    assert 0 < (theirs < 0).mean() < 0.9
    assert_allclose(result["swarm"]["frames"], theirs.ravel(), atol=1)


def test_a_run_that_cannot_be_judged_states_facts_and_only_marks_that_still_hold_are_kept():
    scene = first_scene("two-weights", runs=[{"rule": "gd", "lr": 0.05}], steps=300, start=(1, 0))
    edits = [("steps", 301), ("window", (0, 9, 0, 9)), ("settings.sample_y", 2)]
    scenes = [scene.edited(*edit) for edit in edits]
    longer, panned, reshaped = in_browser(scenes, known=from_server(scene))
    assert longer["runs"][0]["verdict"].startswith("Reached the valley of minima")
    assert (len(longer["grid"]["curves"]), longer["grid"].get("unmarked")) == (2, None)
    assert panned["grid"]["points"] == longer["grid"]["points"]
    assert reshaped["grid"]["curves"] == []
    assert [point["spectrum"] for point in reshaped["grid"]["points"]] == ["−4, +4"]
    assert all("may be unmarked" in one["grid"]["unmarked"] for one in (panned, reshaped))
    assert (reshaped["runs"][0]["kind"], reshaped["runs"][0]["verdict"][:8]) == ("", "Ends at ")
