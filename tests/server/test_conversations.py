"""The Timeline and the conversations that it leads to."""

import json
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 700}


def noon(days_ago):
    return datetime.now(UTC).replace(hour=12, minute=0) - timedelta(days=days_ago)


def get(page, address, path, /, **query):
    parts = urlsplit(address)
    return page.request.get(f"http://{parts.netloc}/api/{path}?{parts.query}", params=query)


@pytest.fixture
def talk(user):
    talk = user.conversation(start=noon(2))
    talk.ask("Try caching the price list in Redis to speed up the cart page")
    talk.edit("shop/cache.py", "prices = load()", "prices = redis.get('prices')")
    talk.run("git checkout shop/cache.py")
    talk.say("Caching in Redis did not help, because the time goes to rendering. I reverted it.")
    talk.fix_vat()
    talk.ask("Let customers print a return slip for an order")
    talk.write("shop/returns.py", "def render_return_slip(order):\n    return pdf.render(order)\n")
    talk.todos(**{"Email the slip to the customer": "pending"})
    talk.say("Return slips are now our own PDF, because the carrier cannot issue labels.")
    user.end_turn(talk)
    return talk


def test_a_conversation_reads_as_a_chat_with_its_memories_beside_their_turns(talk, page, address):
    page.goto(f"{address}#view=timeline")
    page.get_by_role("link", name="3 turns").click()
    turns = page.locator(".turn")
    expect(turns.locator(".message.user .passage")).to_contain_text(["Redis", "VAT", "return slip"])
    expect(turns.locator(".passage.error")).to_contain_text("106.99 != 107.00")
    expect(turns.locator("aside")).to_contain_text(["Dead end", "Fixed VAT rounding", "slip"])
    said, beside = (turns.first.locator(part).bounding_box() for part in (".said", "aside"))
    assert beside["x"] > said["x"] + said["width"] and beside["y"] == said["y"]

    turns.last.locator("aside a").click()
    expect(page.locator("article .text")).to_contain_text("carrier")
    page.go_back()
    expect(turns.last.locator("aside a")).to_be_focused()


def test_open_work_a_memory_and_a_file_lead_to_their_turn(user, talk, page, address):
    chosen = page.locator(".passage[aria-current]")
    page.goto(address)
    page.get_by_role("link", name="Email the slip").click()
    expect(chosen).to_contain_text("print a return slip")

    (dead_end,) = user.json("list", "--tag", "dead-end")
    page.goto(f"{address}#id={dead_end['id']}")
    page.locator(".facts a[href*='conversation=']").click()
    expect(chosen).to_contain_text("Try caching")
    expect(page.locator(".chosen")).to_contain_text("Dead end")

    page.goto(f"{address}#view=graph&file=shop/returns.py")
    expect(page.locator(".turn")).to_have_count(0)
    page.locator("main a[href*='view=timeline']").click()
    page.get_by_role("link", name="carrier cannot").click()
    expect(chosen).to_contain_text("print a return slip")
    page.goto(f"{address}#view=timeline&file=returns.py")
    expect(page.locator("main")).to_contain_text("no captured conversation changed returns.py")


def test_search_marks_the_words_and_opens_at_the_hit(user, talk, page, address):
    page.goto(f"{address}#view=memories")
    page.get_by_label("Search", exact=True).fill("carriers label")
    page.get_by_role("link", name="in conversations").click()
    expect(page.locator(".hit mark")).to_have_text(["carrier", "labels"])
    page.locator(".hit").click()
    expect(page.locator(".passage[aria-current] mark")).to_have_text(["carrier", "labels"])
    expect(page.locator(".passage[aria-current]")).to_be_in_viewport()

    page.go_back()
    (passage,) = user.json("search", "--journal", "106.99")
    for typed, found in (("custome", "print a return slip"), (passage["id"][-10:], "106.99")):
        page.get_by_label("Search conversations").fill(typed)
        expect(page.locator(".hit")).to_contain_text([found])
    page.get_by_label("Search conversations").fill("zeppelin")
    expect(page.locator("main")).to_contain_text("No passage matches")


