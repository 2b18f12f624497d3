"""A running dashboard, and a page of it in Chromium."""

import re
import shutil

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright
from support import need

# The browser logs these even where the page explains them.
_REFUSED = re.compile("status of (400|404|409)")


@pytest.fixture
def address(user):
    with user.dashboard() as (process, found):
        listening = [
            each.laddr.ip
            for each in psutil.Process(process.pid).net_connections()
            if each.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        yield found


@pytest.fixture(scope="module")
def browser():
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, address):
    page, troubles = browser.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on(
        "console",
        lambda message: None if _REFUSED.search(message.text) else troubles.append(message.text),
    )
    page.on(
        "request",
        lambda request: troubles.append(request.url) if "127.0.0.1" not in request.url else None,
    )
    expect.set_options(timeout=20_000)
    yield page
    page.close()
    assert troubles == []
