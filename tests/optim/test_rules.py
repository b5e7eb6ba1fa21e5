import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import scipy.linalg
import scipy.optimize
from numpy.testing import assert_allclose

import landscape as ls
from landscape.maps.batch import over_its_tail, run_many
from landscape.optim.base import CONVENTIONS, RULES
from landscape.optim.loop import StepInputs, descend
from landscape.surfaces.conditions import Conditions
from tests.support.oracles import reference

TORCH = reference("pytorch-paths")
TORCH_RUNS = {run["optimizer"]: run for run in TORCH["runs"]}

NEWTONS = [ls.Newton(0.7), ls.SaddleFreeNewton(0.3)]
OPTAX = [
    (ls.GD(0.004), optax.sgd(0.004)),
    (ls.Momentum(0.002, 0.8), optax.sgd(0.002, momentum=0.8)),
    (ls.AdaGrad(0.3), optax.adagrad(0.3, initial_accumulator_value=0, eps=0)),
    (ls.RMSProp(0.005, 0.95), optax.rmsprop(0.005, 0.95, eps=1e-8, eps_in_sqrt=False)),
    (ls.Adam(0.05, 0.8, 0.95), optax.adam(0.05, 0.8, 0.95)),
    (ls.Nesterov(0.002, 0.8), optax.sgd(0.002, momentum=0.8, nesterov=True)),
    (ls.AdamW(0.05, 0.8, 0.95, 0.2), optax.adamw(0.05, 0.8, 0.95, weight_decay=0.2)),
    (ls.LARS(0.5, 0.8, 0.01, 0.1), optax.lars(0.5, 0.1, trust_coefficient=0.01, momentum=0.8)),
    (ls.LAMB(0.02, 0.8, 0.95, 0.1), optax.lamb(0.02, 0.8, 0.95, weight_decay=0.1)),
    (ls.Lion(0.03, 0.8, 0.95, 0.1), optax.lion(0.03, 0.8, 0.95, weight_decay=0.1)),
    (ls.Adam(0.05, eps=0.3), optax.adam(0.05, eps=0.3)),
    (ls.AdamW(0.05, eps=0.3), optax.adamw(0.05, eps=0.3, weight_decay=0.01)),
    (ls.RMSProp(0.005, eps=0.3), optax.rmsprop(0.005, 0.99, eps=0.3, eps_in_sqrt=False)),
    (ls.LAMB(0.02, eps=0.3), optax.lamb(0.02, eps=0.3)),
]


def optax_path(loss, params, optimizer, steps):
    path, state = [params], optimizer.init(params)
    gradient = jax.jit(jax.grad(loss))
    for _ in range(steps):
        change, state = optimizer.update(gradient(path[-1]), state, path[-1])
        path.append(optax.apply_updates(path[-1], change))
    return path


def himmelblau(w):
    return (w[0] ** 2 + w[1] - 11) ** 2 + (w[0] + w[1] ** 2 - 7) ** 2


@pytest.mark.parametrize("rule", [getattr(ls, name) for name in TORCH_RUNS])
def test_the_pytorch_convention_follows_torch_optim(rule):
    torch = TORCH_RUNS[rule.__name__]
    optimizers = [rule(**torch["settings"])]
    [run] = ls.race(ls.surface("two-weights"), TORCH["start"], 40, optimizers, convention="pytorch")
    assert_allclose(run.path, torch["path"], rtol=0, atol=1e-12)


@pytest.mark.parametrize(("rule", "twin"), OPTAX, ids=lambda rule: getattr(rule, "name", ""))
def test_the_pytorch_convention_follows_optax(rule, twin):
    [run] = ls.race(ls.surface("himmelblau"), (0.5, -1), 80, [rule], convention="pytorch")
    with jax.enable_x64(True):
        expected = np.array(optax_path(himmelblau, jnp.array([0.5, -1]), twin, 80))
    assert_allclose(run.path, expected, rtol=0, atol=1e-9)


def test_the_loop_takes_any_pytree():
    def loss(params):
        return jnp.sum((params["w"] @ params["v"][0] - 1) ** 2)

    with jax.enable_x64(True):
        params = {"w": jnp.arange(6.0).reshape(2, 3) / 5, "v": [jnp.array([1.0, -2.0, 0.5])]}
        quiet = jax.tree.map(lambda leaf: jnp.zeros((11, *leaf.shape)), params)
        record = descend(
            loss, ls.Adam(0.1), params, StepInputs(jnp.full(11, 0.1), quiet), "lecture"
        )
        expected = optax_path(loss, params, optax.adam(0.1), 10)[-1]
        assert_allclose(record.params["w"][-1], expected["w"], atol=1e-12)
        assert_allclose(record.params["v"][0][-1], expected["v"][0], atol=1e-12)


