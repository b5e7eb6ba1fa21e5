"""For each experiment, what its picture must show for each phrase of its headline and its facts.

A check takes the headline, the finding and the settings. A phrase that it does not know fails.
"""

import re

import numpy as np
from numpy.testing import assert_allclose

from tests.support.reading import (
    Headline,
    curves,
    facts,
    is_range,
    is_rounded,
    panel,
    spans,
    value,
)


def check(name, found, settings):
    headline = Headline(found.headline)
    globals()[name.replace("-", "_")](headline, found, **settings)
    headline.finish()
    shown = [*found.main, *found.side]
    if any(mark.kind == "band" for one in shown for mark in one.series):
        assert "Lines are medians" in found.caption
    for one in shown:
        assert max(abs(one.y.low), abs(one.y.high)) > 1e-14, f"{one.title} magnifies rounding error"


def accuracies(found):
    """The curves over training, whose ends the facts repeat."""
    drawn = curves(found, "Test accuracy")
    for name, text in facts(found).items():
        drawn[name].ends_in(text)
    return drawn


def ranking(said, first, second, ahead, behind, level="Neither is clearly ahead."):
    """Exactly one verdict on two curves. `ahead` lists the phrases that put the first in front."""
    stuck = not (first.high[-1] > 0.2 or second.high[-1] > 0.2)
    whole, near = first.whole and second.whole, abs(first.over(second)) < 0.03
    undecided = not (stuck or first.must_lead(second) or second.must_lead(first))
    verdicts = [
        said.claims("Neither ends above 20%.", stuck, stuck),
        any([said.claims(phrase, first.may_lead(second) and not stuck) for phrase in ahead]),  # noqa: C419
        said.claims(behind, second.may_lead(first) and not stuck),
        said.claims(level, undecided and whole and near),
        said.claims("Neither is ahead on every seed.", undecided and whole),
        said.claims("The seeds that diverged leave it open.", undecided and not whole),
    ]
    assert sum(verdicts) == 1


def batch(said, found, batch, **_):
    cloud, taken, full = panel(found, "Gradients").series
    if batch == 150:
        said.says("With all rows in the batch, an epoch is one update. Every update sees the same")
        said.says("surface and the full gradient, so there is no noise.")
        assert_allclose([taken.x, taken.y], [full.x, full.y], atol=1e-12)
        return
    assert value(said.says("An epoch is {n} updates")) == np.ceil(150 / batch)
    said.claims(f", the last with only {150 % batch} rows", 150 % batch, 150 % batch)
    off, long = said.says(
        "A batch's gradient is right on average, but at the end it is typically off by {n}, while "
        "the full gradient is {n} long."
    )
    tip = np.array([full.x[-1, 1], full.y[-1, 1]])
    misses = np.column_stack([cloud.x[-1], cloud.y[-1]]) - tip
    is_rounded(long, np.linalg.norm(tip))
    # The cloud is a sample of 60 batches.
    assert_allclose(value(off), np.sqrt((misses**2).sum(axis=1).mean()), rtol=0.35)
    assert np.linalg.norm(misses.mean(axis=0)) < value(off) / 2


def off_a_saddle(said, found, batch, **_):
    drawn = list(curves(found, "Distance from the start").values())
    whole, noisy, [rows] = drawn[0], drawn[-1], panel(found, "∂L/∂w₂").series
    assert whole.high.max() < 1e-3
    if not rows.y.any():
        said.says("Here every single row's gradient is zero, so every batch's is too. There is no")
        said.says("noise, and none of the {n} runs leave the saddle.")
        assert not noisy.high.any()
        return
    said.says("The rows' gradients cancel only in their sum, so with all rows GD stays put.")
    assert abs(rows.y.mean()) < 1e-12
    if told := said.may_say("Batch noise moves {n} of {n} runs off the saddle, after {range} up"):
        said.says("dates")
        first = noisy.x[(noisy.high >= 0.5).argmax()]
        assert value(re.split("–", told[2])[0]) == first > 0
        assert told[0] == told[1] or noisy.low.max() < 0.5
    else:
        near = 1e-3 < noisy.low.max() <= noisy.high.max() < 0.5
        said.claims("Batch noise moves each run, but none as far as 0.5 in this time.", near, near)
        assert near or batch == 150


