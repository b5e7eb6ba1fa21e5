"""Typed rules, subclasses of Optimizer, and optax's transformations."""

import json
import subprocess
import sys
from functools import partial
from urllib.parse import parse_qsl

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.export.formats import export
from landscape.lessons.files import read
from landscape.optim.base import CONVENTIONS, RULES
from landscape.optim.typed import as_text
from landscape.scenes.links import read_link, write_link
from landscape.views.page_scene import PageScene
from tests.support.visits import opened, request, send

SURFACE, START = ls.surface("himmelblau"), (0.5, -1)


def paths(*rules, **options):
    return [run.path for run in ls.race(SURFACE, START, 60, rules, **options)]


def weights(*rules):
    net, data = ls.MLP(hidden=(4,)), ls.dataset("moons")
    return [ls.train(net, data, rule, 64, epochs=3).checkpoints[-1] for rule in rules]


@pytest.mark.parametrize(
    "text",
    [
        "m ← β m + g; θ ← θ − η m",
        "m = beta*m + g; theta = theta - lr*m",
        "m<-βm+g\r\nθ<-θ-ηm\r\n",
        "m := Beta m + grad;  theta -= eta m  # the step",
        r"m \leftarrow \beta m + g; \theta \gets \theta - \eta \cdot m",
        "ｍ＝β×ｍ＋ｇ；θ＝θ－η×ｍ。",
        "velocity *= beta; velocity += g; theta -= lr * velocity",
        "m̂ ← β m_hat + g; θ ← θ − η \\hat{m}",
        "θ ← θ − η g; θ ← θ − η β m; m ← β m + g",
    ],
)
def test_momentum_as_people_write_it(text):
    own, built_in = paths(ls.rule(text, lr=0.002, beta=0.8), ls.Momentum(0.002, 0.8))
    assert_allclose(own, built_in, rtol=0, atol=1e-12)


def test_adam_in_ascii_and_the_spellings_of_its_keywords():
    text = """m = beta1*m + (1-beta1)*g
        v = beta_2*v + (1-beta2)*g**2
        m_hat = m/(1-beta1^(t+1)); v_hat = v/(1-β₂^(t+1))
        theta = theta - lr*m_hat/(np.sqrt(v_hat) + eps)"""
    own = ls.rule(text, lr=0.05, β1=0.8, beta_2=0.95)
    assert vars(own) == {"lr": 0.05, "beta1": 0.8, "beta2": 0.95, "eps": 1e-8}
    assert_allclose(*paths(own, ls.Adam(0.05, 0.8, 0.95)), rtol=0, atol=1e-12)


OPENED = [rule(0.004) for rule in RULES.values() if rule.as_text]
OPENED += [ls.Adam(0.004, bias_correction=False), ls.RAdam(0.004, beta2=0.9)]


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("rule", OPENED, ids=lambda rule: rule.name)
def test_a_rule_opened_as_text_takes_the_same_steps(rule, convention):
    text, settings = as_text(rule, convention)
    options = {"convention": convention, "schedule": ls.Schedule("cosine"), "noise": 0.5}
    assert_allclose(*paths(ls.rule(text, **settings), rule, **options), rtol=0, atol=1e-12)


