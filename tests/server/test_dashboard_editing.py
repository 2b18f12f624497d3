"""Editing, drafts, reading and Review, in Chromium."""

import re
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

TEXT = "Text, in Markdown"


@pytest.fixture
def tab(browser):
    """A page that may meet a conflict or a stopped server, which the console reports."""
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    expect.set_options(timeout=20_000)
    yield tab
    tab.close()
    assert errors == []


@contextmanager
def served(user, port=0):
    arguments = ("serve", "--no-open", "--port", port)
    with user.start(*arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_form(page, address, memory):
    page.goto(f"{address}#id={memory.id}")
    expect(page.locator("article h1")).to_have_text(memory.title)
    press(page, "Edit")


def type_a_draft(page, text):
    with page.expect_response(lambda reply: reply.request.method == "PUT"):
        page.get_by_label(TEXT).fill(text)


def test_the_form_merges_with_an_edit_made_meanwhile(user, library, page, address):
    memory = library.remember("Carts live in Redis")
    open_form(page, address, memory)
    user.run("edit", memory.id, env={"EDITOR": "sed -i.bak s/Redis/Valkey/"})
    page.get_by_label("Tags, with").fill("cart")
    press(page, "Save")
    expect(page.locator(".text")).to_have_text("Carts live in Valkey")
    expect(page.locator(".version summary").first).to_contain_text("tags added: cart")


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Postgres"), ("Take theirs", "Valkey")])
def test_a_conflict_shows_both_texts(library, tab, address, choice, kept):
    memory = library.remember("Carts live in Redis")
    open_form(tab, address, memory)
    library.edit(memory, text="Carts live in Valkey")
    tab.get_by_label(TEXT).fill("Carts live in Postgres")
    press(tab, "Save")
    expect(tab.locator(".conflict pre")).to_contain_text(["Postgres", "Valkey"])
    press(tab, choice)
    press(tab, "Save")
    expect(tab.locator("article h1")).to_have_text(f"Carts live in {kept}")


def test_take_theirs_and_the_undo_of_a_discard_lose_no_text(library, tab, address):
    memory, text = library.remember("Carts live in Redis"), tab.get_by_label(TEXT)
    tab.set_viewport_size({"width": 1280, "height": 800})
    open_form(tab, address, memory)
    text.fill("The first draft")
    press(tab, "Cancel")
    press(tab, "Edit")
    text.fill("The newer draft")
    save = tab.get_by_role("button", name="Save").bounding_box()
    assert save["y"] + save["height"] <= tab.locator("#toast").bounding_box()["y"]
    press(tab, "Undo")
    expect(tab.locator(".notice pre")).to_have_text("The first draft")
    expect(text).to_have_value("The newer draft")
    press(tab, "Close the message")
    expect(tab.locator("#toast")).to_be_empty()

    library.edit(memory, text="Carts live in Valkey")
    press(tab, "Save")
    press(tab, "Take theirs")
    expect(text).to_have_value("Carts live in Valkey")
    press(tab, "Swap it in")
    press(tab, "Save")
    expect(tab.locator(".text")).to_have_text("The newer draft")


def test_save_tells_of_a_redaction_and_of_a_successor(user, library, page, address):
    memory, successor = library.remember("Carts expire"), library.remember("Carts stay")
    open_form(page, address, memory)
    type_a_draft(page, "The key is ghp_" + "a1B2c3" * 6)
    user.run("supersede", memory.id, successor.id)
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text(re.compile("secret.*superseded meanwhile"))


def test_a_draft_outlasts_another_row_a_search_back_and_a_reload(user, library, page, address):
    other, memory = library.remember("Invoices are monthly"), library.remember("Carts expire")
    open_form(page, address, memory)
    text = page.get_by_label(TEXT)
    text.fill("Carts never expire")
    page.locator(f".row[data-id='{other.id}']").click()
    expect(page.locator("article h1")).to_have_text(other.title)
    page.go_back()
    expect(text).to_have_value("Carts never expire")
    page.get_by_label("Search").fill("invoices")
    expect(page.locator("article h1")).to_have_text(other.title)
    page.get_by_label("Search").fill("carts")
    text.fill("Carts last a year")
    page.reload()
    expect(text).to_have_value("Carts last a year")
    press(page, "Cancel")
    expect(page.locator("article h1")).to_have_text("Carts expire")
    press(page, "Undo")
    press(page, "Save")
    expect(page.locator("article h1")).to_have_text("Carts last a year")
    assert not list(user.folder.glob("drafts/*"))


def test_a_draft_outlasts_the_server(user, library, tab):
    memory = library.remember("Carts expire")
    with served(user) as address:
        open_form(tab, address, memory)
        type_a_draft(tab, "Typed while it ran")
    with served(user) as address:
        tab.goto(f"{address}#view=memories")
        expect(tab.get_by_label(TEXT)).to_have_value("Typed while it ran")
    tab.get_by_label(TEXT).fill("Typed while it was down")
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("Only this browser has your draft")
    tab.get_by_role("link", name="Timeline").click()
    expect(tab.locator("main")).to_contain_text("not answering")
    expect(tab.locator("#unsent pre")).to_contain_text("Typed while it was down")
    user.run("forget", memory.id)
    with served(user, urlsplit(address).port) as address:
        tab.goto(f"{address}#id={memory.id}")
        press(tab, "Save")
        expect(tab.locator("article h1")).to_have_text("Typed while it was down")


def test_a_purge_takes_the_draft_and_a_draft_holds_no_secret(user, library, tab, address):
    memory, secret = library.remember("Carts expire"), "ghp_" + "a1B2c3" * 6
    open_form(tab, address, memory)
    type_a_draft(tab, f"The key is {secret}")
    (draft,) = user.folder.glob("drafts/**/*.json")
    assert "The key is" in draft.read_text() and secret not in draft.read_text()
    user.run("purge", memory.id, "--yes")
    type_a_draft(tab, "Typed after the purge")
    expect(tab.get_by_role("alert")).to_contain_text("purged")
    assert not list(user.folder.glob("drafts/*"))
    assert tab.evaluate("localStorage.length") == 0


def test_a_new_memory_keeps_its_draft_and_long_title_and_is_stored_once(user, page, address):
    title = " ".join(["word"] * 20) + " end"
    page.goto(f"{address}#view=memories")
    press(page, "Add a memory")
    page.get_by_label("Title").focus()
    page.keyboard.insert_text(title)
    expect(page.locator(".editor")).to_contain_text("103 characters")
    type_a_draft(page, "The details")
    page.reload()
    page.get_by_role("link", name="Memories").click()
    press(page, "Continue your draft")
    expect(page.get_by_label("Title")).to_have_value(title)
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator(".text")).to_contain_text(title)
    expect(page.locator("#toast")).to_contain_text("shortened")
    assert len(user.titles()) == 1


