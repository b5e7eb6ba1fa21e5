"""The browser's verdicts and critical points, in Node.js, against Python's on the same paths."""

from base64 import b64decode
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from landscape.optim.base import CONVENTIONS, RULES
from landscape.optim.schedules import SCHEDULES
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.surfaces.catalogue import SURFACES
from landscape.surfaces.critical import critical_points
from landscape.surfaces.outcome import RunHistory, judge
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from landscape.views.surfaces.race import surface_at
from landscape.views.surfaces.tapes import common_tapes
from tests.support.node import in_node
from tests.support.races import in_browser

BROKE = {"": None, "undefined": "nan", "overflowed": "inf", "rule": "rule"}
FORMULAS = [
    "x^3 - 3a x + y^2",
    "|x| + |y - 1|",
    "sqrt(x^2 + y^2)",
    "relu(x)^2 + y^2",
    "x ln(x + 2.1) + y^2",
    "tanh(5x)^2 + tanh(5y)^2",
    "1 - exp(-9x^2 - 9y^2)",
    "(x^2 + y^2 - 1)^2",
    "sin(3x) cos(2y) + a x y",
    "1/(x + 1) + y^2",
]


def first_scene(surface, formula=None):
    scene = SURFACE_PRESETS[SURFACE_PRESETS.on(surface)[0]].scene.edited("particles", 0)
    return scene.edited("formula", formula) if formula else scene


def random_scene(base, random):
    """Eight runs of any rules, from anywhere, with rates from far too low to far too high."""
    left, right, bottom, top = base.home_window
    start = random.uniform((left, bottom), (right, top))
    if random.random() < 0.25:
        # Round numbers lie on axes and diagonals, from which runs end at saddles.
        start = np.round(start * random.integers(2, size=2)).clip((left, bottom), (right, top))
    runs = [{"rule": str(name)} for name in random.choice(list(RULES), 8)]
    for run in runs:
        if "lr" in RULES[run["rule"]].settings:
            run["lr"] = base.runs[0].lr * 10 ** random.uniform(-1.5, 2)
        if "beta" in RULES[run["rule"]].settings:
            run["beta"] = random.choice([0.3, 0.5, 0.8, 0.9, 0.99])
    plan = {"kind": str(random.choice(list(SCHEDULES))), "warmup": random.choice([0, 20])}
    fields = {
        "start": start,
        "runs": runs,
        "steps": int(random.choice([3, 30, 100, 300, 600, 1000])),
        "convention": str(random.choice(list(CONVENTIONS))),
        "noise": random.choice([0, 0, 0, 0.01, 1]),
        "schedule": plan if random.random() < 0.4 else {},
    }
    return base.read(base.model_dump() | fields)


def with_other_settings(scene, random):
    for name, setting in scene.entry.settings.items():
        value = random.uniform(*(setting.slider or setting.limits))
        scene = scene.edited(f"settings.{name}", round(value) if setting.switch else value)
    return scene


def verdicts(base, scenes):
    """Pairs each run of the browser, which has the marks of `base`, with Python's outcome of it."""
    state = replace(PAGES["race"].state(base), common=None)
    case = {"state": state, "payload": surface_at(base, np.array(base.start)), "scenes": scenes}
    [found] = in_node("verdicts", common=common_tapes(0), cases=[case])
    for scene, runs in zip(scenes, found, strict=True):
        histories, factors = [], scene.schedule.schedule().factors(scene.steps)
        for run in runs:
            path, loss = (np.frombuffer(b64decode(run[name])) for name in ("path", "loss"))
            rule = scene.optimizers[int(run["index"])]
            rates, broke = rule.lr * factors[: len(loss)], BROKE[run["broke"]]
            own = path.reshape(-1, 2), loss, rates, scene.noise > 0, broke
            histories.append(RunHistory(rule, *own))
        for run, outcome in zip(runs, judge(scene.whole_surface(), histories), strict=True):
            yield scene, run, outcome