@pytest.mark.parametrize("rule", [ls.Adam(0.01), ls.LAMB(0.01), ls.SAM(0.1)], ids=repr)
def test_a_rule_opened_as_text_trains_the_same_net(rule):
    text, settings = as_text(rule, "lecture")
    assert_allclose(*weights(ls.rule(text, **settings), rule), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m = m + g", "never sets θ"),
        ("", "never sets θ"),
        ("θ = θ - η g; g = 0", "g is given.*▸g = 0"),
        ("m + g; θ = m", "each line sets a name.*▸m"),
        ("2m = g; θ = m", "one name must stand"),
        ("θ = θ - ; m = g", "is missing.*▸; m"),
        ("θ = (θ - g", r"never closed.*▸\(θ"),
        ("θ_{t+1} = θ_t - η g", "leave out indices"),
        ("mt = β1 mt−1 + (1 − β1) g; θ = θ − α mt", "leave out indices.*m▸t−1"),
        ("θk+1 ← θk − η g", "leave out indices"),
        ("m = g; θ = θ - lr*sgin(m)", "did you mean s"),
        ("m = bm + g; θ = θ - m", r"put \* between.*b▸m"),
        ("m̂ ← g/(1−β₁ᵗ); θ ← θ − η m̂", "t counts from 0.*▸ᵗ"),
        ("θ = θ - η g / √t", "t counts from 0"),
        ("θ ← θ − η ∇L(θ)", "the gradient is g"),
        ("θ = θ - lrg", r"put \* between"),
        ("θ = θ - η g2", r"a power is g\^2"),
        ("θ = __import__('os')", "character"),
        ("θ = θ - step g", "step is given"),
        ("θ = a+b+c+d+f+h+k", "7 letters for sliders"),
        ("θ = θ;" * 13, "13 lines"),
        ("θ = " + "g+" * 10**5, "characters, and the limit is 600"),
        ("theta -= lr*foo", "does not depend on the gradient"),
        ("s += g^2; θ -= η*slope/√s", "does not depend on the gradient"),
        ("m = β m + g; θ -= η (g - g)", "does not depend on the gradient"),
        ("θ -= a b g", "a or b may be the learning rate"),
        ("θ -= η (g + λ w)", "w may mean the parameters"),
        ("θ = θ − η g + α Δθ", "no line sets this change.*▸Δθ"),
        ("v_hat = g^2; θ -= η g / (√vhat + ε)", "vhat is never set; did you mean v_hat"),
        ("V = β V + g; v = γ v + g^2; θ -= η V / √v", "V and v would be one name"),
        ("θ -= η (T - t) g", "T and t would be one name"),
        ("θ -= η g / √G", "G and g would be one name"),
        ("θ -= η g & 2", "“&” cannot be used"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_named_at_its_place(text, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.rule(text)


BOWL = ls.formula("x^2 + y^2")


def first_step(rule):
    return ls.race(BOWL, (1, -2), 1, [rule])[0].path[1]


@pytest.mark.parametrize(
    "text",
    [
        "theta -= lr*gradient",
        "theta -= lr*dx",
        "theta -= learning_rate*g",
        "θ = θ − η dθ",
        "theta -= lr*gradient(theta)",
        "params = params - step_size * grads",
        "x += - learning_rate * dx",
        "W = W - alpha * dW",
        "θ = θ − α g",
        "Δθ = −η g; θ = θ + Δθ",
        r"\Delta\theta \gets -\eta g; \theta \gets \theta + \Delta \theta",
        "dx = -lr*g; theta += dx",
        "v ← α v − ε g; θ ← θ + v",
        "v_dw = beta*v_dw + dw; w -= alpha*v_dw",
        "M = β m + g; θ -= η m",
    ],
)
def test_a_plain_step_as_course_notes_write_it(text):
    assert_allclose(first_step(ls.rule(text, lr=0.1)), [0.8, -1.6])


@pytest.mark.parametrize(
    ("text", "twin"),
    [
        ("s = rho*s+(1-rho)*g^2; theta -= lr*g/sqrt(s+eps)", ls.RMSProp(0.1, 0.9)),
        ("r ← ρ r + (1 − ρ) g ⊙ g; θ ← θ − ε g / √(δ + r)", ls.RMSProp(0.1, 0.9)),
        ("E = decay*E + (1-decay)*g^2; θ -= η g/(√E + tiny)", ls.RMSProp(0.1, 0.9)),
        ("s += a*(g^2 - s); θ -= η g/(sqrt(s) + e)", ls.RMSProp(0.1, 0.9)),
        ("σ = √(k σ² + (1-k) g²); θ -= η g/(σ + δ)", ls.RMSProp(0.1, 0.9)),
        ("G += g⊙g; θ −= η g/√G", ls.AdaGrad(0.1)),
        ("cache += dx**2; x += - learning_rate * dx / (np.sqrt(cache) + eps)", ls.AdaGrad(0.1)),
        ("v *= friction; v += g; θ -= γ v", ls.Momentum(0.1, 0.9)),
    ],
)
def test_a_name_starts_at_the_usual_value_for_its_job(text, twin):
    own, built_in = ls.race(BOWL, (1, -2), 5, [ls.rule(text, lr=0.1), twin], convention="pytorch")
    assert_allclose(own.path, built_in.path, atol=1e-7)


def test_the_name_that_was_typed_for_the_rate_sets_it_and_follows_a_schedule():
    plan = {"schedule": ls.Schedule("cosine")}
    assert_allclose(*paths(ls.rule("θ = θ − α g", alpha=0.004), ls.GD(0.004), **plan), atol=1e-12)
    with pytest.raises(ls.InputError, match="given twice"):
        ls.rule("θ = θ − α g", alpha=0.1, lr=0.2)


ADADELTA = "v = ρ v + (1-ρ) g²; d = √(u+ε)/√(v+ε) g; u = ρ u + (1-ρ) d²; θ -= d"


def test_a_rule_with_no_rate_offers_none():
    own = ls.rule(ADADELTA, eps=1e-3)
    assert vars(own) == {"rho": 0.9, "eps": 1e-3}
    assert_allclose(*paths(own, ls.from_optax(optax.adadelta(1, 0.9, 1e-3))), atol=1e-9)
    with pytest.raises(ls.InputError, match="no setting 'lr'"):
        ls.rule(ADADELTA, lr=0.1)
    with pytest.raises(ls.InputError, match="no learning rate"):
        ls.rate_sweep(SURFACE, START, 9, [own])
    sweep = ls.scene("/maps?surface=bowl&map=sweep&steps=20")
    both = sweep.edited({"runs": [{"rule": ADADELTA}, {"rule": "gd"}]}).final_payload().map
    assert (both.runs, both.legend[-1].value) == ([1], "has no learning rate")
    alone = sweep.edited({"runs": [{"rule": ADADELTA}]}).final_payload().map
    assert "no rule that is switched on has a learning rate" in alone.caption


@pytest.mark.parametrize(
    ("text", "settings", "step"),
    [
        ("theta -= lr*gradient", {"gradient": 1}, [0.9, -2.1]),
        ("θ = θ − α g", {"alpha": 0.9}, [-0.8, 1.6]),
        ("θ = θ − α g", {}, [-0.8, 1.6]),
        (
            "s = rho*s+(1-rho)*g^2; theta -= lr*g/sqrt(s)",
            {},
            [1, -2] + 0.1 / 0.95**0.5 * np.r_[-1, 1],
        ),
        ("θ -= η (1 + t/(T+1)) G", {}, [0.8, -1.6]),
        ("θ -= η g & k", {"k": 2}, [0.6, -1.2]),
        ("θ = θ − 0.1 g", {}, [0.8, -1.6]),
        ("m = β m + g; θ -= η m", {"beta": 0.5}, [0.8, -1.6]),
    ],
)
def test_a_rule_that_version_1_stored_keeps_its_meaning(text, settings, step):
    run = {"rule": text, "on": True, "lr": 0.1, **settings}
    stored = {"version": 1, "surface": "formula", "formula": "x^2+y^2", "window": [-3, 3, -3, 3]}
    stored |= {"start": [1, -2], "steps": 1, "view": "2d"}
    link = {k: str(v).strip("[]") for k, v in stored.items()}
    linked, problems = read_link(link | {f"runs.0.{k}": str(v) for k, v in run.items()})
    filed = read(json.dumps(stored | {"runs": [run]}).encode())
    assert (problems, linked.runs) == ([], filed.scene.runs)
    assert_allclose(linked.race()[0].path[1], step)
    assert read(filed.saved().encode()) == filed
    assert read_link(dict(parse_qsl(write_link(linked)))) == (linked, [])
    assert (linked.runs[0].rule == text) == (text[0] == "m" or "0.1" in text)


def test_a_link_that_is_written_by_hand_is_read_as_today_unless_it_sets_an_old_slider():
    link = {"surface": "bowl", "runs.0.rule": "θ = θ − α g"}
    assert vars(read_link(link | {"runs.0.lr": "0.1"})[0].optimizers[0]) == {"lr": 0.1}
    assert vars(read_link(link | {"runs.0.alpha": "0.2"})[0].optimizers[0]) == {"alpha": 0.2}


def test_a_rule_whose_step_is_undefined_is_blamed_and_not_the_loss():
    rules = [ls.rule("θ = θ - η g / (t + t) * t"), ls.rule("v = 1e300 (v + 1); θ = θ - g / v")]
    undefined, overflowed = (run.outcome for run in ls.race(SURFACE, START, 9, rules))
    assert str(undefined) == "Stopped at step 0, where the rule's own step is undefined."
    assert overflowed.kind == "diverged"
    trained = ls.train(ls.MLP(hidden=(4,)), ls.dataset("moons"), rules[0], epochs=3)
    assert trained.verdict == "Stopped at update 1: its numbers became undefined."


def test_a_typed_rule_goes_through_the_app_its_links_and_its_files():
    visit = opened("race", "surface=bowl&steps=30&runs.0.rule=momentum&runs.0.beta=0.5")
    send(visit, request("rule", run=0, text=None))
    text = "m ← β m − η g\nθ ← θ + k m"
    send(visit, request("rule", run=0, text=text), ("runs.0.k", 0.5))
    scene = visit.scene
    assert vars(scene.optimizers[0]) == {"lr": 0.01, "beta": 0.5, "k": 0.5}
    send(visit, request("rule", run=0, text="θ ← θ +* g"))
    assert (visit.scene, visit.for_player().rule_mistake.at) == (scene, 7)

    assert opened("update", write_link(scene)).scene == scene
    assert read(PageScene("maps", scene).saved().encode()).scene == scene
    assert PageScene("maps", scene.edited("map", "sweep")).final_payload().map.runs == [0]
    program = {}
    exec(export(PageScene("race", scene), "py").decode(), program)
    assert_allclose(program["runs"][0].path, scene.race()[0].path, rtol=0, atol=0)
    trained = opened("train", "data=moons&epochs=5&runs.0.rule=theta-%3Dlr*g")
    assert "Loss fell" in trained.shown.final_payload().runs[0].verdict


class Lookahead(ls.Optimizer):
    """Extragradient, with a running sum that does not start from zero."""

    reach: float = 1
    state = ("total",)

    def start(self, theta):
        return {"total": theta}

    def step(self, g, state, context):
        ahead = context.gradient_at(context.theta - self.reach * context.rate * g)
        return -context.rate * ahead, {"total": state["total"] + context.theta}


def test_a_subclass_keeps_its_own_state_and_looks_elsewhere():
    [run] = ls.race(ls.surface("bowl", condition=4), (1, 1), 5, [Lookahead(0.1, reach=2)])
    shrink = 1 - 0.1 * np.array([1, 4]) * (1 - 0.2 * np.array([1, 4]))
    assert_allclose(run.path, shrink ** np.arange(6)[:, None])
    assert_allclose(run.state["total"], 1 + run.path.cumsum(axis=0))
    assert_allclose(*weights(Lookahead(0.1, reach=0), ls.GD(0.1)), atol=1e-12)


def test_a_subclass_that_returns_other_state_is_told_so():
    class Forgetful(ls.Optimizer):
        def step(self, g, state, context):
            return -g, {"m": jnp.sign(g)}

    with pytest.raises(ls.InputError, match=r"Forgetful.step returned \['m'\]"):
        paths(Forgetful())


@pytest.mark.parametrize(
    ("twin", "rule"),
    [(optax.adam(0.01), ls.Adam(0.01)), (optax.lamb(0.01), ls.LAMB(0.01))],
    ids=["adam", "lamb"],
)
def test_optax_races_and_trains(twin, rule):
    plan = {"schedule": ls.Schedule("cosine")}
    assert_allclose(*paths(ls.from_optax(twin), rule, **plan), rtol=0, atol=1e-9)
    assert_allclose(*weights(ls.from_optax(twin), rule), rtol=0, atol=1e-9)


def test_optax_may_search_along_its_step():
    [run] = ls.race(ls.surface("rosenbrock"), (-1.5, 1), 60, [ls.from_optax(optax.lbfgs())])
    assert_allclose(run.path[-1], 1, atol=1e-6)


UPHILL = optax.chain(optax.contrib.normalize(), optax.sgd(0.01))


def himmelblau(w):
    return (w[0] ** 2 + w[1] - 11) ** 2 + (w[0] + w[1] ** 2 - 7) ** 2


@pytest.mark.parametrize(
    ("transformation", "more"),
    [
        (optax.contrib.sam(optax.sgd(0.01), UPHILL), {}),
        (
            optax.contrib.sam(optax.sgd(0.01), UPHILL, opaque_mode=True),
            {"grad_fn": lambda w, _: jax.grad(himmelblau)(w)},
        ),
        (optax.contrib.sophia(0.01), {"obj_fn": himmelblau}),
        (optax.MultiSteps(optax.adam(0.01), 3), {}),
    ],
    ids=["sam", "opaque sam", "sophia", "MultiSteps"],
)
def test_optax_takes_the_steps_of_a_plain_loop(transformation, more):
    with jax.enable_x64(True):
        path = [jnp.array(START)]
        state, update = (
            transformation.init(path[0]),
            jax.jit(partial(transformation.update, **more)),
        )
        for _ in range(60):
            change, state = update(jax.grad(himmelblau)(path[-1]), state, path[-1])
            path.append(optax.apply_updates(path[-1], change))
    assert_allclose(*paths(ls.from_optax(transformation)), path, rtol=0, atol=1e-9)


@pytest.mark.parametrize("use", [paths, weights])
def test_optax_that_needs_more_than_plain_parameters_is_refused(use):
    with pytest.raises(ls.InputError, match="cannot run on plain parameters"):
        use(ls.from_optax(optax.lookahead(optax.sgd(0.01), 3, 0.5)))


def test_a_missing_optax_is_named_and_nothing_else_needs_it():
    program = "import sys; sys.modules['optax'] = None; import landscape as ls; ls.from_optax(1)"
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False).stderr
    assert b"InputError: from_optax needs optax" in said
