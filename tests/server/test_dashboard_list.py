"""The list of memories in a browser: its place, its selection, and acting once."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from support.stores import fill, import_notes

PHONE = {"width": 360, "height": 700}


def row(page, number):
    return page.locator(f'.row[data-id="NOTE{number:022}"]')


def box(page, number):
    return page.get_by_label(f"Select “Widget {number}”")


def forgotten(user):
    return sorted(user.titles("list", "--forgotten", "--limit", 1000))


def show_all_130(page, address):
    page.goto(f"{address}#view=memories")
    for length in (80, 120, 130):
        page.get_by_role("button", name="Show more").click()
        expect(page.locator(".row")).to_have_count(length)


def hold(page, pattern):
    """Requests wait until the returned function is called."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def release():
        with page.expect_response(pattern) as answer:
            while not held:
                page.wait_for_timeout(20)
            held[0].continue_()
        answer.value.finished()

    return release


def test_the_list_keeps_its_length_selection_and_place(user, page, address):
    import_notes(user, 130)
    show_all_130(page, address)
    row(page, 125).click()
    page.keyboard.press("e")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Forget").click()
    expect(page.locator(".count")).to_have_text("129 memories")
    expect(page.locator(".gone .row[aria-current]")).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator("article h1")).to_have_text("Widget 126")
    page.reload()
    expect(page.locator(".row")).to_have_count(129)
    expect(row(page, 126)).to_be_in_viewport()
    assert forgotten(user) == ["Widget 125"]


def test_on_a_phone_back_returns_to_the_place_and_many_can_be_tagged(user, page, address):
    import_notes(user, 130)
    page.set_viewport_size(PHONE)
    show_all_130(page, address)
    for number, go_back in ((100, page.go_back), (60, page.get_by_text("All memories").click)):
        row(page, number).scroll_into_view_if_needed()
        top = row(page, number).bounding_box()["y"]
        row(page, number).click()
        expect(page.locator("article h1")).to_be_in_viewport()
        go_back()
        expect(row(page, number)).to_be_focused()
        assert row(page, number).bounding_box()["y"] == pytest.approx(top, abs=2)
    box(page, 60).check()
    box(page, 62).check()
    page.get_by_role("button", name="Select between").click()
    page.get_by_label("Tag for the selected").fill("old")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("Tagged 3 memories")
    assert user.titles("list", "--tag", "old") == ["Widget 60", "Widget 61", "Widget 62"]


def test_a_range_and_all_that_match_are_tidied_with_one_undo(user, page, address):
    import_notes(user, 130)
    page.goto(f"{address}#view=memories")
    box(page, 2).click()
    box(page, 5).click(modifiers=["Shift"])
    page.locator(".bulk").get_by_role("button", name="Forget").dblclick()
    expect(page.locator(".count")).to_have_text("126 memories")
    first_four = [f"Widget {number}" for number in range(2, 6)]
    assert forgotten(user) == first_four

    page.get_by_label("Search").fill("shipping red")
    expect(page.locator(".count").first).to_have_text("63 memories")
    page.get_by_label("Select all that match").check()
    box(page, 1).uncheck()
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text("Forgot 62 memories")
    expect(page.locator(".count").first).to_have_text("1 memory")
    assert len(forgotten(user)) == 66
    page.keyboard.press("u")
    expect(page.locator(".count").first).to_have_text("63 memories")
    assert forgotten(user) == first_four

    page.get_by_label("Select all that match").check()
    user.remember("A new thing that ships in red")
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text("Nothing was changed: 64 memories match now")
    assert forgotten(user) == first_four


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE])
def test_after_a_bulk_forget_the_rows_stay_and_the_keys_go_on_from_there(user, page, address, size):
    import_notes(user, 130)
    page.set_viewport_size(size)
    show_all_130(page, address)
    box(page, 60).click()
    box(page, 80).click(modifiers=["Shift"])
    row(page, 81).evaluate("row => row.scrollIntoView({block: 'center'})")
    top = row(page, 81).bounding_box()["y"]
    page.keyboard.press("f")
    expect(page.locator(".count")).to_have_text("109 memories")
    assert row(page, 81).bounding_box()["y"] == pytest.approx(top, abs=2)
    expect(row(page, 81)).to_be_focused()
    for key in "xf":
        page.keyboard.press(key)
    expect(page.locator(".count")).to_have_text("108 memories")
    assert forgotten(user) == [f"Widget {number}" for number in range(60, 82)]


def test_ticks_and_the_place_outlast_a_conversation_and_a_tag(user, page, address):
    user.end_turn(user.conversation(start=datetime(2020, 1, 1, tzinfo=UTC)).fix_vat())
    (oldest,) = user.json("list")
    user.use("update", id=oldest["id"], tags=["vat"])
    import_notes(user, 60)
    page.goto(f"{address}#view=memories")
    page.get_by_role("button", name="Show more").click()
    box(page, 59).check()
    last = page.locator(f".row[data-id='{oldest['id']}']")
    last.click()
    top = last.bounding_box()["y"]
    for name, shown in (("Read the conversation", ".turn"), ("vat", ".entry")):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator(shown)).to_have_count(1)
        page.go_back()
        expect(box(page, 59)).to_be_checked()
        assert last.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.get_by_label(f"Select “{oldest['title']}”").check()
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text("Forgot 2 memories. With it: 1 turn")


