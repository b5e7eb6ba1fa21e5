"""What the server holds for a visitor, and how patches change it."""

import json
from base64 import b64encode

from landscape.scenes.presets import SURFACE_PRESETS
from landscape.server.visit import Visit


def send(visit, *edits):
    """Returns the notice that they leave."""
    first = visit.acknowledged + 1
    patches = [{"number": n, "path": p, "value": v} for n, (p, v) in enumerate(edits, first)]
    visit.receive(json.dumps(patches))
    notice, visit.current.notice = visit.current.notice, ""
    return notice


def enter(visit, page, query=""):
    return send(visit, ("open", {"page": page, "query": query}))


def opened(page="race", query=""):
    enter(visit := Visit(), page, query)
    return visit


def file(raw, name="file"):
    return {"name": name, "data": b64encode(raw).decode()}


def test_a_refused_patch_is_acknowledged_and_explained_and_spares_the_others():
    visit = opened()
    assert "runs.7.lr: there is no such field" in send(visit, ("runs.7.lr", 1), ("steps", 30))
    assert (visit.current.scene.steps, visit.for_player().acknowledged) == (30, 3)


def test_playback_restarts_for_an_example_and_not_for_an_edit():
    visit = opened(query="view=3d")
    assert visit.for_player().restart
    send(visit, ("steps", 30))
    assert not visit.for_player().restart
    send(visit, ("example", "banana"))
    state = visit.for_player()
    assert state.restart
    assert state.scene == SURFACE_PRESETS["banana"].scene.edited("view", "3d")


def test_a_new_connection_takes_up_all_that_the_last_one_held():
    visit = opened(query="surface=formula")
    send(visit, ("typed", "x^4 + k y^2"))
    typed = visit.current.scene
    enter(visit, "lessons", "lesson=momentum&step=2")
    send(visit, ("steps", 33))
    last, new = visit.for_player(), Visit()
    address = {"page": "lessons", "query": last.slide.address}
    send(new, ("restore", last.saved), ("open", address), ("resume", last.scene.model_dump()))
    state = new.for_player()
    assert (state.scene, state.slide.title, state.restart) == (last.scene, last.slide.title, False)
    enter(new, "update")
    assert new.current.scene == typed


def test_a_page_opens_on_its_own_example_until_the_visitor_has_chosen():
    visit = opened()
    enter(visit, "maps")
    assert visit.current.scene == SURFACE_PRESETS["basins"].scene
    send(visit, ("steps", 77))
    chosen = visit.current.scene
    for page in ("train", "lessons", "race"):
        enter(visit, page)
    assert visit.current.scene == chosen


def test_a_new_slider_starts_at_1_and_a_moved_one_stays():
    visit = opened(query="surface=formula")
    assert visit.current.scene.settings == {"a": 0.3}
    send(visit, ("typed", "a x^2 + k y^2"))
    assert visit.current.scene.settings == {"a": 1, "k": 1}
    send(visit, ("settings.k", -3), ("typed", "k x^2 + b y^2"))
    assert visit.current.scene.settings == {"b": 1, "k": -3}


def test_a_formula_with_no_value_anywhere_keeps_the_last_surface():
    visit = opened(query="surface=formula")
    last = visit.current.scene
    for typed in ("x/0", "sqrt(-1 - x^2 - y^2)", "ln(x - x)"):
        send(visit, ("typed", typed))
        state = visit.for_player()
        assert (state.scene, state.controls.heading.formula.value) == (last, typed)
        assert "undefined everywhere" in state.controls.heading.about
    for typed in ("ln(x - 50)", "x/(a - 1)"):
        send(visit, ("typed", typed))
        state = visit.for_player()
        assert (state.scene.formula, state.controls.heading.mistake) == (typed, False)


def test_an_edge_that_passes_the_other_takes_it_along():
    visit = opened(query="surface=formula&window=-2,2,-2,2")
    send(visit, ("edge.0", 5), ("edge.3", -2))
    assert visit.current.scene.window == (5, 9, -6, -2)


def test_a_typed_formula_is_still_there_after_a_look_at_another_surface():
    visit = opened()
    send(visit, ("subject", "formula"), ("typed", "x^4 + k y^2"), ("settings.k", 2))
    typed = visit.current.scene
    send(visit, *(("subject", surface) for surface in ("bowl", "saddle", "formula")))
    assert visit.current.scene == typed


def test_a_link_to_an_experiment_says_only_what_is_wrong_with_it():
    def notice(query):
        said = enter(visit := Visit(), "norm", query)
        assert visit.current.page.presets[visit.current.scene.experiment].page == "norm"
        return said

    assert "there is no experiment 'nope'" in notice("experiment=nope")
    assert "waits on the page “Vary the batch size”" in notice("experiment=shuffling")
    assert notice("seed=3") == ""


def test_each_page_keeps_its_experiment_and_a_stray_link_is_not_lost():
    visit = Visit()
    assert "Normalize the layers" in enter(visit, "rates", "experiment=axes&settings.image=4")
    assert visit.current.scene.experiment == "rate-sweep"
    send(visit, ("seeds", 5), ("subject", "warm-up"))
    enter(visit, "norm")
    assert visit.current.scene.settings["image"] == 4
    enter(visit, "rates")
    assert (visit.current.scene.experiment, visit.current.scene.seeds) == ("warm-up", 5)
