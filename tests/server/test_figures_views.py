"""The charts, the graph, the log and the list of projects, in a browser."""

import re

import pytest
from playwright.sync_api import expect
from support.figures import (
    EXPECTED,
    OLD_ERROR,
    add_event,
    add_ledger,
    add_project,
    add_renamed_file,
    add_to_log,
)

from somtum.app.reports import figures


def total(page, name):
    return page.locator(f"[data-figure={name}] .total")


def test_the_charts_show_and_explain_the_figures_of_the_statistics(user, library, page, address):
    library.capture(user.conversation().fix_vat().path)
    user.hook("session_start", source="startup")
    add_ledger(user)
    add_event(user, "cache_hint", 0, figures.day_starts(7)[0] - 1)
    page.goto(address + "#view=charts")
    expect(total(page, "cache_hints")).to_have_text("2")
    page.get_by_label("Period").press("ArrowUp")
    expect(total(page, "cache_hints")).to_have_text("1")
    expect(page.get_by_label("Period")).to_be_focused()

    found = user.json("stats", "--since", "7d")
    assert found["injections"] == EXPECTED["injections"]
    for name in (*EXPECTED, "new_memories"):
        expect(total(page, name)).to_have_text(f"{found[name]:,}".replace("-", "−"))
        expect(page.locator(f"[data-figure={name}]")).to_contain_text(found["explanations"][name])

    page.get_by_label("Project").select_option(label="Global memories")
    expect(page.locator(".figure h2")).to_have_text(["New memories"])
    expect(total(page, "new_memories")).to_have_text("0")


def test_a_charts_days_are_read_by_keyboard(user, page, address):
    user.remember("Kept")
    add_event(user, "injection", 70, figures.day_starts(2)[0])
    page.goto(address + "#view=charts")
    net = page.locator("[data-figure=tokens_net_estimated]")
    expect(net).to_contain_text("Today: 0")
    net.get_by_role("slider").press("ArrowLeft")
    expect(net.locator(".ends")).to_contain_text(": −70")
    expect(net.locator("rect.cost")).to_have_count(1)


def test_two_projects_of_one_name_are_told_apart(user, page, address):
    for path in ("work/api", "play/api"):
        add_project(user, path)
    page.goto(f"{address}#view=memories")
    for path in ("work/api", "play/api"):
        page.get_by_label("Project").select_option(label=path)
        expect(page.locator(".list")).to_contain_text(f"Kept in {path}")


@pytest.mark.parametrize("has_project", [True, False])
def test_serving_outside_a_project_adds_none(user, browser, has_project):
    user.remember("Kept", *([] if has_project else ["--global"]))
    if not has_project:
        user.folder.rename(user.home / "put aside")
    with user.dashboard(cwd=user.home) as (_, address), browser.new_page() as page:
        page.goto(f"{address}#view=memories")
        expect(page.locator(".list .row")).to_have_count(1)
        page.get_by_label("Search", exact=True).fill("kept")
        for view in ("Timeline", "Review", "Injections", "Charts", "Graph", "Log", "Overview"):
            page.get_by_role("link", name=view, exact=True).click()
            expect(page.locator("main:not([inert]) > *")).to_be_visible()
            expect(page.locator("main")).not_to_contain_text("could not be loaded")
        page.reload()
        names = ["shop"] * has_project + ["Global memories"]
        expect(page.locator("#project option")).to_have_text(names)
    assert len(user.json("projects")) == has_project


def test_the_graph_leads_to_every_file_by_keyboard(library, page, address):
    for number in range(26):
        library.remember(f"Note {number}", files=[f"src/m{number:02}.py"])
    page.goto(address + "#view=graph")
    files = page.locator(".graph .file")
    expect(files).to_have_count(12)
    page.get_by_role("link", name="More files").press("Enter")
    expect(page.locator("main")).to_contain_text("13–24 of 26 files")
    page.keyboard.press("Enter")
    expect(files).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("M13")
    expect(files).to_have_count(1)
    page.keyboard.press("ArrowDown")
    expect(files).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("main .row strong")).to_have_text(["Note 13"])


