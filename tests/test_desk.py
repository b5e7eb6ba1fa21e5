from landscape.scenes.presets import SURFACE_PRESETS
from landscape.ui.experiments import ExperimentDesk
from landscape.ui.surfaces.desk import SurfaceDesk


def patches(stage, *edits):
    fields = ("number", "path", "value")
    return {"stage": stage, "patches": [dict(zip(fields, edit, strict=True)) for edit in edits]}


def test_a_patch_sent_again_does_not_undo_a_later_edit():
    desk = SurfaceDesk.new()
    desk.receive(patches("a", (1, "steps", 10)))
    desk.edit("steps", 20)
    desk.receive(patches("a", (1, "steps", 10), (2, "runs.1.beta", 0.5)))
    assert (desk.scene.steps, desk.scene.runs[1].beta, desk.acknowledged) == (20, 0.5, ("a", 2))


def test_a_new_stage_counts_from_one_again():
    desk = SurfaceDesk.new()
    desk.receive(patches("a", (9, "steps", 10)))
    desk.receive(patches("b", (1, "steps", 30)))
    assert desk.scene.steps == 30


def test_a_refused_patch_is_acknowledged_and_explained_and_spares_the_others():
    desk = SurfaceDesk.new()
    desk.receive(patches("a", (1, "runs.7.lr", 1), (2, "steps", 30)))
    assert (desk.scene.steps, desk.acknowledged) == (30, ("a", 2))
    assert "runs.7.lr: there is no such field" in desk.notice


def test_a_preset_keeps_the_view():
    desk = SurfaceDesk.new()
    desk.follow({"view": "3d"}, "race")
    desk.load("banana")
    assert desk.scene == SURFACE_PRESETS["banana"].scene.edited("view", "3d")


def own_formula():
    desk = SurfaceDesk.new()
    desk.apply("surface", "formula")
    return desk


def test_a_new_slider_starts_at_1_and_a_moved_one_stays():
    desk = own_formula()
    assert desk.scene.settings == {"a": 0.3}
    desk.apply("formula", "a x^2 + k y^2")
    assert desk.scene.settings == {"a": 1, "k": 1}
    desk.edit("settings.k", -3)
    desk.apply("formula", "k x^2 + b y^2")
    assert desk.scene.settings == {"b": 1, "k": -3}


def test_a_formula_with_no_value_anywhere_keeps_the_last_surface():
    desk = own_formula()
    last = desk.scene
    for typed in ("x/0", "sqrt(-1 - x^2 - y^2)", "ln(x - x)"):
        desk.apply("formula", typed)
        assert desk.scene == last
        assert "undefined everywhere" in desk.rejected[1]
    for typed in ("ln(x - 50)", "x/(a - 1)"):
        desk.apply("formula", typed)
        assert (desk.scene.formula, desk.rejected) == (typed, None)


def test_a_typed_formula_is_still_there_after_a_look_at_another_surface():
    desk = own_formula()
    desk.apply("formula", "x^4 + k y^2")
    desk.edit("settings.k", 2)
    typed = desk.scene
    for surface in ("bowl", "saddle", "formula"):
        desk.apply("surface", surface)
    assert desk.scene == typed


def test_a_link_to_an_experiment_says_only_what_is_wrong_with_it():
    def notice(query):
        desk = ExperimentDesk.new()
        desk.follow(query, "norm")
        desk.enter("norm")
        assert desk.presets[desk.scene.experiment].page == "norm"
        return desk.notice

    assert "there is no experiment 'nope'" in notice({"experiment": "nope"})
    assert "waits on the Batches page" in notice({"experiment": "shuffling"})
    assert notice({"seed": "3"}) == ""