def shuffling(said, found, epochs, **_):
    ordered, mixed = accuracies(found).values()
    assert value(said.says("In {n} epoch" + "s" * (epochs > 1))) == ordered.x[-1] / 40
    ordered.goes(said.says("sorted data {ends}"))
    mixed.goes(said.says("shuffled data {ends}"))
    if late := said.may_say("The sorted net answers 7, 8 or 9 for {range} of the test digits:"):
        least = value(re.match(r"[\d.]+", late)[0] + "%")
        # Under a third of the digits are of those classes, so the other such answers are wrong.
        assert least >= 0.5
        assert ordered.high[-1] <= 1 - (least - 0.34)
    ahead = ["the last classes seen win." if late else "The shuffled order is ahead."]
    level = "The sorted batches are still biased, but that leaves no clear gap at the end."
    ranking(said, mixed, ordered, ahead, "Here the sorted order is ahead.", level)


def cost(said, found, **_):
    [update], [epoch] = (curves(found, f"Milliseconds for one {n}").values() for n in "ue")
    said.says("On this {words}, the median time of an update")
    doubled = update.x[update.line >= 2 * update.line[0]]
    if not said.claims("never doubles", not len(doubled)):
        assert value(said.says("has doubled by B = {n}")) == doubled[0]
    times = said.says("all rows take {n} times as long as one.")
    is_rounded(times, update.line[-1] / update.line[0])
    quickest = {
        value(n) for n in re.split(", | or ", said.says("An epoch is quickest at B = {words}."))
    }
    assert epoch.x[epoch.line.argmin()] in quickest
    top = epoch.high[epoch.line.argmin()]
    assert quickest == {size for size, low in zip(epoch.x, epoch.low, strict=True) if low <= top}
    for label, text in facts(found).items():
        epoch.at(value(label.split()[-1])).ends_in(text)


def sharp_and_flat(said, found, batch, shift, **_):
    [left] = curves(found, "Runs that left").values()
    share = said.says(f"With the simulated noise of B = {batch}, {{words}} of the runs leave the")
    said.says("sharp minimum for the flat one's side.")
    left.at(batch).ends_in("0%" if share == "none" else share)
    *_, train, test = panel(found, "Loss").series
    if said.claims("With no shift between train and test, sharpness costs nothing.", not shift):
        assert_allclose(train.y, test.y)
        return
    _, *rises = said.says(
        "A shift of {n} between train and test adds {n} to the loss at the sharp one, and {n} at "
        "the flat one."
    )
    for text, true in zip(rises, test.y - train.y, strict=True):
        is_rounded(text, true)


def generalization(said, found, equal, **_):
    [accuracy], [sharpness] = (curves(found, title).values() for title in ("Test acc", "λ max"))
    small, large = accuracy.at(4), accuracy.at(256)
    small.ends_in(said.says(f"At equal {equal}, B = 4 {{gets}}"))
    large.ends_in(said.says("B = 256 {gets}"))
    if not (small.whole and large.whole):
        return
    for size, text in zip((4, 256), said.says("with λ max {range} against {range}"), strict=True):
        sharpness.at(size).ends_in(text)
    dots = [mark for mark in panel(found, "Training loss").series if mark.kind == "ball"]
    for mark, text in zip(dots, facts(found).values(), strict=True):
        spans(text, mark.y)
    apart = max(*dots[0].y / dots[2].y, *dots[2].y / dots[0].y)
    if factor := said.may_say("The loss moves in jumps, and matches only within a factor of {n}."):
        is_rounded(factor, apart)
    times = {"epochs": 64, "updates": 1}.get(equal)
    assert (dots[0].x == times * dots[2].x).all() if times else factor or apart <= 1.25
    ahead = "But the small batch has made 64 times the updates."
    ahead = ahead if equal == "epochs" else "Here the small batch does generalize better."
    level = "Neither is clearly more accurate, whatever the sharpness."
    ranking(said, small, large, [ahead], "Here the large batch is ahead.", level)


