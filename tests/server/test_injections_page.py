"""The view "What was the agent told?", in a browser."""

import time

from playwright.sync_api import expect

FLAG, ASKS_FOR_FLAG = "The zanzibar flag gates refunds", "What does the zanzibar flag gate?"


def test_a_card_shows_the_exact_text_and_forgets_or_corrects_its_memory(user, page, address):
    user.remember(f"{FLAG} in shop/__init__.py <b>only</b>")
    told = user.prompt(ASKS_FOR_FLAG)
    page.goto(address + "#view=injections")
    card = page.locator("section.sent")
    expect(card.locator("h2")).to_have_text("With a prompt")
    expect(card).to_contain_text("matched")
    assert card.locator("pre").text_content() == told

    card.get_by_role("button", name="Forget").dblclick()
    expect(card).to_contain_text("Forgotten since")
    assert user.titles() == []
    page.get_by_role("button", name="Undo").click()
    card.get_by_role("link", name="Correct").click()
    expect(page.locator("form textarea")).to_be_visible()
    assert len(user.titles()) == 1


def test_a_thread_leads_to_its_conversation_and_a_cached_answer_can_be_forgotten(
    user, page, address
):
    user.write("pricing.py", "RATE = 0.07\n")
    time.sleep(0.01)
    question, aside = "Where is the VAT rate defined?", "The Kerryzebra carrier has no label API."
    user.end_turn(user.conversation("a").ask(question).read("pricing.py").say("In pricing.py."))
    talk = user.conversation("b").ask("Set up returns").run("echo looking").say(aside).run("true")
    user.end_turn(talk.say("Customers will print their own slips."))
    assert "[somtum-cache]" in user.prompt(question, session="one")
    user.prompt("Does the Kerryzebra carrier have a label API?", session="two")
    page.goto(address + "#view=injections")

    page.locator("li", has_text="Cached answer").get_by_role("button", name="Forget").click()
    expect(page.locator("#toast")).to_contain_text("Forgot")
    assert "[somtum-cache]" not in user.prompt(question, session="three")
    page.locator("li", has_text="Set up returns").get_by_role("link", name="Correct").click()
    (passage,) = user.json("search", "--journal", "returns")
    assert page.url.endswith(f"view=timeline&conversation={talk.session}&at={passage['id']}")


def test_it_pages_filters_and_keeps_the_global_view_clear(user, library, page, address):
    file = user.write("flags.py", "ZANZIBAR = True")
    library.remember(FLAG, kind="decision", files=[file.name])
    for number in range(22):
        user.prompt(ASKS_FOR_FLAG, session=str(number))
    user.hook("pre_read", tool_name="Read", tool_input={"file_path": file})
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address + "#view=injections")
    cards = page.locator("section.sent")
    page.get_by_role("button", name="Show more").click()
    expect(cards).to_have_count(23)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.get_by_label("Trigger").select_option("file")
    expect(cards.locator("blockquote")).to_have_text("flags.py")
    page.reload()
    expect(cards).to_have_count(1)
    page.get_by_label("Search what was told").fill("celery")
    expect(page.locator("main")).to_contain_text("Nothing matches")
    page.get_by_label("Project").select_option("__global__")
    expect(page.locator("main")).to_contain_text("Choose a project")


def test_a_prompt_is_tried_by_keyboard_and_leaves_no_card(user, page, address):
    user.remember(FLAG)
    page.goto(address + "#view=injections")
    expect(page.locator("main")).to_contain_text("Nothing has been told yet")
    page.keyboard.press("t")
    expect(page.get_by_label("Try a prompt")).to_be_focused()
    page.keyboard.type(f"{ASKS_FOR_FLAG}\n")
    expect(page.locator(".trial pre")).to_contain_text(FLAG)
    page.get_by_label("Try a prompt").fill("ok")
    page.keyboard.press("Enter")
    expect(page.locator(".trial")).to_contain_text("the prompt names no topic")
    page.reload()
    expect(page.locator("main")).to_contain_text("Nothing has been told yet")
