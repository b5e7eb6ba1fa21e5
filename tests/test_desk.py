from landscape.scenes.presets import PRESETS
from landscape.ui.surfaces.desk import SurfaceDesk


def patches(stage, *edits):
    fields = ("number", "path", "value")
    return {"stage": stage, "patches": [dict(zip(fields, edit, strict=True)) for edit in edits]}


def test_a_patch_sent_again_does_not_undo_a_later_edit():
    desk = SurfaceDesk.from_link({})
    desk.receive(patches("a", (1, "steps", 10)))
    desk.edit("steps", 20)
    desk.receive(patches("a", (1, "steps", 10), (2, "runs.1.beta", 0.5)))
    assert (desk.scene.steps, desk.scene.runs[1].beta, desk.acknowledged) == (20, 0.5, ("a", 2))


def test_a_new_stage_counts_from_one_again():
    desk = SurfaceDesk.from_link({})
    desk.receive(patches("a", (9, "steps", 10)))
    desk.receive(patches("b", (1, "steps", 30)))
    assert desk.scene.steps == 30


def test_a_refused_patch_is_acknowledged_and_explained_and_spares_the_others():
    desk = SurfaceDesk.from_link({})
    desk.receive(patches("a", (1, "runs.7.lr", 1), (2, "steps", 30)))
    assert (desk.scene.steps, desk.acknowledged) == (30, ("a", 2))
    assert "runs.7.lr: there is no such field" in desk.notice


def test_a_preset_keeps_the_view():
    desk = SurfaceDesk.from_link({"view": "3d"})
    desk.load("banana")
    assert desk.scene == PRESETS["banana"].scene.edited("view", "3d")
