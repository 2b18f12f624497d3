"""The first screen: the brief, open work and recent threads."""

from brief.test_brief import RULE, SAID, lines, say, update, writes
from playwright.sync_api import expect


def test_a_line_leads_to_its_source_and_is_edited_and_an_update_is_taken_back(user, page, address):
    say(user, "cart", f"Bump the cart version, and {SAID}")
    say(user, "log", "Write the changelog in the past tense")
    tense, mine = "Write the changelog in the past tense.", "Run only the changed package's tests."
    update(user, writes(suite=RULE, changelog=tense))
    page.goto(address)
    line = page.locator(".told").first
    line.get_by_text("1 source").click()
    line.get_by_role("link", name="Bump the cart").click()
    expect(page.locator(".passage[aria-current]")).to_contain_text(SAID)
    page.go_back()

    line.get_by_role("button", name="Edit").click()
    line.get_by_label("The line").fill(mine)
    user.run("edit", user.json("brief")["lines"][0]["id"], env={"EDITOR": "sed -i.bak s/Run/Try/"})
    line.get_by_role("button", name="Save").click()
    expect(page.locator("#toast")).to_contain_text("changed meanwhile")
    expect(line.locator("p").first).to_contain_text("Try only")
    line.get_by_role("button", name="Save").click()
    expect(line.locator("p").first).to_have_text(mine)
    assert mine in user.told("session_start")

    page.get_by_text("2 added, 0 removed").click()
    expect(page.locator("ins", has_text=tense)).to_be_visible()
    page.get_by_role("button", name="Take this update back").click()
    expect(page.locator(".told")).to_have_count(1)
    assert lines(user) == [mine]


def test_open_work_is_closed_and_reopened_and_a_thread_shows_how_it_ended(user, page, address):
    talk = user.conversation().ask("Let customers print a return slip for an order")
    talk.edit("shop/returns.py").todos(**{"Email the slip": "pending", "Translate it": "pending"})
    user.end_turn(talk.say("Return slips are **our own PDF**, since the carrier has no labels."))
    page.goto(address)
    work = page.locator(".work")
    expect(work).to_contain_text(["Claude Code"] * 2)
    expect(page.locator(".conclusion strong")).to_have_text("our own PDF")
    for text, choice in (("Email", "Done"), ("Translate", "Dismiss")):
        work.filter(has_text=text).get_by_role("button", name=choice).click()
    expect(work).to_have_count(0)
    assert "Translate it" not in user.told("session_start")

    page.get_by_role("link", name="Done and dismissed").click()
    expect(work.locator(".kind:first-child")).to_have_text(["Done", "Dismissed"])
    work.last.get_by_role("button", name="Reopen").click()
    expect(work).to_have_count(1)
    assert "Translate it" in user.told("session_start", session="next")
    page.go_back()
    expect(work).to_contain_text(["Translate it"])
    page.get_by_role("link", name="Let customers print").click()
    expect(page.locator(".turn")).to_contain_text("our own PDF")