# On ½(x² + 50y²) from x = 4, the x part of the gradient is x itself. Two steps, worked by hand.
E = 1e-8
X1 = 4 - 4 / (4 + E)
ADAM_M, ADAM_V = 0.5 * 2 + 0.5 * X1, 0.75 * 4 + 0.25 * X1**2
BY_HAND = [
    (ls.GD(0.25), [3, 2.25], {}),
    (ls.Momentum(0.25, 0.5), [3, 1.75], {"momentum": [-1, -1.25]}),
    (ls.AdaGrad(1), [X1, X1 - X1 / (((16 + X1**2) / 2) ** 0.5 + E)], {"sigma": [4, 12.5**0.5]}),
    (
        ls.RMSProp(1, 0.75),
        [X1, X1 - X1 / ((12 + X1**2 / 4) ** 0.5 + E)],
        {"sigma": [4, 14.25**0.5]},
    ),
    (
        ls.Adam(1, 0.5, 0.75),
        [X1, X1 - ADAM_M / 0.75 / ((ADAM_V / 0.4375) ** 0.5 + E)],
        {"momentum": [2, 2.5], "square": [4, 5.25], "sigma": [4, 12**0.5]},
    ),
]


@pytest.mark.parametrize(("rule", "xs", "state"), BY_HAND)
def test_the_lecture_convention_follows_steps_worked_by_hand(rule, xs, state):
    [run] = ls.race(ls.surface("bowl"), (4, 0), 2, [rule])
    assert_allclose(run.path[1:, 0], xs, rtol=0, atol=1e-12)
    assert_allclose(run.step[:2, 0], np.diff([4, *xs]), rtol=0, atol=1e-12)
    for name, values in state.items():
        assert_allclose(run.state[name][:2, 0], values, rtol=1e-8)


def test_every_rule_has_an_oracle():
    checked = {*TORCH_RUNS, *(type(rule).__name__ for rule in [*NEWTONS, *dict(OPTAX)])}
    checked |= {"SAM", "PerturbedGD", "LineSearch", "BFGS"}  # below
    assert checked == {rule.__name__ for rule in RULES.values()}


def test_pytorch_momentum_keeps_a_sum_of_gradients():
    [run] = ls.race(ls.surface("bowl"), (4, 0), 2, [ls.Momentum(0.25, 0.5)], convention="pytorch")
    assert_allclose(run.state["momentum"][:2, 0], [4, 5])


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("rule", [one for one in RULES.values() if one is not ls.PerturbedGD])
def test_a_zero_gradient_gives_a_zero_step(rule, convention):
    [run] = ls.race(ls.surface("two-weights"), (0, 0), 20, [rule(lr=0.1)], convention=convention)
    assert run.path.tolist() == [[0, 0]] * 21
    assert run.outcome.kind == "saddle"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ls.GD(lr=-0.1), "lr must be"),
        (lambda: ls.GD(lr=float("nan")), "lr must be a finite number"),
        (lambda: ls.GD(lr="0.1"), "lr must be a finite number"),
        (lambda: ls.Momentum(0.1, beta=1), "beta must be between"),
        (lambda: ls.Adam(0.1, beta2=-1), "beta2 must be between"),
    ],
)
def test_a_bad_setting_is_named(make, cause):
    with pytest.raises(ls.InputError, match=cause):
        make()


@pytest.mark.parametrize("rule", NEWTONS)
def test_the_newton_rules_follow_a_dense_solver(rule):
    surface = ls.surface("himmelblau")
    [run] = ls.race(surface, (0.9, 1.2), 12, [rule])
    for point, step in zip(run.path, run.step, strict=True):
        hessian = surface.hessian(point)
        if rule.name == "saddle-free":
            hessian = scipy.linalg.sqrtm(hessian @ hessian)
        assert_allclose(
            step, -rule.lr * np.linalg.solve(hessian, surface.gradient(point)), atol=1e-9
        )


def test_newton_takes_no_step_along_a_zero_eigenvalue():
    [run] = ls.race(ls.formula("(x + y)^2 + x - y"), (1, 0), 1, [ls.Newton()])
    assert_allclose(run.path[1], (0.5, -0.5))


def test_without_correction_adam_follows_the_closed_form_on_a_constant_slope():
    on, off = ls.race(
        ls.formula("-x - y"), (0, 0), 50, [ls.Adam(1), ls.Adam(1, bias_correction=False)]
    )
    n = np.arange(1, 52)
    assert_allclose(on.step, 1, rtol=1e-6)
    assert_allclose(off.step[:, 0], (1 - 0.9**n) / np.sqrt(1 - 0.999**n), rtol=1e-6)


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("rule", [r for r in RULES.values() if "carried" in r.state])
def test_what_momentum_carries_is_the_whole_step_where_the_gradient_is_zero(rule, convention):
    settings = {ls.AdamW: {"weight_decay": 0}, ls.LARS: {"trust": 1}}.get(rule, {})
    [run] = ls.race(
        ls.formula("relu(-x) + 0y"), (-0.5, 1), 120, [rule(0.05, **settings)], convention
    )
    coasting = run.gradient[:, 0] == 0
    assert (run.step[coasting, 0] > 0).sum() > 20
    assert_allclose(run.state["carried"][coasting], run.step[coasting], rtol=1e-12)
    assert not run.state["carried"][0].any()


