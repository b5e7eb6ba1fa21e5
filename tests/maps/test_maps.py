import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.scenes.links import read_link
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.views.surfaces import maps

NOISY = {"noise": 0.01, "seed": 3, "schedule": ls.Schedule("cosine", 5), "convention": "pytorch"}


@pytest.mark.parametrize(
    ("name", "rule", "options"),
    [
        ("himmelblau", ls.Momentum(0.003, 0.7), {}),
        ("himmelblau", ls.Newton(0.5), {}),
        ("two-weights", ls.GD(0.05), {}),
        ("six-hump-camel", ls.AdaGrad(0.2), NOISY),
        ("bowl", ls.RMSProp(0.02, 0.9), {}),
        ("shelf", ls.GD(0.1), {}),
    ],
)
def test_each_cell_of_a_start_map_is_that_starts_race(name, rule, options):
    surface = ls.surface(name)
    found = ls.start_map(surface, rule, steps=300, resolution=6, **options)
    for row, column in np.ndindex(6, 6):
        # On a saddle's stable curve the last digit decides, and two kernels may round it apart.
        if name == "two-weights" and row + column == 5:
            continue
        [run] = ls.race(surface, (found.x[column], found.y[row]), 300, [rule], **options)
        place, steps = found.place[row, column], found.steps[row, column]
        if run.outcome.kind == "diverged":
            assert (place, np.isnan(steps)) == (-2, True)
            continue
        assert_allclose(found.end[row, column], run.path[-1], atol=1e-6)
        if run.outcome.step is not None and place != -2:
            kind = found.places[place].kind.replace("degenerate", "plateau")
            assert (kind, steps) == (run.outcome.kind, run.outcome.step)
        else:
            assert np.isnan(steps), run.outcome


def test_the_start_map_of_a_bowl_is_the_closed_form():
    found = ls.start_map(ls.surface("bowl", condition=1), ls.GD(0.1), steps=100, resolution=64)
    away = np.hypot(*np.meshgrid(found.x / 10, found.y / 8))
    expected = np.ceil(np.log(np.minimum(away / 100, 0.005) / away) / np.log(0.9))
    assert (found.steps == expected).all()


def test_momentum_settles_only_within_its_stability_boundary():
    found = ls.momentum_map(ls.surface("bowl", condition=20), (-4, 1), steps=500)
    assert_allclose(found.boundary, 2 * (1 + found.y) / 20)
    ratio = found.x / found.boundary[:, None]
    assert (found.place[ratio > 1.02] == -2).all()
    assert np.isfinite(found.steps[(ratio > 0.3) & (ratio < 0.95) & (found.y[:, None] < 0.9)]).all()


def test_the_boundary_is_that_of_the_minimum_that_runs_reach():
    found = ls.momentum_map(ls.surface("himmelblau"), (2, 2), steps=300)
    assert_allclose([*found.measured_at, found.sharpness], [3, 2, 82.2842712474619])


def test_a_sweep_of_gd_is_the_closed_form_and_picks_its_best_rate():
    sweep = ls.rate_sweep(ls.surface("bowl"), (-4, 1), 500, [ls.GD(), ls.Momentum(beta=0.5)])
    t, rates = np.arange(501)[:, None], sweep.rates[sweep.rates < 0.04]
    loss = 8 * (1 - rates) ** (2 * t) + 25 * (1 - 50 * rates) ** (2 * t)
    needed = np.where(loss[-1] <= 0.033, (loss > 0.033).sum(axis=0), np.nan)
    assert sweep.goal == pytest.approx(0.033)
    assert_allclose(sweep.steps[0, : len(rates)], needed)
    assert np.isnan(sweep.steps[0, len(rates) :]).all()
    assert sweep.best[0] == ls.GD(rates[np.nanargmin(needed)])
    assert sweep.best[1].beta == 0.5


def sweep_page(name, **edits):
    scene = SURFACE_PRESETS[name].scene.edited("map", "sweep")
    for path, value in edits.items():
        scene = scene.edited(path, value)
    shown = maps.map_of(scene)
    assert len(shown.best) == len(scene.optimizers)
    for index, rate in shown.best:
        scene = scene.edited(f"runs.{index}.lr", rate)
    return shown, list(scene.race().values())


