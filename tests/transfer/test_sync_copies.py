"""A purge, and the copies that file-sync tools make in a folder remote."""

import json

import pytest

COPIES = (
    "{stem} (conflicted copy){suffix}",
    "{stem} (Ploy's conflicted copy 2026-03-10){suffix}",
    "{stem}.sync-conflict-20260310-101500-ABCDEFG{suffix}",
    "{stem}-DESKTOP-4F2K{suffix}",
    "{stem} (1){suffix}",
    "{stem} 2{suffix}",
    "{stem}{suffix}.Conflict",
    "Copy of {stem}{suffix}",
)


@pytest.mark.parametrize("late", [False, True], ids=["before the purge", "after it"])
def test_purged_text_leaves_every_copy_and_the_rest_stays(user, tmp_path, late):
    user.set("sync.remote", tmp_path)
    memory_id = user.remember("The zanzibar flag")
    user.remember("Quokkas stay")
    user.run("sync")
    (file,) = tmp_path.glob("sync/*.jsonl")
    content = file.read_bytes()
    user.run("purge", memory_id)
    if late:
        user.run("sync")
    copies = [file.with_name(each.format(stem=file.stem, suffix=file.suffix)) for each in COPIES]
    copies.append(tmp_path / "observations.desk (conflicted copy).jsonl")
    for copy in copies:
        copy.write_bytes(content)
    (cut := file.with_stem(f"{file.stem} (2)")).write_bytes(content[: content.index(b" flag")])

    said = user.run("sync").stderr
    assert all(copy.name in said and "Quokkas" in copy.read_text() for copy in copies)
    assert cut.name in said and user.holders_of("zanzibar", tmp_path) == []
    assert user.run("sync").stderr == ""


def test_a_purged_conversation_leaves_a_copy_of_the_journal(user, tmp_path):
    user.set("sync.remote", tmp_path)
    user.set("sync.journal", "true")
    talk = user.conversation().fix_vat()
    user.run("capture", talk.path)
    user.run("sync")
    (file,) = tmp_path.glob("sync/*.journal")
    (copy := file.with_stem(f"{file.stem} (1)")).write_bytes(file.read_bytes())
    assert "VAT" in copy.read_text()
    user.run("purge", talk.session)
    assert copy.name in user.run("sync").stderr and user.holders_of("VAT ", tmp_path) == []


def test_what_cannot_be_erased_is_named(user, tmp_path):
    record = {"id": "A", "kind": "other", "title": "The zanzibar flag", "body": ""}
    (tmp_path / "observations.elsewhere.jsonl").write_text(json.dumps(record) + "\n")
    user.set("sync.remote", tmp_path)
    user.run("sync")
    (unreadable := tmp_path / "sync/0123456789ab.0.1.0123456789ab (1).jsonl").write_bytes(b"\xff")
    user.run("purge", "A")
    said = user.run("sync").stderr
    assert "observations.elsewhere.jsonl" in said and unreadable.name in said
