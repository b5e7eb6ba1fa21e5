"""Every network example's note is true of its result, with each figure read from the note."""

import re
from urllib.parse import parse_qsl

import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.figures.panels import CELL_RANGE
from landscape.scenes.links import read_link, write_link
from landscape.scenes.presets import NETWORK_PRESETS
from tests.support.examples import board, facts, runs_of, scene_of, shown

WORDS = {"half": 0.5, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
WORDS |= {"nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "thirteen": 13}
FIGURE = rf"(\d+(?:\.\d+)?|\b(?:{'|'.join(WORDS)})\b)"


class Note:
    """A note, which knows the figures that no check has read yet."""

    def __init__(self, text):
        self.text = text.lower()
        self.unread = {found.start(): found[0] for found in re.finditer(FIGURE, self.text)}

    def figure(self, phrase):
        """The number that the note has where the phrase has "{}"."""
        found = re.search(FIGURE.join(map(re.escape, phrase.lower().split("{}"))), self.text)
        assert found, f"the note does not say {phrase!r}"
        self.unread.pop(found.start(1), None)
        return WORDS.get(found[1]) or float(found[1])

    def says(self, phrase):
        """Ties a check to the words that it bears out."""
        assert phrase.lower() in self.text


def straightness(run):
    """The share of a grid on which the best straight boundary agrees with the net's."""
    grid = np.random.default_rng(0).uniform(-1.5, 1.5, (500, 2))
    logits, plane = run.outputs(grid)[-1, :, 0], np.column_stack([grid, np.ones(500)])
    return np.mean((plane @ np.linalg.lstsq(plane, logits)[0] > 0) == (logits > 0))


def check_moons(note):
    note.says("GD's is still nearly straight")
    gd, *others = runs_of("moons")
    assert straightness(gd) > 0.93 > max(map(straightness, others))
    assert gd.train_accuracy < 0.92 < 0.99 < min(run.train_accuracy for run in others)


def check_no_activation(note):
    note.says("the boundary stays straight")
    assert straightness(*runs_of("no-activation")) == 1


def check_circles(note):
    assert scene_of("circles").net.widths == (note.figure("One hidden layer of {} units"),)
    assert all(run.test_accuracy > 0.97 for run in runs_of("circles"))


def check_spirals(note):
    note.says("Adam has unwound both arms long before GD")
    gd, adam = runs_of("spirals")
    assert gd.train_accuracy < 0.9 < 0.98 < adam.history.train_accuracy[40]


def check_xor(note):
    note.says("No single line separates XOR")
    assert runs_of("xor", depth=0)[1].train_accuracy < 0.78
    assert all(run.test_accuracy > 0.93 for run in runs_of("xor"))


def check_curve(note):
    early = int(note.figure("The broad shape comes within {} updates"))
    for run in runs_of("curve"):
        assert run.batch_loss[early] < run.batch_loss[0] / 3
        assert run.batch_loss[early] > 2 * run.loss
    assert runs_of("curve")[0].loss > 3 * runs_of("curve")[1].loss


def check_too_fast(note):
    note.says("diverges within a few updates")
    slow, fast = runs_of("too-fast")
    assert (slow.diverged_at, fast.diverged_at < 10) == (None, True)
    assert board("too-fast").main[1].ending == (1, f"Diverged at update {fast.diverged_at}")


def check_three_plateaus(note):
    note.says("waits at a saddle before each")
    [run] = runs_of("three-plateaus")
    for update, loss, lowest in [(100, 5.75, -3), (380, 1.25, -1.5), (900, 0.125, -0.5)]:
        found = ls.spectrum(run.loss_fn, run.params_at(update // 20))
        assert [found.loss, found.eigenvalues[0]] == pytest.approx([loss, lowest], rel=0.01)
        assert found.kind == "saddle"
    assert_allclose(board("three-plateaus").main[0].series[0].y[19], [3, 0, 0], atol=0.01)


def check_digits(note):
    assert {run.batch_size for run in runs_of("digits")} == {note.figure("batches of {}")}
    for run, panel in zip(runs_of("digits"), board("digits").main[:2], strict=True):
        counts = panel.cells.values[-1, ::-1] % CELL_RANGE
        assert counts.sum(axis=1).tolist() == np.bincount(run.data.test.y).tolist()
        assert counts.trace() / 517 == pytest.approx(run.test_accuracy)


def check_convolved(note):
    [run] = runs_of("convolved")
    shape = [note.figure(phrase) for phrase in ("{}×", "×{} filters", "{} 3×3 filters")]
    assert run.params[0].weights.squeeze().shape == tuple(shape)
    assert run.updates[-1] == note.figure("within {} epochs") * 1280 / run.batch_size
    assert run.test_accuracy > 0.94
    assert "BatchNorm uses μ and σ" in shown("convolved", "slices", plane="random").board.headline
    assert "square images" in board("iris", model="cnn").headline
    assert "positions" in board("convolved", model="mlp", norm="instance").headline


def check_layerwise(note):
    size = note.figure("reach Adam's accuracy in batches of {}")
    assert {run.batch_size for run in runs_of("layerwise")} == {size}
    assert np.ptp([run.test_accuracy for run in runs_of("layerwise")]) < 0.02


def check_iris(note):
    for panel in board("iris").main[:2]:
        counts = panel.cells.values[-1, ::-1] % CELL_RANGE
        assert len(counts) == 1 + note.figure("between the other {}")
        assert not counts[0, 1:].any()
        assert not counts[1:, 0].any()


def check_wine(note):
    for run in runs_of("wine"):
        assert run.data.features.shape[1] == note.figure("{} measurements separate")
        assert run.train_accuracy == 1
        assert (np.diff(run.history.loss[20:]) < 0).all()


def check_breast_cancer(note):
    note.says("training loss keeps falling after its test loss")
    history = runs_of("breast-cancer")[1].history
    best = history.test_loss.argmin()
    assert history.test_loss[-1] > 1.5 * history.test_loss[best]
    assert history.loss[-1] < history.loss[best] / 10


def check_your_table(note):
    note.says("One hidden layer")
    assert scene_of("your-table").depth == 1
    assert "needs a file" in board("your-table").headline


def check_true_minimum(note):
    note.says("every eigenvalue is positive")
    assert "at a minimum" in board("true-minimum").headline
    assert facts("true-minimum")["minimum ratio"] == "1.00"
    assert int(facts("true-minimum", at=100)["negative"]) > 0


def check_mostly_flat(note):
    note.says("Most directions of these ReLU nets are flat, and few curve down")
    found = board("mostly-flat")
    positive, zero, negative = (bars.y - bars.base for bars in found.main[1].series)
    assert len(zero) == 6
    assert (zero > 0.5).all()
    assert (negative < 0.2).all()
    assert (positive < 0.4).all()
    note.says("rounding error makes many flat ones count as positive")
    naive = [float(end) for end in facts("mostly-flat")["with no tolerance"].split(" to ")]
    # It counts the signs of rounding errors, which differ from one processor to the next.
    assert positive.max() < 0.4 < min(naive) <= max(naive) < 0.7


def check_edge_of_stability(note):
    limits = note.figure("rises to the limit {}/η"), note.figure("its own limit, {}/η")
    for seed in range(5):
        found = board("edge-of-stability", seed=seed)
        highest, _, limit = found.main[0].series
        assert_allclose(limit.y, limits[0] / 0.25)
        _, gd, adam = found.main[1].series
        assert_allclose(gd.y, highest.y / limit.y)
        for share in gd.y, adam.y[1:]:
            assert share[0] < 0.7
            assert np.median(share[-15:]) == pytest.approx(1, abs=0.1)
    assert f"{limits[1]:g}/η = 3800" in board("edge-of-stability", focus=1).headline.replace(
        ",", ""
    )
    assert (np.diff(runs_of("edge-of-stability")[0].batch_loss) > 0).any()


def check_zero_weights(note):
    [run] = runs_of("zero-weights")
    note.says("all-zero weights are a true saddle")
    assert not run.checkpoints.any()
    # The only second derivatives join each hidden unit's weights to its output: −mean(x (y − ½)).
    x, y = run.data.train
    size = np.linalg.norm(np.mean(x * (y[:, None] - 0.5), axis=0))
    found = ls.spectrum(run.loss_fn, run.params)
    assert (found.kind, found.gradient_norm) == ("saddle", 0)
    assert_allclose(found.eigenvalues, np.repeat([-size, 0, size], 8), atol=1e-12)


def check_digits_by_layer(note):
    data = ls.dataset("digits")
    assert (np.ptp(data.features, axis=0) == 0).sum() == note.figure("{} pixels never vary")
    # Each such pixel copies the 8 biases; the logits' common shift has 8 weights and a bias.
    assert int(facts("digits-by-layer")["zero"]) >= 3 * 8 + 9


def check_price_of_a_hessian(note):
    whole, _, ends, _ = board("price-of-a-hessian").main[1].series
    assert_allclose(whole.y, 8e-6 * whole.x**2)
    assert note.figure("The {} ends need only products") == 2
    assert ends.y[-1] < whole.y[-1] / 10


def waits(name, **edits):
    return [int(value.split()[0]) for value in facts(name, **edits).values()]


def check_kick_linear(note):
    note.says("leaves the first in a few updates; a random one takes longer")
    for draw in range(3):
        eigenvector, random, none = waits("kick-linear", draw=draw)
        assert eigenvector <= 5 < 2 * eigenvector < random < 50 < 150 < none
    note.says("also shortens the later waits")
    curves = [one for one in board("kick-linear").main[0].series if len(one.x) > 2]
    none, random, eigenvector = (one.x[(one.y < 0.01).argmax()] for one in curves)
    assert 0 < random < min(eigenvector, none) / 2
    for update in (20, 380, 900):
        assert "at a saddle" in board("kick-linear", kick_at=update).headline


def check_kick_tanh(note):
    [run] = runs_of("kick-tanh")
    assert run.history.loss[2] == pytest.approx(np.log(2))
    chances = 1 / (1 + np.exp(-run.outputs(run.data.train.x)[0]))
    assert_allclose(chances, note.figure("predicts one {} for every point"), atol=1e-6)
    assert "at a saddle" in board("kick-tanh").headline
    assert waits("kick-tanh") == sorted(waits("kick-tanh"))


def check_principal_plane(note):
    note.says("misses part of each path")
    loss, distance = board("principal-plane").side
    assert all(path.y.max() > 0.3 for path in distance.series)
    assert np.abs(loss.series[5].y / loss.series[4].y).max() > 2


def check_random_plane(note):
    note.says("nearly all of their length is out of the plane")
    result, [*_, adam] = shown("random-plane"), runs_of("random-plane")
    away = np.linalg.norm(adam.checkpoints[0] - adam.checkpoints[-1])
    assert result.board.side[1].series[2].y[0] > 0.95 * away
    grid = result.grid.losses
    assert grid[30, 30] < min(grid[[0, -1]].min(), grid[:, [0, -1]].min())


def check_real_saddle(note):
    assert note.figure("the {} extreme eigenvectors show the saddle") == 2
    result = shown("real-saddle")
    grid, path = result.grid.losses, result.runs[0].path
    assert grid[28, 30] < grid[30, 30] < grid[30, 28]
    assert abs(path[-1, 1]) == pytest.approx(6**0.5, rel=0.01)


def check_barrier(note):
    curve, ends = board("barrier").side[1].series
    assert len(ends.y) == note.figure("{} seeds reach equally good nets")
    assert ends.y[0] == pytest.approx(runs_of("barrier")[0].loss)
    assert ends.y[1] == pytest.approx(runs_of("barrier", seed=1)[0].loss)
    assert ends.y.max() < 0.01 < 0.3 < curve.y[10:50].max()


@pytest.mark.parametrize("name", NETWORK_PRESETS)
@pytest.mark.slow
def test_an_examples_note_is_true(name):
    note = Note(NETWORK_PRESETS[name].note)
    globals()[f"check_{name.replace('-', '_')}"](note)
    assert not note.unread, "the note has figures that no check reads"
    assert read_link(dict(parse_qsl(write_link(NETWORK_PRESETS[name].scene))), NETWORK_PRESETS) == (
        NETWORK_PRESETS[name].scene,
        [],
    )


def test_a_figure_that_no_check_reads_is_noticed():
    note = Note("Four nets reach a ratio of 0.5 to 0.6.")
    assert (note.figure("{} nets"), note.figure("ratio of {}")) == (4, 0.5)
    assert list(note.unread.values()) == ["0.6"]
    with pytest.raises(AssertionError, match="does not say"):
        note.figure("within {} updates")


def test_rounding_error_at_zero_weights_is_drawn_flat():
    # Adam would divide the rounding error by ε, and really move.
    runs = [{"rule": "gd"}]
    found = board("moons", page="curvature", tab="track", init="zero", epochs=60, runs=runs)
    for panel in (found.main[-1], found.side[1]):
        assert not panel.y.log
        assert np.abs(panel.series[0].y).max() < 1e-6 * (panel.y.high - panel.y.low)
