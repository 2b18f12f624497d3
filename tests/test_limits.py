"""Each limit from both sides. The 256 MB and 100,000-memory ones are trials."""

import json

import pytest

pytestmark = pytest.mark.e2e

LIMIT = 32 * 2**20


@pytest.fixture(autouse=True)
def capped(user):
    user.prefix = ["sh", "-c", 'ulimit -v 700000; ulimit -t 60; exec "$@"', "sh"]


@pytest.mark.parametrize(("size", "stored"), [(100_000, 1), (100_001, 0)])
def test_one_memory(user, size, stored):
    body = ("ข้าว " * size)[: size - 1] + "x"
    done = user.run("remember", "-", stdin=body, status=1 - stored)
    imported = user.json(
        "import",
        "-",
        stdin=json.dumps({"kind": "other", "title": "Long", "body": body}),
        status=1 - stored,
    )
    assert len(user.titles()) == 2 * stored
    assert stored or ("100,000" in done.stderr and "100,000" in imported["errors"][0])


@pytest.mark.parametrize("over", [0, 1])
def test_a_hook_payload(user, over):
    user.remember("The zanzibar flag gates refunds")
    start = '{"prompt": "zanzibar refunds'
    printed = user.run(
        "hook", "pre_prompt", stdin=start + " " * (LIMIT - len(start) - 2 + over) + '"}'
    ).stdout
    assert ("zanzibar" in printed, "limit of 32 MB" in user.log()) == (not over, bool(over))


@pytest.mark.parametrize("over", [0, 1])
def test_a_transcript_line(user, over):
    talk = user.conversation()
    record = json.dumps({"type": "user", "message": {"content": "Never use tabs."}, "padding": ""})
    talk.path.write_text(record[:-2] + "x" * (LIMIT - len(record) + over) + '"}\n')
    assert user.json("capture", talk.fix_vat().path)["added"] == 2 - over
    assert not over or "over 32 MB" in user.log()


def test_a_line_of_an_import(user):
    good = '{"kind": "other", "title": "Good", "body": ""}\n'
    done = user.json(
        "import", "-", stdin='{"body": "' + "x" * LIMIT + '"}\n' + good + "oops", status=1
    )
    assert done["imported"] == 1 and [error[:14] for error in done["errors"]] == [
        "line 1: longer",
        "line 3: not va",
    ]