def test_paths_commands_steps_and_history_read_as_they_are(library, page, address):
    line = r"shop/__init__.py; rm build/*.o  dist/*.whl; C:\a\.b <b>x</b>"
    memory = library.remember("A")
    for text in ("B", "A", f"{line}\n\n3. build\n4. ship"):
        memory = library.edit(memory, text=text)
    page.goto(f"{address}#view=memories")
    assert page.locator(".text p").inner_text() == line
    assert page.locator(".text li").evaluate_all("all => all.map(item => item.value)") == [3, 4]
    expect(page.locator(".version dd:first-of-type")).to_have_text(["A", "B", "A"])


def test_a_captured_memory_links_to_its_conversation(user, library, page, address):
    library.capture(user.conversation().ask("Never touch the migrations folder.").say("OK.").path)
    memory = user.json("show", user.json("list")[0]["id"])
    page.goto(f"{address}#view=memories")
    page.get_by_role("link", name="Read the conversation").click()
    assert f"view=timeline&conversation={memory['session_id']}&at={memory['id']}" in page.url
    expect(page.locator("main")).to_contain_text("OK.")


@pytest.mark.parametrize(("choice", "left"), [("Still true", 2), ("Forget", 1)])
def test_review_names_the_file_and_a_double_click_decides_one(
    user, library, page, address, choice, left
):
    user.commit(**{"a.py": "first = compute()\n", "b.py": "second = compute()\n"})
    for text in ("Carts expire", "Invoices are monthly"):
        library.remember(text, files=["a.py", "b.py"])
    user.git("rm", "a.py")
    page.goto(f"{address}#view=review")
    cards = page.locator(".changed-files")
    expect(cards).to_have_text(["a.py was deleted"] * 2)
    page.get_by_role("button", name=choice).first.click()
    expect(cards).to_have_count(1)
    # The second click lands on the next card, which has moved up.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    expect(cards).to_have_count(1)
    assert len(user.titles()) == left


def test_review_follows_renames_and_vouches_through_edits(user, library, page, address):
    user.commit(**{"gone.py": "first = compute()\n", "old.py": "second = compute()\n"})
    vouched = library.remember("Carts expire", files=["gone.py"])
    renamed = library.remember("Invoices are monthly", files=["old.py"])
    user.git("rm", "gone.py")
    user.git("mv", "old.py", "new.py")
    user.commit()
    page.goto(f"{address}#view=review")
    press(page, "Still true")
    expect(page.locator("main")).to_contain_text("Nothing to review")
    for memory in (vouched, renamed):
        open_form(page, address, memory)
        page.get_by_label(TEXT).fill(f"{memory.body} for zanzibar shoppers")
        press(page, "Save")
        expect(page.locator(".text")).to_contain_text("zanzibar")
    user.commit(**{"new.py": "other = anything_else()\n"})
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".changed-files")).to_have_text(["new.py was rewritten"])
    assert "Carts expire" in user.prompt("Do carts expire for zanzibar shoppers?")


def test_back_returns_to_the_card_in_review(user, library, page, address):
    user.commit(**{"a.py": "first = compute()\n"})
    for number in range(20):
        library.remember(f"Note {number}", files=["a.py"])
    user.git("rm", "a.py")
    page.goto(f"{address}#view=review")
    card = page.locator("a.row", has_text="Note 3")
    card.scroll_into_view_if_needed()
    top = card.bounding_box()["y"]
    card.click()
    expect(page.locator("article h1")).to_have_text("Note 3")
    page.go_back()
    expect(card).to_be_focused()
    assert card.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_review_says_when_the_folder_has_moved(user, page, address):
    folder = user.home / "elsewhere"
    folder.mkdir()
    user.remember("Kept in the old place", cwd=folder)
    folder.rename(user.home / "moved")
    page.goto(f"{address}#view=review")
    option = page.locator("#project option", has_text="elsewhere")
    page.get_by_label("Project").select_option(option.get_attribute("value"))
    expect(page.locator("main")).to_contain_text(f"no longer at {folder}")
    expect(page.locator("main")).not_to_contain_text("Nothing to review")
