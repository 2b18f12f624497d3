"""A large import can be searched at once, and leaves its Markdown copies to the worker."""

import json

import pytest

from somtum.app.runtime import lifecycle
from somtum.app.worker import runner
from somtum.core.state import job_queue
from somtum.store import memory_writer
from somtum.store.markdown import copies

IDS = [f"memory-number-{number:04}" for number in range(7)]


def lines(ids, **fields):
    records = (
        {"id": each, "kind": "other", "title": f"Note on shelf{each[-1]}", "body": each, **fields}
        for each in ids
    )
    return "".join(json.dumps(record) + "\n" for record in records)


def copied(user):
    return sorted(file.stem for file in user.folder.glob("memories/*/*.md"))


@pytest.fixture
def work(user, monkeypatch):
    """Imports IDS as if they were many. The worker runs only when the test calls this."""
    monkeypatch.setattr(lifecycle, "_MOST_COPIED_AT_ONCE", 2)
    monkeypatch.setattr(copies, "_OWED_AT_ONCE", 3)
    monkeypatch.setattr(memory_writer, "_ROWS_IN_A_STATEMENT", 3)
    monkeypatch.setattr(job_queue, "start_worker", lambda: None)
    user.run("import", "-", stdin=lines(IDS))
    monkeypatch.setenv("SOMTUM_HOME", str(user.data))
    yield runner.drain
    runner.drain()


def test_it_is_found_at_once_and_copied_later(user, work):
    assert [each["id"] for each in user.json("search", "shelf5")] == [IDS[5]]
    assert copied(user) == [] and IDS[5] in (user.folder / "index.md").read_text(encoding="utf-8")
    work()
    assert copied(user) == IDS and job_queue.waiting() == []


def test_what_is_forgotten_or_purged_meanwhile_gets_no_copy(user, work):
    user.run("forget", IDS[0])
    user.run("purge", IDS[1])
    work()
    assert copied(user) == IDS[2:]


def test_a_second_import_adds_to_what_is_owed(user, work):
    more = [f"{each}-more" for each in IDS]
    user.run("import", "-", stdin=lines(more) + lines(["memory-that-was-forgotten"], deleted_at=1))
    assert "memory-that-was-forgotten" in (user.folder / "endings.jsonl").read_text("utf-8")
    work()
    assert copied(user) == sorted(IDS + more)


def test_the_doctor_writes_what_is_owed(user, work):
    assert "each with its Markdown copy" in user.run("doctor", status=None).stdout
    assert copied(user) == IDS


def test_an_id_that_is_known_purged_or_given_twice_is_skipped(user, work):
    user.run("purge", IDS[1])
    done = user.run(
        "import", "-", stdin=lines(["new-a", "new-a", IDS[0], IDS[1], "new-a", "new-b"])
    )
    assert "imported: 2, skipped: 4" in done.stdout