def rescaling(said, found, scale, activation):
    if said.claims("With α = 1 nothing changes. Move α either way.", scale == 1):
        return
    [accuracy], [sharpness] = (curves(found, title).values() for title in ("Test acc", "λ max"))
    before, after = sharpness.at(1), sharpness.at(scale)
    told = said.says("With α = {n}, λ max goes from {range} to {range}, and test accuracy")
    is_rounded(told[0], scale)
    before.ends_in(told[1])
    after.ends_in(told[2])
    still = said.may_say("stays at {range}")
    for at, text in zip((1, scale), [still] * 2 if still else said.says("from {range} to {range}")):  # noqa: B905
        accuracy.at(at).ends_in(text)
    said.claims(
        "tanh does not pass the factor through, so this is another function.", activation == "tanh"
    )
    if said.claims("The net computes the same function", activation == "relu" and still):
        moved = before.clear_of(after) or after.clear_of(before)
        said.claims("so sharpness alone cannot tell how it generalizes.", moved, moved)
        said.claims("Move α further from 1 to change λ max.", not moved)


def rate_sweep(said, found, rate, **_):
    drawn = curves(found, "Test accuracy")
    rings = [mark for mark in found.main[0].series if mark.kind == "halo"]
    best = {name: drawn[name].at(ring.x[0]) for name, ring in zip(drawn, rings, strict=True)}
    for (name, curve), ring in zip(drawn.items(), rings, strict=True):
        assert best[name].whole
        assert (
            ring.y[0] == best[name].line[-1] == curve.line[~np.isin(curve.x, curve.crossed)].max()
        )
    tops = [edge[-1] for curve in best.values() for edge in (curve.low, curve.high)]
    spans(said.says("Each at its own best rate, all five get {range}."), tops)
    chosen = best if rate == "best" else {name: curve.at(rate) for name, curve in drawn.items()}
    for (name, curve), fact in zip(chosen.items(), found.facts, strict=True):
        assert fact.label == f"{name} at {curve.x[-1]:g}"
        curve.ends_in(fact.value)
    if rate == "best":
        spans(said.says("Those rates run from {range}."), [ring.x for ring in rings])
        return
    told = said.says(f"At η = {rate:g}, {{words}} {{gets}} and {{words}} {{gets}}")
    first, last = chosen[told[0]], chosen[told[2]]
    first.ends_in(told[1])
    last.ends_in(told[3])
    assert told[0] != told[2]
    assert all(first.over(other) >= 0 >= last.over(other) for other in chosen.values())


def scaling(said, found, **_):
    fixed, scaled, lars, lamb = curves(found, "Test accuracy").values()
    scaled.at(20).ends_in(said.says("With η ∝ B, GD {gets} at B = 20"))
    held = value(said.may_say("its median stays within two points up to B = {n}.") or "20")
    if held == 20:
        scaled.at(80).ends_in(said.says("already {gets} at B = 80."))
    holds = [abs(scaled.at(b).over(scaled.at(20))) <= 0.02 and scaled.at(b).whole for b in scaled.x]
    assert held == 20 or all(np.array(holds)[scaled.x <= held])
    assert held == 1280 or not all(np.array(holds)[scaled.x <= 4 * held])
    for name, curve in {
        "At 1,280, it": scaled,
        "fixed η": fixed,
        "LARS": lars,
        "LAMB": lamb,
    }.items():
        curve.ends_in(said.says(f"{'a ' * (curve is fixed)}{name} {{gets}}"))


def warm_up(said, found, rate, warmup):
    alone, radam, warmed = accuracies(found).values()
    told = said.says("At η = {n}, Adam {ends}")
    is_rounded(told[0], rate)
    alone.goes(told[1])
    radam.goes(said.says("RAdam {ends}"))
    same = np.array_equal(alone.line, warmed.line, equal_nan=True)
    if not said.claims("a warm-up of 0 changes nothing", same, not warmup):
        warmed.goes(said.says("with warm-up it {ends}"))
    helped = " and ".join(n for n, curve in (("warm-up", warmed), ("RAdam", radam)) if curve.trains)
    sunk = not (alone.whole and alone.low[-1] >= 0.5)
    said.claims("At this rate Adam trains without help.", alone.trains, alone.trains)
    said.claims("At this rate none of them trains on every seed.", not (helped or alone.trains))
    said.claims(f"Smaller first steps rescue the run, with {helped}.", sunk, sunk and helped)
    said.claims(
        f"Adam does not fail, but it trains on every seed only with {helped}.",
        not (sunk or alone.trains),
    )


