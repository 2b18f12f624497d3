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

    page.get_by_label("Try a prompt").fill(ASKS_FOR_FLAG)
    page.keyboard.press("Enter")
    expect(page.locator(".trial")).to_contain_text(FLAG)
    card.get_by_role("button", name="Forget").dblclick()
    expect(card).to_contain_text("Forgotten since")
    expect(page.locator(".trial")).to_contain_text("would be told nothing")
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
    page.get_by_role("link", name="Timeline").click()
    page.get_by_role("link", name="Forgotten").click()
    expect(page.locator(".item .kind")).to_have_text(["Cached answer"])
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("main")).to_contain_text("Nothing is forgotten")
    assert "[somtum-cache]" in user.prompt(question, session="four")
    page.get_by_role("link", name="Injections").click()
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


def test_a_trial_is_what_the_hook_sends_with_or_without_a_window(user, model, page, address):
    user.remember(FLAG)
    user.remember("Parcels are handed to the courier every weekday at noon")
    user.run("reindex")
    page.goto(address + "#view=injections")

    def differences(prompt):
        """Whether the page says that a loaded model would send something else."""
        sent = user.prompt(prompt, session=str(time.time_ns()))
        page.get_by_label("Try a prompt").fill(prompt)
        with page.expect_response("**/sent/trial*") as reply:
            page.keyboard.press("Enter")
        expect(page.locator(".trial [aria-live] > .sent pre")).to_have_text([sent] if sent else [])
        return bool(reply.value.json()["with_model"])

    paraphrase = "When does the delivery driver pick up parcels?"
    assert (differences(ASKS_FOR_FLAG), differences(paraphrase)) == (False, True)
    expect(page.locator(".trial details pre")).to_contain_text("courier")
    with user.mcp() as server:
        while "meaning" not in server.use("why", prompt=paraphrase)["method"]:
            time.sleep(0.1)
        assert not differences(paraphrase)
        expect(page.locator(".trial pre")).to_contain_text("courier")


def test_prompts_are_found_by_their_words_and_the_silent_are_counted(user, page, address):
    user.remember(FLAG)
    for name, prompt in {
        "a": f"{ASKS_FOR_FLAG} Quokka",
        "b": "ok",
        "c": "yes",
        "d": "Tune the wombat",
    }.items():
        talk = user.conversation(name)
        user.prompt(prompt, session=talk.session)
        user.end_turn(talk.ask(prompt).say("Done."))
    page.goto(address + "#view=injections")
    cards = page.locator("section.sent")
    reasons = ["2: the prompt names no topic", "1: no thread or memory matches"]
    expect(page.locator(".silences li")).to_have_text(reasons)
    page.get_by_role("link", name=reasons[0]).click()
    expect(cards.locator("blockquote")).to_have_text(["yes", "ok"])
    page.get_by_label("Trigger").select_option("")
    for word in ("Quokka", "wombat"):
        page.get_by_label("Search what was told").fill(word)
        expect(cards.locator("blockquote")).to_contain_text([word])
        expect(cards).to_have_count(1)
