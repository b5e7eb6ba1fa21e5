"""What the server holds for a visitor, and how requests change it."""

from landscape.scenes.presets import SURFACE_PRESETS
from landscape.server.visit import Visit
from tests.support.visits import opened, request, send


def test_a_refused_patch_is_acknowledged_and_explained_and_spares_the_others():
    visit = opened()
    assert "runs.7.lr: there is no such field" in send(visit, ("runs.7.lr", 1), ("steps", 30))
    assert (visit.scene.steps, visit.for_player().acknowledged) == (30, 3)


def test_playback_restarts_for_an_example_and_not_for_an_edit():
    visit = opened(link="view=3d")
    assert visit.for_player().restart
    send(visit, ("steps", 30))
    assert not visit.for_player().restart
    send(visit, request("open", page="race", link="example=banana", keep={"view": "3d"}))
    state = visit.for_player()
    assert state.restart
    assert state.scene == SURFACE_PRESETS["banana"].scene.edited("view", "3d")


def test_a_new_connection_takes_up_the_scene_without_starting_it_again():
    last = opened(link="surface=formula&steps=33").scene
    send(new := Visit(), request("open", page="update", scene=last.model_dump(), restart=False))
    state = new.for_player()
    assert (state.scene, state.layout.name, state.restart) == (last, "update", False)


def test_typed_rules_are_carried_over_once_even_into_a_full_race():
    rules = [{"rule": f"θ -= η g / {k}", "lr": 0.2} for k in range(2, 7)]
    send(visit := Visit(), request("open", page="race", rules=rules))
    full = visit.scene
    assert [run.rule for run in full.runs[2:]] == ["adagrad", *(one["rule"] for one in rules)]
    send(visit, request("open", page="race", scene=full.model_dump(), rules=rules))
    assert visit.scene == full


def test_a_new_slider_starts_at_1_and_a_moved_one_stays():
    visit = opened(link="surface=formula")
    assert visit.scene.settings == {"a": 0.3}
    send(visit, request("formula", text="a x^2 + k y^2"))
    assert visit.scene.settings == {"a": 1, "k": 1}
    send(visit, ("settings.k", -3), request("formula", text="k x^2 + b y^2"))
    assert visit.scene.settings == {"b": 1, "k": -3}


def test_a_formula_with_no_value_anywhere_keeps_the_last_surface():
    visit = opened(link="surface=formula")
    last = visit.scene
    for typed in ("x/0", "sqrt(-1 - x^2 - y^2)", "ln(x - x)"):
        send(visit, request("formula", text=typed))
        state = visit.for_player()
        assert (state.scene, state.controls.heading.formula.value) == (last, typed)
        assert "undefined everywhere" in state.controls.heading.about
    for typed in ("ln(x - 50)", "x/(a - 1)"):
        send(visit, request("formula", text=typed))
        state = visit.for_player()
        assert (state.scene.formula, state.controls.heading.mistake) == (typed, False)


def test_an_edge_that_passes_the_other_takes_it_along():
    visit = opened(link="surface=formula&window=-2,2,-2,2")
    send(visit, request("edge", end=0, value=5), request("edge", end=3, value=-2))
    assert visit.scene.window == (5, 9, -6, -2)


def test_a_link_to_an_experiment_opens_its_own_page_or_says_what_is_wrong():
    def entered(link):
        notice = send(visit := Visit(), request("open", page="norm", link=link))
        return visit.page, notice

    page, notice = entered("experiment=nope")
    assert (page, "there is no experiment 'nope'" in notice) == ("norm", True)
    assert [entered("experiment=shuffling"), entered("seed=3")] == [("batches", ""), ("norm", "")]
