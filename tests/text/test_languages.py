"""Every message has a translation, and Python and the player put it into the same words."""

import io
import json
import os
import pickle
import re
import warnings
from html import unescape

import pytest
from matplotlib import font_manager
from PIL import Image

import landscape as ls
from landscape.export.formats import export
from landscape.export.pictures import lettering
from landscape.player.assets import catalogues_module
from landscape.scenes.network import TableFile
from landscape.scenes.presets import SURFACE_PRESETS
from landscape.text import catalogues
from landscape.text.catalogues import LANGUAGES, translate
from landscape.text.messages import PLACEHOLDER, joined, listed, plural, sentence, tr, tr_as
from landscape.views.page_scene import preset
from landscape.views.registry import PAGES
from tests.support.catalogues import in_the_source, read
from tests.support.english import english_in, english_words
from tests.support.examples import shown
from tests.support.node import in_node
from tests.support.visits import file, opened, request, send


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {name for name, _ in PLACEHOLDER.findall(text)}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_message_is_translated_with_its_placeholders(language):
    catalog = read(language)
    wanted, held = ({(m.context, m.id) for m in c if m.id} for c in (in_the_source(), catalog))
    assert len(wanted) > 1000
    assert held == wanted, "run python -m tests.support.catalogues"
    for entry in (entry for entry in catalog if entry.id):
        assert all(forms(entry.string)), f"{entry.id!r} has no translation"
        assert not entry.fuzzy, entry.id
        for text in forms(entry.id) + forms(entry.string):
            assert placeholders(text) == placeholders(forms(entry.id)[0]), text


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        (r"\bsaddles?\b", "鞍"),
        (r"\bmomentum\b", "动量"),
        (r"\beigenvalues?\b", "特征值"),
        (r"\bminim(um|a)\b", "极小值"),
        (r"\bhessian\b", "海森矩阵"),
        (r"\bdiverge[sd]\b", "发散"),
        (r"\bwarm-up\b", "预热"),
    ],
)
def test_one_thing_has_one_chinese_term(english, chinese):
    entries = [(PLACEHOLDER.sub("", forms(m.id)[-1]), forms(m.string)[0]) for m in read("zh")]
    using = [own for source, own in entries if re.search(english, source.lower())]
    assert using
    assert [own for own in using if chinese not in own] == []


def test_a_message_is_an_english_string_that_survives_a_worker():
    [run] = ls.race(ls.surface("bowl"), (-4, 1), 600, [ls.GD(lr=0.041)])
    assert str(run.outcome).startswith("Diverged at step")
    assert type(str(run.outcome)) is str
    assert json.loads(json.dumps(run.outcome.text)) == run.outcome.text
    assert re.fullmatch(
        r"在第 \d+ 步发散：在起点，学习率 0.041 高于稳定上限 2/λ = 0.04。",
        translate(pickle.loads(pickle.dumps(run.outcome.text)), "zh"),
    )


def test_one_step_is_not_steps():
    scene = SURFACE_PRESETS["basins"].scene.edited("steps", 1)
    assert "starts, 1 step each" in PAGES["maps"].final_payload(scene).map.caption
    assert ls.MLP((1,)).describe(2, 1) == "MLP, 1 tanh layer of 1 unit, 5 parameters"


def steps(count):
    return plural("{count} step", "{count} steps", count)


def both_ways(messages, language, all_catalogues):
    """In Python, once the player has agreed."""
    ours = [translate(message, language) for message in messages]
    theirs = in_node(
        "translations", messages=messages, language=language, catalogues=all_catalogues
    )
    assert theirs == ours
    return ours


def test_the_player_translates_as_python_does():
    own = json.loads(catalogues_module().partition("=")[2].rstrip(";"))
    momentum, awkward = tr("Momentum"), "{rest} $& <b>"
    messages = [
        joined(sentence(steps(1)), "", sentence(steps(1200))),
        tr("{lost} diverged, so it gives no solution to draw a line to", lost=momentum),
        tr("{lost} diverged, so it gives no solution to draw a line to", lost="GD"),
        listed([awkward, momentum, "GD"]),
        tr_as("schedule", "Step"),
        tr("A page that no catalogue knows"),
        "Momentum",
    ]
    assert both_ways(messages, "en", own) == messages
    assert both_ways(messages, "zh", own) == [
        "1 步。1,200 步。",
        "动量法发散了，没有可以连线的解",
        "GD 发散了，没有可以连线的解",
        "{rest} $& <b>、动量法和 GD",
        "阶梯衰减",
        "A page that no catalogue knows",
        "Momentum",
    ]


