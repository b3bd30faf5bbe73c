"""Each job, in Chromium."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@pytest.fixture
def tab(browser, server):
    tab = browser.new_page(viewport={"width": 360, "height": 740})
    faults = []
    tab.on("pageerror", lambda fault: faults.append(fault))
    tab.on("request", lambda r: r.url.startswith((server.address, "blob:")) or faults.append(r.url))
    tab.goto(server.address)
    says(tab, "Keep 79 or more")
    yield tab
    assert not faults and tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.close()


def says(tab, text):
    expect(tab.locator("#answer:not(.stale) .lead").first).to_contain_text(text)


def field(tab, label):
    return tab.locator("form:visible").get_by_label(label, exact=True)


def job(tab, title):
    tab.get_by_role("button", name=title).click()


def test_keep_or_reroll_and_the_address(tab):
    field(tab, "Cost of a reroll").fill("2")
    says(tab, "Keep 76 or more")
    tab.reload()
    says(tab, "Keep 76 or more")
    tab.go_back()
    says(tab, "Keep 79 or more")
    field(tab, "Your own rule").fill("<b>Mine</b>=keep:70")
    field(tab, "Roll in hand").fill("78")
    says(tab, "With 78: reroll")
    expect(tab.locator("#answer thead").last).to_contain_text("<b>Mine</b>")


def test_the_odds_with_values_on_hover_and_an_error_under_its_character(tab):
    job(tab, "The odds of a roll")
    field(tab, "Dice").fill("2d6")
    says(tab, "2d6 gives 7 on average")
    tab.locator(".marks").first.hover()
    expect(tab.locator(".tip").first).to_contain_text("Chance: 16.7%")
    field(tab, "Dice").fill("2d6 + * 2")
    assert tab.locator("#odds-source-note pre").text_content().rstrip() == "2d6 + * 2\n      ^"
    expect(field(tab, "Dice")).to_have_value("2d6 + * 2")


def test_selling_from_a_file(tab, tmp_path):
    (tmp_path / "bids.csv").write_text("low,high\n1,€10\n2,€30\n3,€50\n", "utf-8")
    job(tab, "Sell, buy or hire")
    field(tab, "Cost of waiting").fill("1")
    field(tab, "Or drop a file here").set_input_files(tmp_path / "bids.csv")
    job(tab, "Column: high")
    says(tab, "Come down to €29")
    expect(tab.locator("#offers-file-note")).to_contain_text(
        "Read 3 values from 'high' in bids.csv"
    )


def test_timing_a_purchase(tab):
    job(tab, "Time a purchase")
    field(tab, "Price in hand").fill("3")
    says(tab, ": buy")


def test_a_game_that_is_cancelled_leaves_the_page_working(tab):
    job(tab, "Advice in a game")
    says(tab, "hit")
    field(tab, "Game").select_option("pig-duel")
    job(tab, "Cancel")
    expect(tab.locator("#trouble")).to_have_text("Cancelled.")
    field(tab, "Game").select_option("pig")
    field(tab, "Position").fill("19")
    says(tab, "With 19: roll")


def test_taking_an_answer_away_and_opening_it_again(tab, tmp_path):
    field(tab, "Cost of a reroll").fill("2")
    says(tab, "Keep 76 or more")
    for button, start in [("Brief, PDF", b"%PDF"), ("Table, CSV", b"\xef"), ("Study", b"format")]:
        with tab.expect_download() as download:
            tab.get_by_role("button", name=button, exact=True).click()
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        assert path.read_bytes().startswith(start)
    job(tab, "Open a study")
    says(tab, "Keep 13 or more")
    tab.locator("#study-file").set_input_files(path)
    says(tab, "Keep 76 or more")
    expect(field(tab, "Cost of a reroll")).to_have_value("2")


def saved(tab, button):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=button, exact=True).click()
    return download.value.path().read_text()


def test_a_download_does_not_drop_the_answer_on_its_way(tab):
    held = []
    tab.route("**/answer", lambda route: held.append(route))
    with tab.expect_request("**/answer"):
        field(tab, "Cost of a reroll").fill("2")
    assert "cost = 2" in saved(tab, "Study").replace('"', "")
    held[0].continue_()
    says(tab, "Keep 76 or more")


def test_a_slow_answer_never_replaces_a_newer_one(tab):
    job(tab, "Advice in a game")
    with tab.expect_request(lambda request: "pig-duel" in (request.post_data or "")):
        field(tab, "Game").select_option("pig-duel")
    with tab.expect_event("requestfailed", lambda request: "pig-duel" in request.post_data):
        job(tab, "The odds of a roll")
    says(tab, "4d6kh3 gives")
    expect(tab.locator("#busy")).to_be_hidden()


def test_a_study_dropped_with_its_pasted_numbers(tab):
    job(tab, "Sell, buy or hire")
    field(tab, "Cost of waiting").fill("1")
    field(tab, "Or paste past offers").fill("10\n30\n50")
    says(tab, "Come down to $29")
    files = {"pasted.csv": saved(tab, "Pasted numbers"), "study.toml": saved(tab, "Study")}
    job(tab, "The odds of a roll")
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const name in files) dataTransfer.items.add(new File([files[name]], name));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    tab.evaluate(drop, files)
    says(tab, "Come down to $29")


def test_a_paste_too_long_for_an_address_survives_a_reload(tab):
    job(tab, "Sell, buy or hire")
    field(tab, "Or paste past offers").fill(f"offer,note\n1,{'a' * 100_000}\n3,b")
    expect(tab.locator("#offers .held")).to_contain_text("pasted.csv")
    assert len(tab.url) < 1000
    tab.reload()
    expect(tab.locator("#offers-file-note")).to_contain_text("Read 2 values")