def test_forget_undo_and_restore_a_conversation(user, talk, page, address):
    titles = user.titles()
    page.goto(f"{address}#view=timeline&conversation={talk.session}")
    page.get_by_role("button", name="Forget conversation").dblclick()
    expect(page.locator(".notice")).to_contain_text("was forgotten")
    assert (user.titles(), user.passages("carrier")) == ([], [])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".turn")).to_have_count(3)
    assert user.titles() == titles

    page.get_by_role("button", name="Forget conversation").click()
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("link", name="← Timeline").click()
    expect(page.locator("main")).to_contain_text("No conversations yet")
    page.get_by_role("link", name="Forgotten").click()
    expect(page.locator(".item")).to_contain_text(["Try caching"])
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("main")).to_contain_text("Nothing is forgotten")
    assert user.titles() == titles


def test_any_passage_is_corrected_in_its_place_found_and_put_back(user, talk, page, address):
    wrong, right = "carrier cannot issue labels", "Kerry issues return labels since May"
    titles = user.titles()
    page.goto(f"{address}#view=timeline&conversation={talk.session}")
    page.locator(".turn .passage", has_text=wrong).click()
    page.keyboard.press("e")
    page.get_by_label("What is right?").fill(right)
    page.reload()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".correction")).to_contain_text(right)
    expect(page.get_by_text(wrong).filter(visible=True)).to_have_count(0)

    page.get_by_role("link", name="← Timeline").click()
    expect(page.locator("a.row", has_text="3 turns")).to_contain_text(f"Corrected: {right}")
    expect(page.locator("main")).not_to_contain_text(wrong)
    page.get_by_label("Search conversations").fill("Kerry May")
    page.locator(".hit", has_text=right).click()
    page.get_by_role("link", name="Open the correction").click()
    page.get_by_role("link", name="A passage").click()
    page.get_by_role("button", name="Undo correction").click()
    expect(page.locator(".said").get_by_text(wrong)).to_be_visible()
    assert user.titles() == titles


def test_f_forgets_only_the_chosen_passage_and_forgotten_restores_each_kind(
    user, talk, page, address
):
    note = user.remember("Carts expire weekly")
    titles = user.titles()
    user.run("forget", note)
    page.goto(f"{address}#view=timeline&conversation={talk.session}")
    page.locator(".turn .passage", has_text="carrier cannot").click()
    page.keyboard.press("f")
    expect(page.locator("#toast")).to_contain_text(re.compile("With it: the memory"))
    expect(page.locator("main")).not_to_contain_text("carrier cannot")
    page.keyboard.press("j")
    page.keyboard.press("f")
    page.locator(".thread-start", has_text="Redis").get_by_role("button").click()
    expect(page.locator("main")).not_to_contain_text("Redis")
    assert user.passages("return slip")

    page.get_by_role("link", name="← Timeline").click()
    page.get_by_role("link", name="Forgotten").click()
    kinds = ["Thread", "Passage", "Memory"]
    while kinds:
        expect(page.locator(".item .kind")).to_have_text(kinds)
        page.get_by_role("button", name="Restore").first.click()
        del kinds[0]
    expect(page.locator("main")).to_contain_text("Nothing is forgotten")
    assert user.titles() == titles and user.passages("carrier")


def test_threads_requests_and_the_resume_command(user, talk, page, address):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{address}#view=timeline")
    asked = page.get_by_text("Also asked")
    expect(asked).to_contain_text(re.compile("The VAT test in the cart.*Let customers print"))
    asked.click()
    expect(page.locator(".thread-start h2").first).to_contain_text("Try caching")
    page.locator(".thread-end summary").last.click()
    expect(page.locator(".conclusion").last.get_by_text("our own PDF")).to_be_visible()
    page.get_by_role("button", name="Copy the resume command").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"claude --resume {talk.session}"


def test_a_path_leads_to_its_commits_and_a_branch_to_its_digest(user, page, address):
    user.commit("Start")
    user.git("checkout", "-b", "slips")
    user.commit(
        "Print slips\n\nThe carrier has no labels, so we print our own.",
        **{"shop/slip.py": "size = 'A5'\n"},
    )
    talk = user.conversation(branch="slips").ask("Make the return slips A5").edit("shop/slip.py")
    user.end_turn(talk.say("Slips are A5 now, because A4 wastes paper."))
    user.run("backfill", "--yes")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{address}#view=memories")
    page.get_by_label("Search", exact=True).fill("slip.py:1")
    page.get_by_role("link", name="The file shop/slip.py").click()
    page.locator(".commit", has_text="Print slips").click()
    expect(page.locator(".passage")).to_contain_text(["we print our own"])

    page.get_by_role("link", name="Timeline", exact=True).click()
    page.get_by_role("link", name="Commits", exact=True).click()
    expect(page.locator(".commit").filter(has_text="Print slips")).to_contain_text("Dev")
    page.get_by_role("link", name="Branches").click()
    page.get_by_role("link", name="slips 1 turn").click()
    expect(page.locator(".digest")).to_contain_text(
        re.compile("wastes paper.*Print slips", re.DOTALL)
    )
    page.get_by_role("button", name="Copy the digest").click()
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == user.run("digest").stdout.strip()


