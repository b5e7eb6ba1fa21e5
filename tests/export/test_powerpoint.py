"""Videos and decks, opened again with other programs than those that wrote them."""

import io
import json
import subprocess
from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image
from pptx import Presentation

from landscape.export.formats import export
from landscape.lessons.files import Lecture, Question, Slide
from landscape.scenes.links import brief_link
from landscape.views.page_scene import preset
from tests.support.examples import edited
from tests.support.pictures import first_and_last_frames, pixels, poster_of
from tests.support.programs import program

RACE = edited("zigzag", steps=6)
NOTES = "Some <b>notes</b> & more. " * 60
LECTURE = Lecture(
    title="Week 3",
    slides=(
        Slide(
            title="A race",
            notes="Watch it bounce.",
            equation="θ ← θ − η g",
            speaker_notes="Pause here.",
            question=Question(
                kind="fate", text="And at 7?", written_for="surface=bowl&runs.0.lr=7"
            ),
            **RACE._asdict(),
        ),
        Slide(title="鞍点", notes=NOTES, **preset("origin")._asdict()),
        Slide(title="My table", **preset("your-table")._asdict()),
        Slide(title="Why", notes=r"So $\frac{2}{\lambda}$.", text_only=True, **RACE._asdict()),
    ),
)


@pytest.fixture(scope="module")
def deck():
    return export(LECTURE, "pptx", app="http://10.0.0.5:8501/", site="https://course.example/")


def test_a_video_is_1080p_h264_that_moves_and_keeps_its_colours(tmp_path):
    (file := tmp_path / "race.mp4").write_bytes(export(RACE, "mp4"))
    asked = [program("ffprobe"), "-v", "error", "-show_streams", "-of", "json", file]
    [stream] = json.loads(subprocess.run(asked, capture_output=True, check=True).stdout)["streams"]
    facts = [stream[key] for key in ("codec_name", "pix_fmt", "width", "height", "color_space")]
    assert facts == ["h264", "yuv420p", 1920, 1080, "bt709"]
    first, last = first_and_last_frames(file.read_bytes())
    assert np.abs(pixels(first) - pixels(last)).max() > 40
    still = np.asarray(Image.open(io.BytesIO(export(RACE, "png"))).convert("RGB"), int)
    vivid = np.ptp(still, axis=-1) > 170
    assert np.abs(np.median(np.asarray(last, int)[vivid] - still[vivid], axis=0)).max() < 8


def test_a_deck_has_real_titles_notes_videos_and_links(deck):
    file = Presentation(io.BytesIO(deck))
    asked, race, saddle, table, _ = file.slides
    assert file.slide_width * 9 == file.slide_height * 16
    assert [slide.shapes.title.text for slide in file.slides][1:4] == ["A race", "鞍点", "My table"]
    assert asked.shapes.title.text == "A race"
    assert not [r for r in asked.part.rels.values() if r.reltype.endswith("video")]
    assert "Pause here." in race.notes_slide.notes_text_frame.text
    assert race.placeholders[1].text == "Watch it bounce.\nθ ← θ − η g"
    assert ". How does it end?" in race.notes_slide.notes_text_frame.text
    assert saddle.placeholders[1].text.endswith("…")
    assert saddle.notes_slide.notes_text_frame.text == NOTES

    [mp4] = {r.target_part.blob for r in race.part.rels.values() if r.reltype.endswith("video")}
    _, last = first_and_last_frames(mp4)
    assert np.abs(pixels(last) - pixels(poster_of(race))).mean() < 1.5
    links = [{r.target_ref for r in one.part.rels.values() if r.is_external} for one in file.slides]
    [link] = links[0]
    assert link.startswith(f"https://course.example/?{brief_link(RACE.scene)}&slide=")
    assert link.endswith("&language=en")
    assert json.loads(dict(parse_qsl(link))["slide"])["question"]["kind"] == "fate"
    assert [len(slide.shapes) for slide in file.slides][:4] == [5, 5, 5, 3]
    assert (links[3], "needs a file" in table.shapes[-1].text) == (set(), True)


def test_a_deck_has_what_keynote_and_a_clicker_need_and_its_formulas_as_pictures(deck):
    file = Presentation(io.BytesIO(deck))
    parts = [part.tag.rpartition("}")[2] for part in file.element]
    assert parts[:4] == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz"]
    assert file.element.xpath("p:sldSz/@type") == []
    race, text = file.slides[1], file.slides[4]
    first = "//p:cTn[@nodeType='mainSeq']//p:cTn[@nodeType='clickEffect']//p:cmd"
    assert race.element.xpath(f"{first}/@cmd") == ["playFrom(0.0)"]
    assert race.element.xpath(f"{first}//@spid") == [str(race.shapes[-1].shape_id)]
    [picture] = (shape for shape in text.shapes if hasattr(shape, "image"))
    assert picture.image.size[0] / picture.width.inches > 200
    assert not any("frac" in shape.text for shape in text.shapes if shape.has_text_frame)


@pytest.mark.parametrize(("app", "shapes"), [("", 3), ("http://localhost:8501/", 4)])
def test_a_deck_has_no_link_without_an_address_and_no_code_for_a_loopback_one(app, shapes):
    [slide] = Presentation(io.BytesIO(export(preset("origin"), "pptx", app=app))).slides
    assert len(slide.shapes) == shapes


@pytest.mark.slow
def test_libreoffice_opens_a_deck_and_shows_its_words_and_posters(deck, tmp_path):
    (tmp_path / "deck.pptx").write_bytes(deck)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for command in (
        [program("soffice"), profile, "--headless", "--convert-to", "pdf", "deck.pptx"],
        [program("pdftotext"), "deck.pdf"],
        ["pdftoppm", "-r", "72", "-png", "deck.pdf", "page"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = (tmp_path / "deck.txt").read_text("utf-8")
    assert all(words in text for words in ("A race", "Watch it bounce.", "鞍点", "Open it live"))
    poster = poster_of(Presentation(io.BytesIO(deck)).slides[1])
    rendered = Image.open(tmp_path / "page-2.png").crop((0, 140, 960, 540))
    assert np.abs(pixels(rendered) - pixels(poster)).mean() < 3
