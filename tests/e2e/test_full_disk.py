"""Reading from a disk that has no byte left, or that cannot be written at all."""

import json
import subprocess
from contextlib import contextmanager
from urllib.request import Request, urlopen

import pytest
from support import faults
from support.mcp_client import McpClient
from support.user import SOMTUM


@contextmanager
def small_disk(folder):
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system takes privileges")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_everything_can_be_read_from_a_full_disk(user):
    with small_disk(user.data):
        kept = user.remember("The zanzibar flag gates refunds")
        user.end_turn(user.conversation().fix_vat())
        user.prompt("zanzibar refunds")  # It leaves upkeep to be done.
        subprocess.run(["dd", "if=/dev/zero", f"of={user.data}/ballast"], capture_output=True)

        for command in (
            ["list"],
            ["search", "zanzibar"],
            ["show", kept],
            ["export"],
            ["export", "--all", "--journal"],
        ):
            assert "zanzibar" in user.run(*command).stdout
        assert "VAT" in user.run("timeline").stdout
        assert (
            user.json("status")["stored"]["memories"] == user.json("projects")[0]["memories"] == 2
        )
        for command in (["stats"], ["why", "zanzibar refunds"]):
            user.run(*command)
        with McpClient([SOMTUM, "mcp"], user.project, user.env) as server:
            assert "zanzibar" in json.dumps(server.use("recall", query="zanzibar"))
            assert "zanzibar" in json.dumps(server.use("get", ids=[kept]))
        with user.dashboard() as (_, address):
            base, _, token = address.partition("/?token=")
            request = Request(
                f"{base}/api/memories?token={token}", headers={"Authorization": f"Bearer {token}"}
            )
            with urlopen(request) as reply:
                assert b"zanzibar" in reply.read()
        assert "free space" in user.run("remember", "No room", status=1).stderr

        (user.data / "ballast").unlink()
        user.remember("Room again")
        faults.assert_whole(user, 3)


def test_a_home_that_cannot_be_written_can_be_read(user):
    user.remember("The zanzibar flag gates refunds")
    user.settle()
    with faults.read_only(user):
        assert user.titles("search", "zanzibar") == user.titles() != []