def test_quick_keys_act_once_and_on_the_row_moved_to(user, page, address):
    import_notes(user, 5)
    page.goto(f"{address}#view=memories")
    expect(page.locator("article h1")).to_have_text("Widget 1")
    release = hold(page, "**/api/memories/NOTE*")
    for key in "jff":
        page.keyboard.press(key)
    release()
    expect(page.locator(".gone")).to_contain_text("Widget 2")
    page.keyboard.press("j")
    for _ in range(4):
        page.keyboard.down("p")
    page.keyboard.up("p")
    page.keyboard.press("j")
    expect(page.locator("article h1")).to_have_text("Widget 4")
    assert (forgotten(user), user.titles("list", "--pinned")) == (["Widget 2"], ["Widget 3"])


def test_the_keys_work_on_a_thai_layout(user, page, address):
    import_notes(user, 5)
    page.goto(f"{address}#view=memories")
    expect(page.locator("article h1")).to_have_text("Widget 1")
    browser = page.context.new_cdp_session(page)
    kedmanee = {"KeyX": "ป", "KeyJ": "่", "KeyB": "ิ", "KeyF": "ด", "KeyU": "ี", "Slash": "ฝ"}

    def press(*codes):
        for code in codes:
            for kind in ("keyDown", "keyUp"):
                event = {"type": kind, "code": code, "key": kedmanee[code], "text": kedmanee[code]}
                browser.send("Input.dispatchKeyEvent", event)

    press("KeyX", "KeyJ", "KeyJ", "KeyX", "KeyB", "KeyF")
    expect(page.locator(".row")).to_have_count(2)
    assert forgotten(user) == ["Widget 1", "Widget 2", "Widget 3"]
    press("KeyU", "Slash")
    expect(page.get_by_label("Search")).to_be_focused()
    expect(page.locator(".row")).to_have_count(5)
    expect(page.get_by_label("Search")).to_have_value("")


def test_actions_and_late_answers_stay_with_their_project(user, library, page, address):
    fill(library)
    user.remember("Of another project", cwd=user.home)
    page.goto(f"{address}#view=memories")
    page.get_by_role("button", name="Forget").click()
    expect(page.locator(".gone")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("article h1")).to_contain_text("ใบกำกับภาษี")
    button = page.get_by_role("button", name="Forget").bounding_box()

    release = hold(page, "**/api/memories?*")
    page.get_by_label("Project").select_option(label="home")
    page.mouse.click(button["x"] + 5, button["y"] + 5)
    release()
    expect(page.locator("article h1")).to_have_text("Of another project")
    assert len(forgotten(user)) == 1
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_have_text("Restored")
    assert forgotten(user) == []

    page.route("**/api/memories?*q=zeppelin*", lambda _route: None)
    with page.expect_request("**/api/memories?*q=zeppelin*"):
        page.get_by_label("Search").fill("zeppelin")
    with page.expect_event("requestfailed", lambda request: "q=zeppelin" in request.url):
        page.get_by_label("Search").fill("another")
    expect(page.locator(".row")).to_have_attribute("href", re.compile("q=another"))
    page.keyboard.press("ArrowDown")
    expect(page.locator(".row")).to_be_focused()


def test_a_link_to_a_purged_memory_says_so(user, library, page, address):
    purged, *_ = fill(library)
    user.run("purge", purged.id, "--yes")
    page.goto(f"{address}#id={purged.id}")
    expect(page.locator(".detail")).to_contain_text("It was purged")
    page.locator(".row").first.click()
    expect(page.locator("article h1")).to_be_visible()


@pytest.mark.parametrize("newest_repeats", [50, 3000])
@pytest.mark.parametrize(("view", "rows"), [("overview", ".told"), ("memories", ".row")])
def test_a_first_screen_is_under_150_kb(user, library, page, address, newest_repeats, view, rows):
    """Thai takes three bytes a letter, and a short memory is shown at once."""
    import_notes(user, 200)
    for number, repeats in enumerate([50] * 39 + [newest_repeats]):
        library.remember(f"{number} " + "ใบกำกับภาษีต้องมีเลขประจำตัว " * repeats, pinned=True)
    answers = []
    page.on("response", lambda response: answers.append(response))
    page.goto(f"{address}#view={view}", wait_until="networkidle")
    expect(page.locator(rows).first).to_be_visible()
    assert sum(len(each.body()) for each in answers) < 150_000


def test_a_search_leads_to_the_passages_that_match(user, page, address):
    user.end_turn(user.conversation().ask("Which carrier?").say("Kerry signs its callbacks."))
    page.goto(f"{address}#q=callbacks")
    page.get_by_role("link", name="in conversations").click()
    expect(page.locator("main mark").first).to_have_text("callbacks")