def test_the_graph_follows_a_renamed_file(user, library, page, address):
    add_renamed_file(user, library)
    page.goto(address + "#view=graph")
    expect(page.locator(".graph .file text")).to_have_text(["cart.py (3)"])
    expect(page.locator(".graph path")).to_have_count(3)
    page.goto(address + "#view=graph&file=basket.py")
    expect(page.get_by_role("heading", name="cart.py")).to_be_visible()
    expect(page.locator("main .row:not(.commit)")).to_have_count(3)
    expect(page.locator(".commit")).to_have_count(2)


def test_the_graph_has_a_legend_and_tells_long_paths_apart(library, page, address):
    for service, kind in (("billing", "decision"), ("shipping", "bugfix")):
        path = f"services/{service}/internal/handlers/version_two/request_handler.py"
        library.remember(f"Of {service}", kind=kind, files=[path])
    page.goto(address + "#view=graph")
    expect(page.locator(".graph .file text")).to_contain_text(["billing/", "shipping/"])
    for kind, name in (("decision", "Decision"), ("bugfix", "Bug fix")):
        dot = page.locator(f".graph a.{kind} circle").evaluate("dot => getComputedStyle(dot).fill")
        expect(page.locator(".legend .kind", has_text=name)).to_have_css("color", dot)


def test_a_files_page_has_exactly_its_memories(library, page, address):
    library.remember("Of the manual", files=["docs/README.md"])
    for number in range(41):
        library.remember(f"Of the front page, {number}", files=["README.md"])
    page.goto(address + "#view=graph")
    page.get_by_text("README.md (41)").click()
    expect(page.locator(".file-page .row")).to_have_count(40)
    page.get_by_role("link", name="More memories").click()
    expect(page.locator(".file-page .row strong")).to_have_text(["Of the front page, 0"])


def test_a_files_page_leads_to_its_conversations(user, library, page, address):
    library.capture(user.conversation().fix_vat().path)
    page.goto(address + "#view=graph")
    page.get_by_text("shop/pricing.py (1)").click()
    page.get_by_role("link", name="Conversations about this file").click()
    expect(page).to_have_url(re.compile(r"#view=timeline&file=shop%2Fpricing\.py$"))
    expect(page.locator("main a[href*='conversation=']").first).to_be_visible()


def test_the_log_names_projects_in_local_time_even_when_one_is_damaged(user, browser, address):
    user.remember("Kept")
    user.prompt("anything", cwd=add_project(user, "work/api"))
    add_to_log(user, f"{OLD_ERROR} project={user.id}")
    (user.folder / "db.sqlite").write_bytes(b"no database" * 1_000)
    with browser.new_page(timezone_id="Asia/Bangkok") as page:
        page.goto(f"{address}#view=memories")
        expect(page.locator("main")).to_contain_text("somtum doctor")
        page.get_by_role("link", name="Log", exact=True).click()
        newest = page.locator(".log li").first
        expect(newest.locator("> *")).to_have_text(
            [
                re.compile(r"Mar 2, 2026, 3:30:05\sAM"),
                "shop",
                "session_start",
                "Error: the disk is full",
            ]
        )
        expect(page.locator(".log")).not_to_contain_text("api")
        page.get_by_role("link", name="Show all projects").press("Enter")
        expect(page.locator(".log")).to_contain_text("api")
        page.get_by_label("Project", exact=True).select_option(label="api")
        expect(page.locator(".log")).not_to_contain_text("shop")
        page.get_by_role("link", name="Show only errors").press("Enter")
        expect(page.locator("main")).to_contain_text("No errors")


def test_the_views_fit_a_phone(user, library, page, address):
    path = "deep/" * 20 + "file.py"
    library.remember("Far down", files=[path])
    add_ledger(user)
    add_to_log(user, f"{OLD_ERROR} in {path} project={user.id}")
    page.set_viewport_size({"width": 360, "height": 700})
    for view, shown in {
        "charts": ".figure",
        "log": ".log",
        "graph": ".file-list .row",
        f"graph&file={path}": ".file-page .row",
    }.items():
        page.goto(f"{address}#view={view}")
        expect(page.locator(shown).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="All files").press("Enter")
    expect(page.locator(".file-list .row")).to_be_visible()
    page.get_by_label("Find a file").press("ArrowDown")
    expect(page.locator(".file-list .row")).to_be_focused()
