"""One of each result that `ls.show` takes, and the example article's figures."""

import ast
import json
from pathlib import Path

import landscape as ls

ARTICLE = Path(__file__).parents[2] / "examples" / "momentum.ipynb"


def article_figures():
    """Runs the notebook's code, and returns each cell's last value, as a notebook displays it."""
    names, shown = {}, []
    for cell in json.loads(ARTICLE.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = map(ast.unparse, ast.parse("".join(cell["source"])).body)
            exec("\n".join(steps), names)
            shown.append(eval(last, names))
    return shown


def _trained(rule):
    return ls.train(ls.MLP(hidden=(4,)), ls.dataset("moons"), optimizer=rule, epochs=20)


def _curvature(measure, **options):
    run = _trained(ls.Adam(0.05))
    return measure(run.loss_fn, run.params, **options)


_saddle, _bowl, _rules = ls.surface("two-weights"), ls.surface("bowl"), [ls.GD(), ls.Momentum()]
RESULTS = {
    "surface": lambda: _saddle,
    "critical points": lambda: ls.critical_points(_saddle),
    "curves": lambda: ls.saddle_curves(_saddle),
    "anatomy": lambda: ls.anatomy(_saddle, (0, 0)),
    "swarm": lambda: ls.swarm(_saddle, (1.5, -1.5), 100, ls.GD(0.01), particles=200, spread=0.2),
    "starts": lambda: ls.start_map(_saddle, ls.GD(0.02), steps=200, resolution=32),
    "momentum": lambda: ls.momentum_map(_bowl, start=(-4, 1), steps=200),
    "sweep": lambda: ls.rate_sweep(_bowl, (-4, 1), 300, _rules),
    "escape": lambda: ls.escape_times(_saddle, near=(0, 0), steps=300, optimizers=_rules),
    "nets": lambda: [_trained(ls.Adam(0.05)), _trained(ls.GD(0.1))],
    "spectrum": lambda: _curvature(ls.spectrum),
    "extremes": lambda: _curvature(ls.extremes),
    "density": lambda: _curvature(ls.density),
    "slice": lambda: _curvature(ls.loss_slice, resolution=15),
    "layers": lambda: ls.layer_stats(ls.MLP(hidden=(8, 8, 8)), ls.dataset("iris")),
    "experiment": lambda: ls.experiment("axes"),
    "link": lambda: "http://localhost:8501" + ls.scene("saddle-escape").link,
}