@pytest.mark.parametrize("rule", [ls.GD, ls.Momentum, ls.Nesterov])
def test_a_stability_limit_is_where_runs_on_a_bowl_begin_to_diverge(rule):
    limit = rule().stability()[1] / 50
    runs = ls.race(ls.surface("bowl"), (-4, 1), 3000, [rule(0.99 * limit), rule(1.01 * limit)])
    assert [run.outcome.kind for run in runs] == ["minimum", "diverged"]


def test_a_programs_own_subclass_races_and_leaves_the_apps_rules_alone():
    class Mine(ls.Adam):
        pass

    assert RULES["adam"] is ls.Adam
    mine, adam = ls.race(ls.surface("bowl"), (-4, 1), 20, [Mine(0.1), ls.Adam(0.1)])
    assert (mine.path == adam.path).all()


def test_newton_keeps_the_digits_of_a_small_eigenvalue_beside_a_large_one():
    surface = ls.Surface(lambda w: 1e-10 * w[0] ** 2 + 3.3 * w[1] ** 2)
    [run] = ls.race(surface, (1, 1), 1, [ls.Newton()])
    np.testing.assert_allclose(run.path[1], 0, atol=1e-15)


def test_sam_follows_optax():
    [run] = ls.race(ls.surface("himmelblau"), (0.5, -1), 40, [ls.SAM(0.004, rho=0.2)])
    uphill = optax.chain(optax.contrib.normalize(), optax.sgd(0.2))
    with jax.enable_x64(True):
        # optax takes the step uphill as an update of its own.
        twin = optax.contrib.sam(optax.sgd(0.004), uphill, sync_period=2)
        expected = np.array(optax_path(himmelblau, jnp.array([0.5, -1]), twin, 80))[::2]
    assert_allclose(run.path, expected, rtol=0, atol=1e-9)


def test_the_line_search_follows_optax():
    search = optax.scale_by_backtracking_linesearch(20, 0.3, 0.5, increase_factor=1e30)
    rules = [ls.LineSearch(), ls.from_optax(optax.chain(optax.sgd(1), search))]
    own, twin = ls.race(ls.surface("rosenbrock"), (-1.5, 1), 60, rules)
    assert len(set(own.state["rate"][:, 0])) > 2
    assert_allclose(own.path, twin.path, rtol=0, atol=1e-9)


def test_bfgs_keeps_the_estimate_that_scipy_makes_from_its_steps():
    surface = ls.formula("exp(x + y) + x^2 + 5y^2 + x^4")
    [run] = ls.race(surface, (1.5, -1), 9, [ls.BFGS()])
    estimate = scipy.optimize.BFGS(init_scale=1.0, min_curvature=0)
    estimate.initialize(2, "inv_hess")
    for t in range(9):
        assert_allclose(run.step[t], -run.state["rate"][t] * estimate.dot(run.gradient[t]), 1e-7)
        estimate.update(run.step[t], run.gradient[t + 1] - run.gradient[t])
    assert (np.diff(run.loss) <= 0).all()
    assert np.abs(run.gradient[-1]).max() < 1e-3


def test_perturbed_gd_is_gd_with_one_kick_at_each_level_place():
    surface, angles = ls.formula("(x^2 - 1)^2 + y^2"), []
    for seed in range(200):
        [run] = ls.race(surface, (0, 0), 300, [ls.PerturbedGD(0.05, 0.02, seed=seed)])
        kicks = run.step + 0.05 * run.gradient
        kicked = np.flatnonzero(np.linalg.norm(kicks, axis=1) > 1e-12)
        # One at the saddle, and one on arriving.
        assert (kicked[0], len(kicked)) == (0, 2)
        assert_allclose(np.linalg.norm(kicks[kicked], axis=1), 0.02)
        assert (np.linalg.norm(run.gradient[kicked], axis=1) <= 1e-3).all()
        assert_allclose(np.abs(run.path[-1]), (1, 0), atol=1e-4)
        angles.append(np.arctan2(*kicks[0]))
    assert np.histogram(angles, 4, (-np.pi, np.pi))[0].min() > 30


def test_adagrad_takes_an_epsilon_in_either_convention():
    for convention in CONVENTIONS:
        [run] = ls.race(ls.surface("bowl"), (4, 0), 1, [ls.AdaGrad(1, eps=1)], convention)
        assert run.path[1, 0] == 3.2


@pytest.mark.parametrize("rule", RULES.values())
def test_a_map_takes_the_steps_that_a_race_takes(rule):
    """Both coordinates are one layer there too."""
    surface, optimizer = ls.surface("himmelblau"), rule(0.004)
    [run] = ls.race(surface, (0.5, -1), 15, [optimizer])
    starts, goal = np.array([[0.5, -1]]), (0, 0, 1, 1)
    many = run_many(surface, optimizer, Conditions(15), starts, {}, over_its_tail, goal)
    assert_allclose(many.end[0], run.path[-1], rtol=1e-9)