def test_a_language_with_three_plural_forms_needs_only_a_catalogue(tmp_path, monkeypatch):
    rule = "n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2"
    (tmp_path / "ru.po").write_text(
        f'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural={rule};\\n"\n\n'
        'msgid "{count} step"\nmsgid_plural "{count} steps"\n'
        'msgstr[0] "{count} шаг"\nmsgstr[1] "{count} шага"\nmsgstr[2] "{count} шагов"\n',
        "utf-8",
    )
    monkeypatch.setattr(catalogues, "FOLDER", tmp_path)
    said = both_ways(
        [*map(steps, (1, 3, 11, 211, 221))], "ru", {"ru": catalogues.catalogue("ru")._asdict()}
    )
    assert said == ["1 шаг", "3 шага", "11 шагов", "211 шагов", "221 шаг"]


def test_glued_text_is_noticed():
    assert english_in([tr("Momentum"), tr("Loss") + "!", joined(tr("Loss"), "and so on")]) == [
        "Loss!",
        "损失and so on",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", SURFACE_PRESETS)
def test_a_surfaces_example_has_no_english_left(name):
    _, _, page, scene = SURFACE_PRESETS[name]
    assert english_in([PAGES[page].state(scene), PAGES[page].final_payload(scene)]) == []


@pytest.mark.parametrize(
    ("path", "value"),
    [
        request("formula", text=text)
        for text in ("x^2 +", "(x", "sinn(x)", "x/0", "y = wx + b", "x2 + y", "x @ y")
    ]
    + [("steps", 0), ("steps", 1.5), ("runs.0.lr", -1), ("start", [99, 99]), ("runs", [])],
)
def test_a_refusal_is_translated(path, value):
    visit = opened("race", "surface=formula")
    asked = request("formula", text=value) if path == "typed" else (path, value)
    said = send(visit, asked) or visit.formula_mistake[1]
    words = english_words(translate(said, "zh"))
    assert re.search("[一-龥]", translate(said, "zh"))
    assert [word for word in words if word not in f"{path} {value} sinh"] == []


def test_a_tables_notes_are_translated_and_its_own_words_are_not():
    rows = [f"{i % 7},{i * i % 11},{'AB'[i % 2]}" for i in range(30)]
    raw = "\n".join(["说明", "Loss,身高,类", *rows, ",3,A"]).encode()
    payload = shown("your-table", upload=TableFile("表", raw), epochs=1)
    assert {word for text in english_in(payload) for word in english_words(text)} == {"Loss"}


def test_a_new_slide_is_titled_in_the_visitors_language():
    visit = opened("race", "surface=bowl")
    send(visit, request("read", file=file(visit.shown.saved().encode()), language="zh"))
    assert json.loads(visit.for_player().added)["slides"][0]["title"] == "碗形曲面"


@pytest.fixture
def chinese_font():
    if not os.environ.get("CI"):
        try:
            lettering.families("中")
        except ls.InputError:
            pytest.skip("needs a Chinese font, such as Noto Sans CJK")


@pytest.mark.usefixtures("chinese_font")
@pytest.mark.parametrize("name", ["zigzag", "origin", "circles", "one-batch"])
def test_a_picture_in_chinese_has_every_glyph_and_no_english(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        assert Image.open(io.BytesIO(export(preset(name), "png", language="zh"))).width == 1920
        svg = export(preset(name), "svg", language="zh").decode()
    texts = re.findall(r">([^<]+)</text>", svg)
    assert len([text for text in texts if re.search("[一-龥]", text)]) > 3
    assert [text for text in texts if english_words(unescape(text))] == []


def test_without_a_chinese_font_the_export_says_so(monkeypatch):
    monkeypatch.setattr(font_manager.fontManager, "get_font_names", lambda: ["DejaVu Sans"])
    with pytest.raises(ls.InputError, match=r"no Chinese font.*fonts-noto-cjk"):
        export(preset("zigzag"), "png", language="zh")
    assert export(preset("zigzag"), "svg").startswith(b"<?xml")


def test_chinese_is_wrapped_by_its_width_and_no_line_starts_with_a_comma():
    assert lettering.wrapped("学习率很小，GD is slow", 10) == "学习率很\n小，GD is\nslow"