def test_a_phrase_is_found_in_another_project_and_shown_without_markdown(
    user, new_user, page, address
):
    user.end_turn(user.conversation().ask("Who prints?").say("We print twice, and label once."))
    other = new_user(remote="https://github.com/example/depot.git", project="depot")
    other.env, other.data = user.env, user.data
    other.end_turn(
        other.conversation().ask("Labels?").say("## Rule\n\nWe **print** once, with `lpr`.")
    )
    page.goto(f"{address}#view=timeline")
    page.get_by_label("Search conversations").fill('"we print once"')
    expect(page.locator("main")).to_contain_text("No passage matches")
    page.get_by_label("All projects").check()
    expect(page.locator(".hit > div").last).to_have_text("Rule We print once, with lpr.")
    page.locator(".hit", has_text="depot").click()
    expect(page.locator(".passage[aria-current]")).to_contain_text("print once")
    expect(page.locator("#project")).to_have_value(other.id)


def test_a_purge_asks_first_and_leaves_no_word(user, talk, page, address):
    user.end_turn(user.conversation("other").ask("Where are invoices numbered?").say("In billing."))
    page.goto(f"{address}#view=timeline")
    page.get_by_role("link", name="3 turns").click()
    page.get_by_role("button", name="Purge…").dblclick()
    page.get_by_role("button", name="Cancel").click()
    assert user.passages("carrier")

    page.get_by_role("button", name="Purge…").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("3 turns.*1 open item.*VAT"))
    page.get_by_role("button", name="Purge for good").click()
    expect(page.locator("a.row strong")).to_contain_text(["invoices"])
    expect(page.locator("a.row")).to_have_count(1)
    user.settle()
    assert user.holders_of("carrier") == []
    assert get(page, address, f"conversations/{talk.session}").status == 404


def test_a_change_needs_the_whole_id_and_a_known_action(user, talk, page, address):
    parts, memory_id = urlsplit(address), user.json("list")[0]["id"]
    for name, action, status in (
        (talk.session[-8:], "purge", 404),
        (memory_id, "forget", 404),
        (talk.session, "shred", 400),
    ):
        url = f"http://{parts.netloc}/api/items?{parts.query}"
        body = {"type": "conversation", "id": name, "action": action}
        assert page.request.patch(url, data=json.dumps(body)).status == status
    assert len(user.titles()) == 3


def test_a_link_to_a_forgotten_turn_opens_the_rest(user, talk, page, address):
    (dead_end,) = user.json("list", "--tag", "dead-end")
    user.run("forget", dead_end["id"])
    page.goto(f"{address}#view=timeline&conversation={talk.session}&at={dead_end['id']}")
    expect(page.locator(".notice")).to_contain_text("is forgotten")
    expect(page.locator(".turn")).to_have_count(2)
    expect(page.locator("main")).not_to_contain_text("Redis")


def test_memories_stand_in_for_a_conversation_that_the_journal_lacks(user, page, address):
    user.set("journal.enabled", "false")
    user.end_turn(user.conversation().fix_vat())
    page.goto(f"{address}#view=timeline")
    page.get_by_role("link", name="1 memory").click()
    expect(page.locator(".notice")).to_contain_text("only its memories")
    expect(page.locator(".conversation .row")).to_contain_text("Fixed VAT rounding")


