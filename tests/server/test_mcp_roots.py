"""A client that starts the server outside the project can name the project as a root."""

import json

import anyio
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from support.user import SOMTUM

from somtum.core.project import locate
from somtum.server.mcp.roots import Roots, choose


@pytest.mark.e2e
def test_tools_follow_the_clients_roots_and_keep_the_last_when_it_fails(user, library):
    library.remember("The zanzibar flag gates refunds")
    (other := user.home / "other").mkdir()
    answers = [
        types.ListRootsResult(roots=[types.Root(uri=user.project.as_uri())]),
        types.ErrorData(code=types.INTERNAL_ERROR, message="No"),
        types.ListRootsResult(roots=[types.Root(uri=other.as_uri())]),
    ]

    async def list_roots(_context):
        return answers.pop(0)

    async def count_results():
        server = StdioServerParameters(
            command=str(SOMTUM), args=["mcp"], cwd=user.home, env=user.env
        )
        async with (
            stdio_client(server) as streams,
            ClientSession(*streams, list_roots_callback=list_roots) as client,
        ):
            await client.initialize()
            found = [await client.call_tool("recall", {"query": "zanzibar"}) for _ in range(3)]
        return [len(json.loads(each.content[0].text)["results"]) for each in found]

    assert anyio.run(count_results) == [1, 1, 0]
    assert "named no roots" in user.log()


def test_the_first_root_that_exists_is_chosen_unless_the_server_started_in_one(user):
    (notes := user.home / "ส้ม ตำ 100%").mkdir()
    (inner := notes / "inner").mkdir()
    uris = [(user.home / "gone").as_uri(), notes.as_uri(), user.project.as_uri()]
    outside = locate(str(user.home))
    assert choose(outside, uris).root == str(notes)
    assert choose(outside, uris[:1]) is outside and choose(outside, []) is outside
    for started_in in (locate(str(inner)), locate(str(user.project))):
        assert choose(started_in, uris) is started_in


def test_the_client_is_not_asked_from_a_checkout_or_a_named_project(user, monkeypatch):
    assert anyio.run(Roots(locate(str(user.project))).project, Offering()).id == user.id
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(user.home))
    assert anyio.run(Roots(locate(str(user.home))).project, Offering()).root == str(user.home)


class Offering:
    """A session that offers roots, and has no way to ask for them."""

    client_capabilities = types.ClientCapabilities(roots=types.RootsCapability())
    can_send_request = True
