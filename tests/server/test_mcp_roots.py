"""A client that starts the server outside the project can name the project as a root."""

import json
import nturl2path
from subprocess import PIPE

import anyio
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from support.user import SOMTUM

from somtum.core.project import locate
from somtum.server.mcp import roots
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


@pytest.mark.e2e
def test_a_root_may_be_a_bare_path(user, library):
    library.remember("The zanzibar flag gates refunds")

    def send(server, **message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()

    with user.start("mcp", cwd=user.home, stdin=PIPE, stdout=PIPE) as server:
        client = {"clientInfo": {"name": "cursor", "version": "1"}, "capabilities": {"roots": {}}}
        send(server, id=1, method="initialize", params={"protocolVersion": "2025-06-18", **client})
        server.stdout.readline()
        send(server, method="notifications/initialized")
        call = {"name": "recall", "arguments": {"query": "zanzibar"}}
        send(server, id=2, method="tools/call", params=call)
        asked = json.loads(server.stdout.readline())
        send(server, id=asked["id"], result={"roots": [{"uri": str(user.project)}]})
        assert b"gates refunds" in server.stdout.readline()


def test_an_escaped_drive_letter_is_a_drive(monkeypatch):
    monkeypatch.setattr(roots, "url2pathname", nturl2path.url2pathname)
    assert roots.path_of("file:///c%3A/work/my%20shop") == "C:\\work\\my shop"


def test_roots_that_cannot_be_asked_for_are_logged(user):
    (session := Offering()).can_send_request = False
    assert anyio.run(Roots(locate(str(user.home))).project, session).root == str(user.home)
    assert "roots cannot be asked for" in user.log()
