import pytest
from playwright.sync_api import expect


def test_play_pause_step_and_scrub(visit):
    visitor = visit(reduced_motion="no-preference")
    visitor.button("Pause").click()
    expect(visitor.button("Play")).to_be_visible()
    paused = visitor.step
    visitor.page.wait_for_timeout(300)
    assert visitor.step == paused
    visitor.hold_slider("step", 0.8)
    visitor.let_go()
    visitor.until(lambda: 340 < visitor.step < 380)
    visitor.seek(100)
    for name, step in [("Step forward", 101), ("Step back", 100), ("To the start", 0)]:
        visitor.button(name).click()
        expect(visitor.stage).to_have_attribute("data-step", str(step))
    visitor.page.get_by_label("Speed").select_option("4")
    visitor.button("Play").click()
    expect(visitor.stage).to_have_attribute("data-step", "450")
    expect(visitor.button("Play")).to_be_visible()


def test_the_keyboard(visit):
    visitor = visit(reduced_motion="no-preference")
    keys = visitor.page.keyboard
    for key, step in [("End", 450), ("Shift+ArrowLeft", 440), ("ArrowRight", 441), ("Home", 0)]:
        keys.press(key)
        expect(visitor.stage).to_have_attribute("data-step", str(step))
    keys.press("-")
    keys.press("Space")
    expect(visitor.page.get_by_label("Speed")).to_have_value("0.5")
    expect(visitor.button("Pause")).to_be_visible()
    visitor.page.locator(".handle").press("ArrowLeft")
    keys.press("3")
    visitor.until(lambda: (visitor.scene.start, visitor.scene.view) == ((1.47, -1.5), "3d"))


def test_playback_keys_do_not_edit_the_control_that_was_last_clicked(visit):
    visitor = visit()
    visitor.page.get_by_text("On the knife edge").click()
    visitor.until(lambda: visitor.scene.start == (1.5, -1.5))
    for key in ("Home", "ArrowRight"):
        visitor.page.keyboard.press(key)
    expect(visitor.stage).to_have_attribute("data-step", "1")
    visitor.hold_slider("lr", 0.6)
    visitor.let_go()
    visitor.page.keyboard.press("End")
    expect(visitor.stage).to_have_attribute("data-step", "400")
    visitor.until(lambda: 1 < visitor.scene.rate_scale < 5)
    assert visitor.scene.start == (1.5, -1.5)


def test_the_start_can_be_typed_and_a_bad_one_is_refused_in_place(visit):
    visitor = visit()
    box = visitor.page.get_by_label("Start w₁")
    box.fill(" −0,25 ")
    box.press("Enter")
    visitor.until(lambda: visitor.scene.start == (-0.25, -1.5))
    box.fill("7")
    box.press("Enter")
    assert "from −2 to 2" in box.evaluate("(box) => box.validationMessage")
    assert visitor.scene.start == (-0.25, -1.5)


def test_a_rule_can_be_switched_off_added_twice_and_removed(visit):
    visitor = visit()
    visitor.row("AdaGrad").get_by_role("checkbox").uncheck()
    visitor.page.get_by_label("Add an optimizer").select_option("momentum")
    visitor.page.get_by_role("slider", name="Momentum 2 momentum β").fill("0.5")
    visitor.until(lambda: getattr(visitor.scene.runs[-1], "beta", None) == 0.5)
    runs = visitor.scene.race()
    assert list(runs) == [0, 1, 3, 4, 5]
    expect(visitor.row("Momentum 2")).to_contain_text(runs[5].outcome.text)
    expect(visitor.row("AdaGrad").locator(".verdict")).to_be_empty()
    visitor.row("Momentum 2").get_by_role("button", name="Remove").click()
    visitor.until(lambda: len(visitor.scene.runs) == 5)


def test_a_row_shows_the_equation_in_force_and_the_state_at_the_playhead(visit):
    visitor = visit("surface=bowl&start=4,0&runs.0.rule=adagrad&runs.0.lr=1")
    visitor.button("AdaGrad settings and state").click()
    visitor.seek(1)
    row = visitor.row("AdaGrad")
    # Gradients of 4 and then 3: their root mean square is 3.536, and their root sum 5.
    expect(row).to_contain_text("the mean of all g²")
    expect(row.get_by_role("row", name="σ").get_by_role("cell")).to_have_text(["3.536", "0"])
    visitor.unfold("More settings")
    visitor.page.get_by_text("PyTorch", exact=True).click()
    expect(row).to_contain_text("sum of all g²")
    expect(row.get_by_role("row", name="σ").get_by_role("cell")).to_have_text(["5", "0"])


def test_a_note_shows_only_while_it_describes_the_race(visit):
    visitor = visit()
    note = visitor.page.get_by_text("Momentum is the first past the saddle")
    expect(note).to_be_visible()
    visitor.page.locator("input[name=lr]").fill("1")
    expect(note).to_have_count(0)
    visitor.page.get_by_role("button", name="Back to the example").click()
    expect(note).to_be_visible()
    visitor.until(lambda: visitor.scene.rate_scale == 1)


def test_reduced_motion_opens_on_the_finished_race(visit):
    visitor = visit(reduced_motion="reduce")
    assert visitor.step == 450
    expect(visitor.button("Play")).to_be_visible()


def test_a_phone_in_the_dark(visit):
    visitor = visit(viewport={"width": 390, "height": 844}, has_touch=True, color_scheme="dark")
    expect(visitor.stage).to_have_css("color-scheme", "dark")
    for part in (".picture", ".transport"):
        expect(visitor.page.locator(part)).to_be_in_viewport(ratio=0.99)
    visitor.page.touchscreen.tap(*visitor.pixel((-1, 0.5)))
    visitor.until(lambda: visitor.scene.start == pytest.approx((-1, 0.5), abs=0.03))
