import http.client
import json
from urllib.parse import urlsplit

from playwright.sync_api import expect
from support.stores import fill


def fetch(address, path, method="GET", token=True, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(
        method,
        path + ("&" if "?" in path else "?") + (parts.query if token else "token=wrong"),
        headers=headers,
    )
    return connection.getresponse()


def test_a_request_needs_the_token_and_our_own_host_and_origin(user, address):
    memory_id = user.remember("Kept")
    for method, path in (
        ("GET", "/"),
        ("GET", "/api/data"),
        ("GET", "/static/x/app.js"),
        ("DELETE", f"/api/memories/{memory_id}"),
    ):
        assert fetch(address, path, method, token=False).status == 401
        assert fetch(address, path, method, Host="example.com").status == 403
        assert fetch(address, path, method, Origin="http://example.com").status == 403
    assert user.titles() == ["Kept"]
    assert "default-src 'none'" in fetch(address, "/").headers["Content-Security-Policy"]
    assert fetch(address, "/api/data?project=../x").status == 400
    assert (
        "--port"
        in user.run("serve", "--no-open", "--port", urlsplit(address).port, status=1).stderr
    )


def test_the_originals_routes_keep_their_shapes(user, library, address):
    first, *_ = fill(library)
    library.remember("Also about pricing, in a title that is long", files=first.files)
    data = json.load(fetch(address, "/api/data"))
    assert (
        list(data["stats"]) == ["projectId", "memories", "tokensSaved", "tokensSpent"]
        and data["memories"][0]["embedding"] is None
    )
    assert (
        data["graph"]["nodes"][0]["label"] == "Also about pricing, in a ti..."
        and len(data["graph"]["edges"]) == 1
    )
    assert list(json.load(fetch(address, "/api/stats/full"))) == [
        "kindBreakdown",
        "topFiles",
        "retrieval",
        "cache",
    ]
    assert list(json.load(fetch(address, "/api/search?q=redis&k=900"))["results"][0]) == [
        "id",
        "score",
        "observation",
        "source",
    ]
    assert [json.load(fetch(address, f"/api/memories/{first.id}", "DELETE")) for _ in range(2)] == [
        {"ok": True},
        {"ok": False},
    ]


def test_every_empty_view_says_what_to_do(page, address):
    page.goto(f"{address}#view=memories")
    for view, advice in {
        "Timeline": "somtum backfill",
        "Review": "Nothing to review",
        "Injections": "somtum why",
        "Graph": "names a file",
        "Charts": "New memories",
        "Log": "somtum doctor",
        "Memories": "somtum init",
        "Overview": "somtum brief --update",
    }.items():
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("main")).to_contain_text(advice)


def test_add_edit_pin_forget_and_undo_by_keyboard(user, page, address):
    page.goto(f"{address}#view=memories")
    expect(page.locator(".list")).to_contain_text("No memories yet")
    page.keyboard.press("n")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("empty")
    page.keyboard.type("ตะกร้าอยู่ใน Redis")
    page.get_by_label("Text, in Markdown").fill("They **expire** weekly.")
    page.get_by_label("Title").press("Enter")
    expect(page.locator(".text strong")).to_have_text("expire")

    page.keyboard.press("e")
    page.get_by_label("Title").fill("Carts live in Valkey")
    page.keyboard.press("Enter")
    expect(page.locator(".version")).to_contain_text("ตะกร้าอยู่ใน Redis")
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.keyboard.press("f")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert user.titles() == []
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".row")).to_have_count(1)
    assert user.titles("list", "--pinned") == ["Carts live in Valkey"]


def test_search_filters_and_other_projects(user, library, page, address):
    fill(library)
    user.remember("Of another project", cwd=user.home)
    page.goto(f"{address}#view=memories")
    expect(page.locator(".row")).to_have_count(5)
    page.keyboard.press("j")
    expect(page.locator("article h1")).to_contain_text("ใบกำกับภาษี")
    page.keyboard.press("/")
    page.keyboard.type("webho")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_label("Filter by kind").select_option("bugfix")
    page.get_by_role("link", name="clear the filters").click()
    expect(page.locator(".row")).to_have_count(5)
    page.get_by_label("Filter by file").fill("shop/auth.py")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_label("Project").select_option(label="home")
    expect(page.locator("article h1")).to_have_text("Of another project")


def test_review_injections_and_graph_show_real_data(user, library, page, address):
    file = user.write("serve.py", "engine = load('zanzibar')")
    library.remember("We serve zanzibar with vLLM", files=["serve.py"])
    user.prompt("How is zanzibar served?")
    file.unlink()
    page.goto(address + "#view=injections")
    expect(page.locator("section.sent")).to_contain_text("matched")
    page.get_by_role("link", name="Graph").click()
    expect(page.locator(".graph path")).to_have_count(1)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Still true").click()
    expect(page.locator("main")).to_contain_text("Nothing to review")


def test_text_is_never_markup_and_a_narrow_dark_window_fits(user, library, page, address):
    attack = "<img src=x onerror=alert(1)><script>alert(1)</script>"
    library.remember(
        f"{attack} [a](javascript:alert(1)) ![b](http://example.com/b.png) {'w' * 300}",
        title=attack,
        files=[attack],
        tags=[attack],
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for view in ("graph", "memories"):
        page.goto(f"{address}#view={view}")
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".list .row").click()
    expect(page.locator(".text")).to_be_visible()
    assert page.locator("main :is(img, script, [href^=javascript])").count() == 0
    backgrounds = set()
    for _ in range(2):
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.locator("#theme").click()
    assert len(backgrounds) == 2