def layers(said, found, init, **_):
    [forward], [backward] = (curves(found, f"{n} std").values() for n in ("Activation", "Gradient"))
    if init == "zero":
        said.says("With all weights zero, every unit computes the same thing, and the first")
        said.says("gradient reaches no hidden layer.")
        assert not np.any([forward.high, backward.high])
        return
    for subject, line, fade in (
        ("Activations", forward.line, "collapse"),
        ("Going back, gradients", backward.line[::-1], "vanish"),
    ):
        spread, growth = line.max() / line.min(), line[-1] / line[0]
        steady = f"{subject} keep their scale, with median stds within a factor of ten"
        if said.claims(steady, spread <= 10) or said.claims(
            f"{subject} hardly vary in any layer", forward.high.max() < 0.02
        ):
            continue
        verb, factor = said.says(f"{subject} {{words}} by a factor of {{n}} in median std")
        is_rounded(factor, {fade: 1 / growth, "explode": growth, "vary": spread}[verb])
        assert value(factor) >= 10
    forward.ends_in(said.says("The last layer's std is {range}"))
    assert said.may_say("with {range} saturated") in (None, facts(found)["last layer: saturated"])


def initial_weights(said, found, depth, **_):
    drawn = accuracies(found)
    said.says(f"With {depth} {{words}} layer" + "s" * (depth > 1))
    stuck = {name for name, curve in drawn.items() if curve.whole and curve.high.max() <= 0.2}
    if said.claims("no start ever gets beyond 20% at this rate.", len(stuck) == 5, len(stuck) == 5):
        return
    named = said.may_say("From {words}, no seed ever gets beyond 20%.")
    assert set(re.split(", | and ", named) if named else ()) == stuck
    order = sorted(drawn.keys() - stuck, key=lambda name: found.headline.index(f"{name} "))
    for name in order:
        drawn[name].goes(said.says(f"{name} {{ends}}"))
    assert (np.diff(np.nan_to_num([drawn[name].line[-1] for name in order])) <= 0).all()


def depth(said, found, **_):
    shallow, deep = accuracies(found).values()
    shallow.goes(said.says("With 3 layers the net {ends}"))
    deep.goes(said.says("with 20 it {ends}"))
    if said.claims(
        "At this rate even the shallow net fails to train.", shallow.fails and deep.fails
    ):
        return
    low, high = curves(found, "Training loss").values()
    said.claims(
        "Its training loss is higher too, so this is no overfitting.",
        high.clear_of(low) and shallow.may_lead(deep),
    )
    behind = "The deep net fails to train." if deep.fails else "The deep net ends behind."
    ranking(said, shallow, deep, [behind], "The deep net ends ahead.")


def inputs(said, found, treatment, **_):
    [rows], gd = panel(found, "Features").series, curves(found, "Loss above the lowest")[0]
    if said.claims("x₁ is constant.", not np.ptp(rows.x), not rows.x.any()):
        said.claims("It is left at 0, and not divided by its std of 0.", treatment == "standard")
        said.claims("w₁ has no effect, so the minimum is a whole line.", not rows.x.any(), True)
        return
    text = said.says("The condition number is {range}, and GD is")
    low, high = (value(re.split("–| to ", text)[i]) for i in (0, -1))
    assert text == facts(found)["condition number"]
    assert 0.95 * low <= np.linalg.cond(found.surface_paths.surface.hessian((0, 0))) <= 1.05 * high
    first, last = (gd.x[edge < 0.001] for edge in (gd.low, gd.high))
    if not said.claims(
        "still not within 0.001 of the lowest loss after 100 updates.", not len(first)
    ):
        steps = said.says("within 0.001 of the lowest loss after {range} update")
        said.may_say("|s")
        assert bool(said.may_say(", on {n} of {n} seeds")) == (not len(last))
        is_range(steps, first[0], last[0] if len(last) else value(steps.split("–")[-1]))
    said.claims("The surface is nearly round.", high <= 2, high < 2)
    said.claims("The steepest direction caps the rate for the flattest.", low >= 2)
    if told := said.may_say("Z-scores leave the correlation of {range}."):
        ends, true = [value(n) for n in re.split("–| to ", told)], np.corrcoef(rows.x, rows.y)[0, 1]
        assert ends[0] - 0.01 <= true <= ends[-1] + 0.01
        assert abs(true) > 0.3


