"""What `somtum review` says of a memory's files."""

import pytest


def note_on(user, library, count):
    names = [f"part{number}.py" for number in range(count)]
    user.commit(**{name: f"value_of_{name[:-3]} = compute({name!r})\n" for name in names})
    library.remember("The parts share one cache", files=names)
    return names


@pytest.mark.e2e
@pytest.mark.parametrize(("count", "deleted"), [(2, [0]), (5, [0, 1, 2, 3]), (6, [5]), (1, [0])])
def test_each_deleted_file_is_named_until_the_user_keeps_the_memory(user, library, count, deleted):
    names = note_on(user, library, count)
    gone = [names[number] for number in deleted]
    user.git("rm", *gone)
    user.commit()
    (found,) = user.json("review")
    assert found["files"] == [{"path": name, "change": "deleted"} for name in gone]
    assert f"{gone[0]} was deleted" in found["reason"]
    with user.terminal("review") as terminal:
        terminal.expect(r"\[f\]orget")
        terminal.sendline("k")
    assert user.json("review") == []
    assert not user.json("search", "cache")[0].get("label")
    for name in sorted(set(names) - set(gone))[:1]:
        user.write(name, "something = entirely_different()\n")
        assert user.json("review")[0]["reason"] == f"{name} was rewritten"


def test_a_moved_folder_is_not_reported_as_having_nothing_to_review(user):
    old, new = user.home / "old", user.home / "new"
    old.mkdir()
    user.remember("Kept in the old place", cwd=old)
    old.rename(new)
    result = user.run("review", cwd=new)
    assert f"{old} is gone" in result.stderr and "Nothing" not in result.stdout
