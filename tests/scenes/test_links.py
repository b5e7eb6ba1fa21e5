from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from landscape.lessons.gallery import examples
from landscape.optim.base import RULES
from landscape.optim.schedules import SCHEDULES
from landscape.scenes.links import brief_link, defaults_for, read_link, write_link
from landscape.scenes.presets import EXPERIMENT_PRESETS, NETWORK_PRESETS, OPENING, SURFACE_PRESETS
from landscape.views.page_scene import PageScene, preset
from landscape.views.registry import PAGES
from tests.support.node import in_node
from tests.support.samples import FIXTURES, VERSION_1

VERSION_1_LABORATORY = (
    "version=1&surface=formula&formula=a+x%C2%B2+%2B+b%7Cy%7C&window=3,9,-0.5,20"
    "&settings.a=2&settings.b=-1&start=8,15&steps=40&convention=lecture&rate_scale=1"
    "&runs.0.rule=nesterov&runs.0.on=1&runs.0.lr=0.02&runs.0.beta=0.5"
    "&runs.1.rule=adam&runs.1.on=1&runs.1.lr=0.1&runs.1.bias_correction=0"
    "&runs.2.rule=adamw&runs.2.weight_decay=0.3&runs.3.rule=radam"
    "&runs.4.rule=newton&runs.5.rule=saddle-free"
    "&schedule.kind=step&schedule.warmup=5&schedule.first=10&schedule.second=20"
    "&noise=0.5&seed=9&particles=50&spread=0.1&focus=1&probe=4,10&angle=-30&reach=2&taylor=0"
    "&layers=concave,field&map=sweep&equal_axes=0&height=log&view=2d"
)


def read(link):
    return read_link(dict(parse_qsl(link, keep_blank_values=True)))


def test_a_version_1_link_opens_whole():
    scene, problems = read(VERSION_1)
    assert problems == []
    assert set(parse_qsl(VERSION_1)[1:]) <= set(parse_qsl(write_link(scene)))
    assert scene.start == (-3.25, 1e-5)
    assert [run.optimizer.lr for run in scene.race().values()] == [0.015, 0.2, 0.025, 0.03]


@pytest.mark.parametrize("order", [1, -1])
def test_a_version_1_link_with_a_formula_opens_whole_in_any_order(order):
    fields = parse_qsl(VERSION_1_LABORATORY)
    scene, problems = read_link(dict(fields[::order]))
    assert problems == []
    assert set(fields[1:]) <= set(parse_qsl(write_link(scene)))
    assert scene.shown_surface().loss((3, -4)) == 14


@pytest.mark.parametrize("name", SURFACE_PRESETS)
def test_a_preset_survives_its_link(name):
    assert read(write_link(SURFACE_PRESETS[name].scene)) == (SURFACE_PRESETS[name].scene, [])


@given(st.floats(-2, 2), st.floats(-2, 2), st.floats(1e-8, 1e4))
def test_a_link_keeps_every_bit_of_a_number(x, y, lr):
    scene = SURFACE_PRESETS[OPENING].scene.edited("start", [x, y]).edited("runs.2.lr", lr)
    assert read(write_link(scene)) == (scene, [])


def test_a_short_link_starts_from_the_surfaces_preset():
    assert read("") == (SURFACE_PRESETS[OPENING].scene, [])
    assert read("surface=rosenbrock&steps=7") == (
        SURFACE_PRESETS["banana"].scene.edited("steps", 7),
        [],
    )


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        ("steps=321", "steps=many", "steps: should be a whole number"),
        ("steps=321", "steps=9999999", "steps: should be less than or equal to 5000"),
        ("steps=321", "stpes=321", "stpes: there is no such field"),
        ("start=-3.25,1e-05", "start=9,0", "start: x must be between -5 and 5"),
        ("start=-3.25,1e-05", "start=nan,0", "start: should be a finite number"),
        ("start=-3.25,1e-05", "start=1", "start: "),
        ("runs.1.beta=0.5", "runs.1.beta=1.5", "runs.1.beta: beta must be between 0 and"),
        ("runs.1.lr=0.03", "runs.1.lr=-1", "runs.1.lr: lr must be between"),
        ("runs.1.beta=0.5", "runs.1.gamma=0.5", "runs.1.gamma: Momentum has no setting"),
        ("runs.1.beta=0.5", "runs.77.beta=0.5", "runs.77.beta: there is no such field"),
        ("runs.1.rule=momentum", "runs.1.rule=sgdm", "runs.1.rule: there is no rule 'sgdm'"),
        ("condition=12.5", "condition=inf", "settings.condition: "),
        ("version=1", "version=3", "version: should be less than or equal to 2"),
        ("&view=3d", "", "cut short"),
    ],
)
def test_a_bad_field_is_named_and_the_rest_is_kept(good, bad, message):
    scene, [problem] = read(VERSION_1.replace(good, bad))
    assert message in problem
    assert (scene.surface, scene.convention, scene.runs[4].beta1) == ("bowl", "pytorch", 0.7)


