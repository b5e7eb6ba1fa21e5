"""Schedules, noise and swarms."""

import jax
import numpy as np
import optax
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.optim.schedules import SCHEDULES

BOWL = ls.surface("bowl", condition=10)
ORACLES = {
    "constant": ({}, lambda total: optax.constant_schedule(0.05)),
    "exponential": ({"gamma": 0.9}, lambda total: optax.exponential_decay(0.05, 1, 0.9)),
    "step": (
        {"first": 10, "second": 25},
        lambda total: optax.piecewise_constant_schedule(0.05, {10: 0.1, 25: 0.1}),
    ),
    "linear": ({}, lambda total: optax.linear_schedule(0.05, 0, total)),
    "inverse-sqrt": ({}, lambda total: lambda t: 0.05 * (abs(t) + 1.0) ** -0.5),
    "cosine": ({}, lambda total: optax.cosine_decay_schedule(0.05, total)),
}


@pytest.mark.parametrize("warmup", [0, 8])
@pytest.mark.parametrize("kind", SCHEDULES)
def test_a_schedule_follows_optax(kind, warmup):
    settings, oracle = ORACLES[kind]
    schedule = ls.Schedule(kind, warmup, **settings)
    [run] = ls.race(BOWL, (4, 0), 50, [ls.GD(0.05)], schedule=schedule)
    with jax.enable_x64(True):
        rising = optax.linear_schedule(0.05 / 8, 0.05, 7)
        joined = optax.join_schedules([rising, oracle(50 - warmup)], [warmup])
        rates = np.array([float(joined(t)) for t in range(51)])
    assert_allclose(run.rate, rates, rtol=1e-6, atol=1e-15)
    assert_allclose(run.path[1:, 0], 4 * np.cumprod(1 - run.rate[:-1]), rtol=1e-12)


def test_the_conventions_of_momentum_part_when_the_rate_changes():
    # Rates ½ and ¼ from x = 4, β = ½: both first reach 2, with m = −2 or m = 4.
    halving = ls.Schedule("exponential", gamma=0.5)
    ends = [
        ls.race(BOWL, (4, 0), 2, [ls.Momentum(0.5, 0.5)], name, schedule=halving)[0].path[2, 0]
        for name in ("lecture", "pytorch")
    ]
    assert ends == [2 - 1 - 0.5, 2 - (2 + 2) / 4]


def test_noise_is_seeded_shared_and_kept_apart_from_the_gradient():
    gd, adam = ls.race(BOWL, (1, 1), 300, [ls.GD(0.05), ls.Adam(0.05)], noise=2, seed=7)
    assert_allclose(gd.noise, 2 * np.random.default_rng(7).standard_normal((301, 2)))
    assert (gd.noise == adam.noise).all()
    assert_allclose(gd.gradient, gd.path * [1, 10])
    assert_allclose(np.diff(gd.path, axis=0), -0.05 * (gd.gradient + gd.noise)[:-1], atol=1e-14)
    [longer] = ls.race(BOWL, (1, 1), 900, [ls.GD(0.05)], noise=2, seed=7)
    assert_allclose(longer.path[:301], gd.path, atol=1e-14)
    assert gd.outcome.text == "Jittering around the minimum (0, 0)."


def test_a_noisy_swarm_has_the_variance_of_the_closed_form():
    paths = ls.swarm(BOWL, (0, 0), 200, ls.GD(0.1), particles=500, spread=0, noise=1).paths
    curvature = np.array([1, 10])
    assert paths.shape == (500, 201, 2)
    assert_allclose(
        paths[:, 100:].var(axis=(0, 1)), 0.1 / (curvature * (2 - 0.1 * curvature)), rtol=0.1
    )
    assert len(np.unique(paths[:, -1, 0])) == 500


def test_each_particle_of_a_quiet_swarm_runs_its_own_race():
    surface, rule = ls.surface("himmelblau"), ls.Adam(0.1)
    paths = ls.swarm(surface, (0, 1), 60, rule, particles=250, spread=0.1).paths
    assert_allclose([paths[:, 0].mean(0), paths[:, 0].std(0)], [(0, 1), (1, 1)], atol=0.2)
    for path in paths[::83]:
        assert_allclose(path, ls.race(surface, path[0], 60, [rule])[0].path, atol=1e-10)


def test_a_run_held_still_on_a_slope_says_what_holds_it():
    fading = ls.Schedule("exponential", gamma=0.9)
    [frozen] = ls.race(BOWL, (4, 0), 300, [ls.GD(0.01)], schedule=fading)
    [held] = ls.race(
        ls.formula("(x-1)^2 + (y-1)^2"), (0, 0), 3000, [ls.AdamW(0.01, beta2=0.99, weight_decay=2)]
    )
    assert frozen.outcome.text.endswith("its rate has decayed.")
    assert held.outcome.text.endswith("weight decay holds it.")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ls.Schedule("cyclic"), "no schedule 'cyclic'"),
        (lambda: ls.Schedule("cosine", gamma=0.5), "no setting 'gamma'"),
        (lambda: ls.race(BOWL, (0, 0), 5, [], schedule="cosine"), "such as ls.Schedule"),
        (lambda: ls.race(BOWL, (0, 0), 5, [], noise=-1), "noise must be"),
        (lambda: ls.race(BOWL, (0, 0), 5, [], seed=0.5), "seed must be"),
        (lambda: ls.swarm(BOWL, (0, 0), 10**6, ls.GD()), "particles times steps"),
        (lambda: ls.swarm(BOWL, (0, 0), 5, [ls.GD()]), "expected an optimizer"),
    ],
)
def test_bad_conditions_are_named(call, cause):
    with pytest.raises(ls.InputError, match=cause):
        call()