def compared(bases, count, seed):
    """Asserts that no verdict differs, and counts the kinds, the abstentions and other words."""
    random, tally = np.random.default_rng(seed), Counter()
    for base in bases:
        shapes = [base, base, with_other_settings(base, random), with_other_settings(base, random)]
        scenes = [random_scene(shapes[i % 4], random) for i in range(count)]
        for scene, run, outcome in verdicts(base, scenes):
            tally[run["kind"] or "abstained"] += 1
            if run["kind"]:
                ours = run["kind"], run["step"], run["overshoots"], run["lowest"]
                theirs = outcome.kind, outcome.step, outcome.overshoots, outcome.lowest
                assert ours == theirs, (run["verdict"], outcome.text, run["index"], scene)
                tally["other words"] += run["verdict"] != outcome.text
    return tally


@pytest.mark.slow
def test_the_browser_never_differs_from_python_on_any_surface_and_seldom_abstains():
    bases = [first_scene(name) for name in (*SURFACES, "line", "formula")]
    tally = compared(bases, 40, seed=0)
    races = tally.total() - tally["other words"]
    print(tally)
    assert races >= 5000
    assert tally["abstained"] < 0.05 * races
    assert tally["other words"] < 0.02 * races
    kinds = "minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "diverged"
    assert all(tally[kind] for kind in kinds)


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_abstains_rather_than_differ_at_kinks_poles_and_plateaus(seed):
    tally = compared([first_scene("formula", text) for text in FORMULAS], 4 * seed**2, seed)
    assert 0 < tally["abstained"] < 0.25 * tally.total()


@pytest.mark.parametrize("name", ["saddle-escape", "bouncing", "too-much-momentum", "newton"])
def test_a_changed_example_has_pythons_words_and_answers(name):
    scene = preset(name).scene
    changed = scene.edited("steps", scene.steps + 1)
    [shown] = in_browser([changed], known=PAGES["race"].final_payload(scene))
    theirs = PAGES["race"].final_payload(changed)
    assert shown["own"]
    assert [run["verdict"] for run in shown["runs"]] == [run.verdict for run in theirs.runs]
    assert shown["answers"] == {k: [[*options], i] for k, (options, i) in theirs.answers.items()}


def marks(scenes):
    return [result["grid"]["points"] for result in in_browser(scenes)]


def test_a_saddle_and_a_minimum_meet_and_vanish():
    base, values = first_scene("formula", FORMULAS[0]), [1, 0.3, 0.01, 1e-4, -1e-4, -0.3]
    for a, found in zip(values, marks([base.edited("settings.a", a) for a in values]), strict=True):
        assert [point["kind"] for point in found] == ["saddle", "minimum"] * (a > 0)
        for x, point in zip(np.sqrt(abs(a)) * np.array([-1, 1]), found, strict=False):
            assert_allclose(point["position"], [x, 0], atol=1e-12)
            assert_allclose(point["eigenvalues"], sorted([6 * x, 2]), 1e-9)


def test_weight_decay_turns_the_saddle_into_a_minimum():
    base, values = first_scene("two-weights"), [0.01, 0.5, 0.99, 1.01, 1.5]
    scenes = [base.edited("settings.weight_decay", d) for d in values]
    for d, found in zip(values, marks(scenes), strict=True):
        kinds = ["minimum", "saddle", "minimum"] if d < 1 else ["minimum"]
        assert [point["kind"] for point in found] == kinds
        assert_allclose(found[len(found) // 2]["eigenvalues"], [2 * d - 2, 2 * d + 2])


@pytest.mark.parametrize("surface", ["himmelblau", "six-hump-camel", "rastrigin", "quartic"])
def test_the_browser_marks_the_points_that_python_does_or_says_what_it_leaves_out(surface):
    scene = first_scene(surface)
    [grid] = [result["grid"] for result in in_browser([scene])]
    points = critical_points(scene.shown_surface()).points
    ordinary = [point for point in points if point.kind != "degenerate"]
    assert bool(grid["unmarked"]) == (len(ordinary) < len(points))
    ours = {(one["kind"], *np.round(one["position"], 8)) for one in grid["points"]}
    assert ours == {(one.kind, *one.position.round(8)) for one in ordinary}