def test_an_unknown_surface_gives_the_opening_scene():
    scene, [problem] = read(VERSION_1.replace("bowl", "bwol"))
    assert scene == SURFACE_PRESETS[OPENING].scene
    assert problem.startswith("surface: there is no surface 'bwol'")


@given(st.integers(len("version=1"), len(VERSION_1) - 1))
def test_a_link_cut_anywhere_says_so(length):
    assert read(VERSION_1[:length])[1]


FIELDS = st.sampled_from(
    [
        *dict(parse_qsl(VERSION_1_LABORATORY)),
        "window.0",
        "runs",
        "runs.0",
        "settings",
        "start.0",
        "",
    ]
)


@given(st.dictionaries(FIELDS | st.text(), st.text() | st.floats().map(str), max_size=5))
@pytest.mark.parametrize("link", [VERSION_1, VERSION_1_LABORATORY], ids=["plain", "formula"])
def test_any_damage_leaves_a_scene_that_its_own_link_reproduces(link, damage):
    scene, _ = read_link(dict(parse_qsl(link)) | damage)
    assert read(write_link(scene)) == (scene, [])


def test_the_player_spells_a_link_as_the_server_does():
    scenes = [preset.scene for preset in SURFACE_PRESETS.values()] + [read(VERSION_1_LABORATORY)[0]]
    scenes += [scenes[0].edited("start", [x, -x]) for x in (1e-5, 1.5e-7, 1e-4, 1.25e-100, 1 / 3)]
    scenes.append(scenes[-6].edited("formula", "x*y + |x|^2/(1+y²) − π"))
    scenes += [one.scene for one in (*NETWORK_PRESETS.values(), *EXPERIMENT_PRESETS.values())]
    written = in_node("written", scenes=[scene.model_dump() for scene in scenes])
    assert written == list(map(write_link, scenes))


def test_a_moved_window_may_leave_the_start_outside_and_changes_no_verdict():
    scene = SURFACE_PRESETS[OPENING].scene
    zoomed, problems = read(write_link(scene.edited("window", [-0.1, 0.1, -0.1, 0.1])))
    assert (problems, zoomed.start, zoomed.shown_surface().x) == ([], scene.start, (-0.1, 0.1))
    verdicts = [[run.outcome.text for run in one.race().values()] for one in (scene, zoomed)]
    assert verdicts[0] == verdicts[1]


def test_a_copied_link_leaves_out_defaults_and_opens_its_scene_whatever_the_first_example_has():
    shown = [one for _, one in examples()]
    # These differ from their surface's first example only by being at a default.
    shown += [preset("plain-saddle").edited({"height": "log"})]
    shown += [preset("braking").edited({"equal_axes": True, "schedule.kind": "exponential"})]
    cases = [{"scene": one.scene, "layout": PAGES[one.page].layout} for one in shown]
    for one, link in zip(shown, in_node("brief", cases=cases), strict=True):
        assert link == brief_link(one.scene)
        assert PageScene.linked(one.page, link) == (one, [])
    assert brief_link(preset("one-ball").scene) == (
        "version=2&surface=bowl&runs.0.rule=gd&runs.0.lr=0.2&settings.condition=1"
        "&settings.rotation=0&start=-4,0&steps=40&view=2d"
    )


def what_links_leave_out():
    race = preset("one-ball").scene
    scenes = {name: preset(name).scene for name in ("one-ball", "moons", "rates/warm-up")}
    scenes |= {rule: race.edited("runs", [{"rule": rule}]) for rule in RULES}
    scenes |= {kind: race.edited("schedule.kind", kind) for kind in SCHEDULES}
    fields = {name: defaults_for(scene).items() for name, scene in scenes.items()}
    return {
        f"{name} {path}={text}"
        for name, items in fields.items()
        for path, text in items
        if name == "one-ball"
        or (path, text) not in fields["one-ball"]
        or name in ("moons", "rates/warm-up")
    }


def test_the_defaults_of_version_2_never_change():
    """Stored links rely on each. Changing one needs a new version, and a migration."""
    pinned = (FIXTURES / "version-2-defaults.txt").read_text("utf-8").splitlines()
    assert set(pinned) <= what_links_leave_out()