@pytest.mark.parametrize("name", ["fair-tuning", "saddle-escape", "four-minima"])
def test_the_sweep_shows_the_step_that_a_tuned_runs_verdict_gives(name):
    shown, tuned = sweep_page(name)
    for fact, steps, run in zip(shown.legend, shown.y.T, tuned, strict=True):
        assert run.outcome.kind == "minimum"
        assert fact.value.split()[-2] == str(run.outcome.step)
        assert steps.min() == run.outcome.step


@pytest.mark.parametrize("rate_scale", [1, 0.97])
def test_tuning_never_makes_a_run_worse(rate_scale):
    scene = read_link({"surface": "bowl", "map": "sweep"})[0].edited("rate_scale", rate_scale)
    tuned = scene.edited("rate_scale", 1)
    for index, rate in maps.map_of(scene).best:
        tuned = tuned.edited(f"runs.{index}.lr", rate)
    before, after = (
        [
            run.outcome.step if run.outcome.kind == "minimum" else np.inf
            for run in one.race().values()
        ]
        for one in (scene, tuned)
    )
    assert np.less_equal(after, before).all()


def test_a_sweep_keeps_a_rate_that_beats_all_of_its_fixed_ones():
    # On a round bowl of curvature 1/0.7, this rate lands on the minimum in one step.
    sweep = ls.rate_sweep(ls.formula("(x^2 + y^2)/1.4"), (1, 1), 50, [ls.GD(0.7)])
    assert sweep.best == [ls.GD(0.7)]
    assert sweep.arrivals[0, sweep.rates == 0.7] == [1]


@pytest.mark.parametrize("name", ["plain-saddle", "shelf", "monkey-saddle"])
def test_tuning_on_a_surface_with_no_floor_keeps_every_run_in_the_window(name):
    shown, tuned = sweep_page(name)
    assert "No run settles" in shown.caption
    for run in tuned:
        assert run.outcome.kind != "diverged"
        assert run.surface.beyond(run.path[-1]) <= 0


def test_a_sweep_of_noisy_runs_times_the_loss_and_says_so():
    shown, [run] = sweep_page("decay-settles", noise=2, **{"schedule.kind": "constant"})
    assert shown.panel.title == "Steps to a loss of 0.028"
    assert shown.legend[0].value.endswith(f": {np.flatnonzero(run.loss > 0.028)[-1] + 1} steps")


def test_a_sweep_that_never_meets_its_goal_takes_the_lowest_final_loss():
    sweep = ls.rate_sweep(
        ls.surface("bowl"), (-4, 0), 1, [ls.Adam()], schedule=ls.Schedule(warmup=10)
    )
    assert np.isnan(sweep.steps).all()
    assert sweep.best[0].lr == 10


def test_escape_from_a_quadratic_saddle_takes_the_closed_forms_time():
    times = ls.escape_times(ls.surface("saddle"), (1, 1), 200, [ls.GD(0.05)])
    expected = np.ceil(np.log(times.radius / times.distances) / np.log(1.1))
    assert_allclose(times.steps[0], np.where(expected <= 200, expected, np.nan))
    assert_allclose(np.abs(times.starts), np.outer(times.distances, [0, 1]), atol=1e-300)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ls.escape_times(ls.surface("bowl"), (0, 0), 9, [ls.GD()]), "no saddle"),
        (lambda: ls.start_map(ls.surface("bowl"), ls.GD(), 10**6), "runs times steps"),
        (lambda: ls.start_map(ls.surface("bowl"), ls.GD(), resolution=0), "resolution must be"),
        (lambda: ls.rate_sweep(ls.formula("ln(x)+y"), (-1, 0), 9, [ls.GD()]), "not a finite"),
        (lambda: ls.momentum_map(ls.formula("ln(x)+y"), (-1, 0)), "not a finite"),
    ],
)
def test_a_map_that_cannot_be_made_says_why(call, cause):
    with pytest.raises(ls.InputError, match=cause):
        call()


def test_maps_and_swarms_stop_where_the_loss_is_undefined_as_the_race_does():
    surface, rule = ls.formula("ln(x) + y^2"), ls.GD(0.02)
    [run] = ls.race(surface, (0.2, 1), 50, [rule])
    [path] = ls.swarm(surface, (0.2, 1), 50, rule, particles=1, spread=0).paths
    assert run.outcome.text.startswith("Stopped")
    assert np.isnan(path[run.outcome.step + 1 :]).all()
    assert (ls.start_map(surface, rule, steps=300, resolution=6).place == -2).all()