def images(said, found, over, noise, **_):
    said.says(f"With statistics per {over}")
    side = (len(pixels := panel(found, "After").cells.values) - 1) // 2
    tiles = np.array(
        [pixels[i : i + side, j : j + side] for i in (side + 1, 0) for j in (0, side + 1)]
    )
    red, blue, disc, moved = np.stack(np.unravel_index(tiles[:, ::-1], (32,) * 3), axis=-1) / 31
    alike = np.abs((red - blue).mean(axis=(0, 1))).max() < 0.03
    differs = np.abs(np.roll(disc, (3, 4), (0, 1)) - moved).max() > 0.04
    said.claims("plain red and plain blue come out alike, so the colour is lost", alike, alike)
    said.claims("a shifted disc is no longer the same picture, shifted", differs, differs)
    said.claims("the colours stay apart, a shift stays a shift", not (alike or differs))
    for verb in ("grows to as much as", "comes out as at most"):
        if told := said.may_say(f"noise of {{n}} {verb} {{range}}"):
            is_rounded(told[0], noise)
            assert told[1] == facts(found)["noise, at most"]


def one_batch(said, found, batch, scaling, gamma, beta):
    [dots] = [mark for mark in panel(found, "One batch").series if mark.kind == "dots"]
    z, centred, *_, out, _ = dots.y.reshape(6, batch)
    if batch == 1:
        said.says("A batch of one is its own mean. z − μ is 0, and ε keeps the division finite, so")
        is_rounded(said.says("the result is β = {n}"), out[0])
        assert not centred.any()
        said.claims("whatever the digit.", not np.ptp(found.values["in other batches"]))
        said.claims("which was set to this digit's z.", out == z, scaling == "undo")
        return
    told = said.says(
        "The batch comes with mean {n} and std {n}, and reaches the ReLU with mean {n} and std {n}."
    )
    for text, true in zip(told, (z.mean(), z.std(), out.mean(), out.std()), strict=True):
        is_rounded(text, true)
        assert "×10" not in text
    same = np.allclose(out, z, atol=0.01)
    said.claims("Only these γ and β undo BatchNorm, and only for this batch.", same, same)
    said.claims(
        "So its start at γ = 1 and β = 0 is not the identity.", (gamma, beta) == (1, 0) and not same
    )


def tolerance(said, found, rate, gain):
    plain, normed = accuracies(found).values()
    is_rounded(said.says("With η = {n}"), rate)
    is_rounded(said.may_say("{n} times He's weights") or "1", gain)
    plain.goes(said.says("the plain net {ends}"))
    normed.goes(said.says("BatchNorm {ends}"))
    ahead = "Only BatchNorm trains." if normed.trains and plain.fails else "BatchNorm is ahead."
    ranking(said, normed, plain, [ahead], "BatchNorm is behind.", "BatchNorm brings no clear gain.")


def smoothness(said, found, **_):
    (_, plain), (name, normed) = curves(found, "‖Δg‖").items()
    lost = [n for n, c in (("the plain net", plain), (name, normed)) if np.isnan(c.line).all()]
    gone = (
        f"At this rate, all runs of {' and '.join(lost)} diverge, so the paths cannot be compared."
    )
    if said.claims(gone, lost, lost):
        return
    told = said.says(
        "Per distance moved, the gradient changes by a median of {range} along the plain net's "
        f"path, and {{range}} with {name}, whose line is"
    )
    assert list(told) == list(facts(found).values())
    assert all("median" in label for label in facts(found))
    for text, curve in zip(told, (plain, normed), strict=True):
        assert ("diverged" in text) == bool(curve.lost)
        for end in text.split(" (")[0].split("–"):
            assert 0.95 * np.median(curve.low) <= value(end) <= 1.05 * np.median(curve.high)
    lower = int((normed.line < plain.line).sum())
    if lower == 10:
        said.says("lower at all 10 points: one gradient stays a good guide for longer.")
    else:
        said.says(f"lower at {lower or 'none'} of the 10 points.")


