from playwright.sync_api import expect


def headline(visitor):
    return visitor.page.locator(".headline")


def test_a_control_changes_the_caption_and_the_link_brings_it_back(visit):
    visitor = visit("experiment=inputs", path="init")
    expect(visitor.button("Show it")).to_have_attribute("aria-pressed", "true")
    visitor.button("Control: z-scores").click()
    expect(headline(visitor)).to_contain_text("nearly round")
    expect(visitor.button("Show it")).to_have_attribute("aria-pressed", "false")
    visitor.until(lambda: visitor.scene.settings["treatment"] == "standard")

    visitor.hold_slider("settings.correlation", 0.97)
    expect(headline(visitor)).to_contain_text("leave the correlation")
    visitor.let_go()
    visitor.until(lambda: visitor.scene.settings["correlation"] > 0.9)
    visitor.settle()
    said = headline(visitor).inner_text()
    visitor.page.reload()
    expect(headline(visitor)).to_have_text(said)


def test_the_batchs_contours_and_counters_follow_the_playhead(visit):
    visitor = visit(path="batches")
    visitor.seek(9)
    expect(visitor.page.locator(".counter")).to_have_text("update 9 / 40 · epoch 1")
    expect(visitor.panel("Batch")).to_contain_text("6 rows")
    visitor.seek(10)
    expect(visitor.page.locator(".counter")).to_contain_text("epoch 2")
    layer = visitor.page.locator(".picture > canvas").nth(2)
    before = layer.evaluate("(canvas) => canvas.toDataURL()")
    visitor.seek(11)
    assert layer.evaluate("(canvas) => canvas.toDataURL()") != before
    expect(visitor.page.locator(".key")).to_contain_text("this batch's loss")


def test_the_sidebar_leads_from_one_experiment_to_another_and_back(visit):
    visitor = visit(path="norm")
    expect(visitor.panel("One batch")).to_be_visible()
    visitor.button("Control: γ = σ, β = μ").click()
    expect(visitor.page.locator('input[name="settings.gamma"]')).to_have_count(0)
    visitor.page.get_by_text("Four norms, four sets of axes").click()
    expect(visitor.panel("LayerNorm")).to_contain_text("72 values")
    visitor.go("init")
    expect(visitor.panel("Gradient sizes")).to_be_visible()
    visitor.go("norm")
    expect(visitor.panel("GroupNorm")).to_contain_text("18 values")
    assert (
        visitor.page.evaluate("document.querySelector('.stage').getBoundingClientRect().bottom")
        <= 720
    )