def test_days_page_without_gaps_and_back_returns_to_the_row(user, page, address):
    for number in range(45):
        start = noon(1 + number // 25) - timedelta(minutes=number)
        talk = user.conversation(f"talk{number}", start=start)
        talk.ask(f"Describe warehouse {100 + number}").say("It is large.")
        # Some that began first end last.
        talk.clock += timedelta(minutes=2 * number * (number % 2))
        talk.ask("thanks").say("Welcome.")
    user.run("backfill", "--yes")
    page.goto(f"{address}#view=timeline")
    for shown in (40, 45):
        page.get_by_role("button", name="Earlier").click()
        expect(page.locator("a.row")).to_have_count(shown)
    expect(page.locator("a.row strong")).to_contain_text([str(100 + each) for each in range(45)])
    expect(page.locator(".heading")).to_have_count(2)

    page.get_by_role("link", name="warehouse 142").click()
    expect(page.locator(".turn")).to_have_count(2)
    page.go_back()
    expect(page.get_by_role("link", name="warehouse 142")).to_be_in_viewport()
    expect(page.get_by_role("link", name="warehouse 142")).to_be_focused()
    page.get_by_label("Go back to a day").fill(str(noon(2).astimezone().date()))
    expect(page.locator("a.row strong").first).to_contain_text("warehouse 125")


def test_a_conversation_of_2000_turns_opens_by_pages(user, page, address):
    talk = user.conversation(start=noon(3))
    for number in range(2000):
        talk.ask(f"ok {number}").say("A zeppelin." if number == 1234 else f"Fine {number}.")
    user.run("backfill", "--yes")
    first = get(page, address, f"conversations/{talk.session}")
    assert len(first.body()) < 50_000 and first.json()["summary"]["turns"] == 2000

    prompts = page.locator(".message.user .passage")
    page.goto(f"{address}#view=timeline&conversation={talk.session}")
    expect(prompts.first).to_have_text("ok 0")
    last_number = int(prompts.last.inner_text().split()[1])
    page.keyboard.press("l")
    expect(prompts.first).to_have_text(f"ok {last_number + 1}")
    page.get_by_role("link", name="Last").first.click()
    expect(prompts.last).to_have_text("ok 1999")
    page.goto(f"{address}#view=timeline&q=zeppelin")
    page.locator(".hit").click()
    expect(page.locator(".turn:focus")).to_contain_text("ok 1234")
    expect(page.locator(".passage mark")).to_be_in_viewport()
    page.locator(".passage", has_text="Fine 1235.").click()
    top = page.locator(".passage mark").bounding_box()["y"]
    page.keyboard.press("f")
    expect(page.locator(".passage", has_text="Fine 1235.")).to_have_count(0)
    assert page.locator(".passage mark").bounding_box()["y"] == pytest.approx(top, abs=2)
    beyond = get(page, address, f"conversations/{talk.session}", page=9_999).json()
    assert beyond["page"] == beyond["pages"]


def test_by_keyboard_alone_at_phone_width(user, talk, page, address):
    page.set_viewport_size(PHONE)
    page.goto(f"{address}#view=timeline")
    expect(page.locator("a.row")).to_have_count(1)
    page.keyboard.press("/")
    page.keyboard.type("speed")
    expect(page.locator(".hit mark")).to_have_text(["speed"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".turn:focus")).to_contain_text("Try caching")
    page.keyboard.press("j")
    expect(page.locator(".row:focus")).to_contain_text("Dead end")
    page.keyboard.press("j")
    expect(page.locator(".turn:focus")).to_contain_text("VAT")
    page.keyboard.press("Shift+F")
    expect(page.locator(".turn")).to_have_count(0)
    page.keyboard.press("u")
    expect(page.locator(".turn")).to_have_count(3)
    page.keyboard.press("b")
    expect(page.locator(".hit mark")).to_have_text(["speed"])


def test_what_was_said_stays_text_and_fits_a_phone(user, page, address):
    typed = f"<img src=x onerror=alert(1)> in shop/__init__.py, rm build/*.o dist/*.whl {'w' * 300}"
    talk = user.conversation(branch="b" * 90).ask(typed).edit(f"{'d' * 200}.py")
    user.end_turn(talk.say("<script>alert(1)</script> [a](javascript:alert(1)) is in the shop."))
    page.set_viewport_size(PHONE)
    views = {"": ".files", "&q=shop": ".hit", f"&conversation={talk.session}&q=shop": ".turn"}
    for where, part in views.items():
        page.goto(f"{address}#view=timeline{where}")
        expect(page.locator(part)).not_to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.locator("main :is(img, script, [href^=javascript])").count() == 0
    expect(page.locator(".message.user .passage")).to_have_text(typed)
    expect(page.locator(".message.agent")).to_contain_text("<script>")
