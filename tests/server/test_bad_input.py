"""Sound links, messages and files with random damage: each gives a result or a named refusal."""

import copy
import json
from typing import get_args
from urllib.parse import parse_qsl

from hypothesis import given, settings
from hypothesis import strategies as st

from landscape.lessons import files
from landscape.scenes.links import read_link, write_link
from landscape.server.requests import Request
from landscape.text.errors import InputError
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from landscape.views.wire import pack
from tests.support.harness import ROOT
from tests.support.visits import file, opened

FORMULA = PAGES["race"].presets.on("formula")[0]
NAMES = "saddle-escape", f"saddles/{FORMULA}", "train/circles", "init/layers"
PAGE_SCENES = st.sampled_from([preset(name) for name in NAMES])
LECTURE = json.loads((ROOT / "tests/fixtures/lecture-1.json").read_text(encoding="utf-8"))

EDGES = 0, -1, 2, 0.5, 5e-324, 1e-8, 1e4, 1e6, 1e308, 2**32 - 1, 10**400, "nan", "1e999", "\ud800"
WORDS = "formula", "table", "newton", "cosine", "x/0", "maps", "3d", "version", "slides", "rule"
LEAVES = (
    st.sampled_from(EDGES + WORDS) | st.none() | st.booleans() | st.floats() | st.text(max_size=9)
)
VALUES = LEAVES | st.recursive(
    LEAVES,
    lambda part: (
        st.lists(part, max_size=4)
        | st.dictionaries(st.sampled_from(WORDS) | st.text(max_size=3), part, max_size=2)
    ),
    max_leaves=4,
)


def places(data):
    parts = data.items() if isinstance(data, dict) else enumerate(data)
    for name, part in list(parts):
        yield data, name
        if isinstance(part, dict | list):
            yield from places(part)


@st.composite
def damaged(draw, sound, values=VALUES):
    data = copy.deepcopy(sound)
    for _ in range(draw(st.integers(1, 2))):
        if not data:
            break
        holder, name = draw(st.sampled_from(list(places(data))))
        match draw(st.sampled_from(["change", "change", "change", "drop", "add"])):
            case "drop":
                del holder[name]
            case "add" if isinstance(holder, dict):
                holder[f"{name}.{draw(LEAVES)}"] = draw(values)
            case _:
                holder[name] = draw(values)
    return data


@st.composite
def as_bytes(draw, data):
    raw = json.dumps(data).encode()
    if draw(st.integers(0, 4)):
        return raw
    cut = draw(st.integers(0, len(raw)))
    return raw[:cut] + draw(st.binary(max_size=3)) + raw[cut + draw(st.sampled_from([1, 9999])) :]


def is_plain(reason):
    """A reason must be fit to show, and to send."""
    return 10 < len(reason) < 1500 and "Traceback" not in reason and json.dumps(reason)


@settings(max_examples=300)
@given(PAGE_SCENES, st.data())
def test_any_link_opens_as_a_scene_whose_own_link_is_sound(page_scene, data):
    sound, presets = (
        dict(parse_qsl(write_link(page_scene.scene), True)),
        PAGES[page_scene.page].presets,
    )
    scene, problems = read_link(data.draw(damaged(sound, VALUES.map(str))), presets)
    assert all(map(is_plain, problems))
    assert read_link(dict(parse_qsl(write_link(scene), True)), presets) == (scene, [])


@settings(max_examples=400)
@given(PAGE_SCENES.map(lambda one: json.loads(one.saved())) | st.just(LECTURE), st.data())
def test_any_file_is_refused_or_opens_and_saves_as_itself(sound, data):
    raw = data.draw(as_bytes(data.draw(damaged(sound))))
    try:
        found = files.read(raw)
    except InputError as error:
        reason = str(error)
    else:
        assert files.read(found.saved().encode()) == found
        return
    assert is_plain(reason)


@settings(max_examples=500)
@given(PAGE_SCENES, st.sampled_from(get_args(Request)), st.data())
def test_any_message_leaves_a_reason_or_a_scene_that_can_be_shown(page_scene, kind, data):
    link, scene = write_link(page_scene.scene), page_scene.scene.model_dump(mode="json")
    visit = opened(page_scene.page, link)
    path = data.draw(st.sampled_from([*dict(parse_qsl(link)), "playhead", "camera", "runs", ""]))
    usual = {"kind": get_args(kind.model_fields["kind"].annotation)[0], "number": 1}
    usual |= {"page": page_scene.page, "link": link, "scene": scene, "keep": {"view": "3d"}}
    usual |= {"rules": [{"rule": "θ -= η g"}], "path": path, "value": data.draw(VALUES)}
    usual |= {"text": "x", "end": 0, "run": 0, "file": file(page_scene.saved().encode())}
    usual |= {
        "format": "png",
        "key": "k",
        "lecture": {"slides": [page_scene._asdict() | {"scene": scene}]},
    }
    sound = [{name: value for name, value in usual.items() if name in kind.model_fields}]
    visit.receive(data.draw(as_bytes(data.draw(st.just(sound) | damaged(sound)))))
    state = visit.for_player()
    assert pack(state)
    assert not state.notice or is_plain(state.notice)
    if kept := visit.shown:
        assert files.read(kept.saved().encode()) == kept


@settings(max_examples=150)
@given(PAGE_SCENES, st.data())
def test_any_scene_that_is_let_in_gets_a_result_or_a_reason(page_scene, data):
    given = data.draw(damaged(page_scene.scene.model_dump(mode="json")))
    try:
        scene = page_scene.scene.read(given)
    except InputError as error:
        reason = str(error)
    else:
        payload = PAGES[page_scene.page].final_payload(scene)
        assert pack(payload)
        reason = None if payload.board or payload.grid else payload.refusal
    assert reason is None or is_plain(reason)