def covariate_shift(said, found, shift, **_):
    plain, usual, shaken, _ = drawn = list(accuracies(found).values())
    for name, curve in zip(
        ("The plain net", "BatchNorm", "shaken it", "frozen it"), drawn, strict=True
    ):
        curve.goes(said.says(f"{name} {{ends}}"))
    both = plain.trains and usual.trains
    survives = plain.fails and usual.trains and shaken.trains and shift >= 0.2
    said.claims("At this rate the plain net trains too, so there is little to explain.", both, both)
    said.claims(
        "Shifts this small hardly disturb inputs of std 1, so they settle nothing.", shift < 0.2
    )
    said.claims(
        "The gain survives the shifts, so steady inputs are not its cause.", survives, survives
    )
    said.claims("This case does not settle it.", not survives)


def running_averages(said, found, batch, leftover, **_):
    *tested, mixed = curves(found, "Test accuracy").values()
    tested[0].goes(said.says("In test mode the net {ends} by averaging σ"))
    tested[1].goes(said.says("{ends} by averaging the variance"))
    mixed.goes(said.says("In training mode it {ends}"))
    pairs = [pair for one in tested for pair in ((one, mixed), (mixed, one))]
    differ = any(one.must_lead(other, 0.03) for one, other in pairs)
    near = all(one.over(other) < 0.03 for one, other in pairs)
    said.claims("The modes differ.", any(one.may_lead(other, 0.03) for one, other in pairs))
    said.claims("The modes are close at the end.", near)
    said.claims("The seeds disagree on whether the modes differ.", not (near or differ))
    said.claims(
        "Each epoch's last batch is one row, which BatchNorm turns into β. The running averages "
        "skip it.",
        leftover,
    )
    alone = "A batch of one is its own mean, so BatchNorm gives β whatever the input."
    if said.claims(alone, batch == 1 and mixed.high.max() < 0.2, batch == 1):
        assert not panel(found, "Running σ").series
        assert set(facts(found).values()) == {"never updated"}
        return
    for curve, fact in zip(curves(found, "Running σ").values(), found.facts, strict=True):
        is_range(fact.value, curve.low[-1], curve.high[-1])


def axes(said, found, mode, **_):
    # Each image is a row of tiles, three cells high, with a line of cells between the rows.
    lit = [one.cells.values >= 1024 for one in found.main]
    seen = [len(set(np.nonzero(cells)[0] // 4)) for cells in lit]
    assert seen[1:] == [1, 1, 1]
    assert [value(one.aside.split()[0]) for one in found.main] == [cells.sum() for cells in lit]
    if mode == "training":
        said.says(f"In training, BatchNorm's output depends on {seen[0]} images: the whole batch.")
        said.claims("The other three look only within the image itself.", seen[0] == 4)
    else:
        said.says("At test time BatchNorm uses its running averages, so its output depends on one")
        said.claims(
            "value alone. The other three do just what they did in training.", lit[0].sum() == 1
        )


def norm_family(said, found, **_):
    normed, *others = drawn = list(curves(found, "Test accuracy").values())
    for size, phrase in (
        (2, "At B = 2, BatchNorm {gets} and the others {range}."),
        (32, "At B = 32 it {gets}, and they {range}."),
    ):
        own, rest = said.says(phrase)
        normed.at(size).ends_in(own)
        spans(rest, [(c.at(size).low[-1], c.at(size).high[-1]) for c in others])
    for curve, fact in zip(drawn, found.facts, strict=True):
        curve.at(2).ends_in(fact.value)
    pairs = [(other.at(2), normed.at(2)) for other in others]
    said.says("At the small batch, BatchNorm is")
    far = all(one.must_lead(other, 0.03) for one, other in pairs)
    said.claims("well behind", all(one.may_lead(other, 0.03) for one, other in pairs), far)
    said.claims("a little behind", all(one.may_lead(other) for one, other in pairs))
    said.claims(
        "not clearly behind them all", not all(one.must_lead(other) for one, other in pairs)
    )


def shifts(said, found, shift, **_):
    pooled, flat, _ = drawn = list(curves(found, "Test accuracy").values())
    said.says(f"Shifted by {shift} pixel" + "s" * (shift > 1) if shift else "With no shift")
    names = "the CNN with a global maximum", "the CNN with a flat head", "the MLP"
    for name, curve in zip(names, drawn, strict=True):
        curve.at(shift).ends_in(said.says(f"{name} {{gets}}"))
    said.claims(
        "Both CNNs' maps move with the digit. Only the maximum over them stays the same.",
        np.ptp(pooled.line) < 0.01 and flat.at(0).may_lead(flat.at(shift)),
    )
