import getpass
import json
import shutil
import socket

import psycopg
import pytest
from support import need, servers

REMOTES = ("https://github.com/example/shop.git", "git@github.com:example/shop")


@pytest.fixture(scope="module")
def ssh():
    need(servers.SSHD, "OpenSSH's sshd")
    with servers.sshd() as folder:
        yield folder


@pytest.fixture(scope="module")
def cluster():
    need(servers.INITDB, "PostgreSQL")
    with servers.postgres() as url:
        yield url


@pytest.fixture
def postgres(cluster):
    with psycopg.connect(cluster, autocommit=True) as connection:
        connection.execute("DROP TABLE IF EXISTS somtum_files")
    return cluster


@pytest.fixture
def pair(new_user):
    return [new_user(remote=remote) for remote in REMOTES]


def through(remote, *users, ssh=None):
    for user in users:
        if ssh:
            user.env["PATH"] = f"{ssh}:{user.env['PATH']}"
        user.set("sync.remote", remote)


def sync(*users):
    for user in users:
        user.run("sync")


def edit(user, memory_id, old, new):
    user.run("edit", memory_id, env={"EDITOR": f"sed -i.bak s/{old}/{new}/"})


def test_pushing_to_another_machines_project_folder_works_as_typed(pair, ssh):
    old, new = pair
    old.remember("The zanzibar flag gates refunds")
    through(f"{getpass.getuser()}@newhost:{new.data}/projects/<id>", old, ssh=ssh)
    connections = (ssh / "log").read_text().count("Accepted publickey")

    pushed = old.json("sync", "push")
    assert list(pushed)[:5] == ["direction", "local_count", "remote_count", "transferred", "remote"]
    assert (pushed["transferred"], (ssh / "log").read_text().count("Accepted publickey")) == (
        1,
        connections + 1,
    )
    assert not (new.folder / "db.sqlite").exists()
    assert "zanzibar" in new.prompt("What does the zanzibar flag gate?")

    new.end_turn(new.conversation().fix_vat())
    assert old.json("sync", "status")["unread"] == old.json("sync", "pull")["transferred"] == 1
    assert old.titles() == new.titles() and old.json("sync")["transferred"] == 0


def test_a_remotes_text_is_never_run(pair, ssh, tmp_path):
    attack = f"$(touch {tmp_path}/ran) `touch {tmp_path}/ran` ' \" \\ ร้าน"
    through(f"newhost:{tmp_path}/it's $(touch ran); ร้าน", *pair, ssh=ssh)
    memory_id = pair[0].remember(f"Title\n{attack}\nEOF\n{attack}")
    sync(pair[0])
    (mailbox,) = tmp_path.iterdir()
    (mailbox / "sync" / "$(touch ran).jsonl").write_text("touch ran")
    sync(pair[1])
    assert pair[1].json("show", memory_id)["body"] == pair[0].json("show", memory_id)["body"]
    assert not list(tmp_path.rglob("ran")) and not (ssh / "ran").exists()
    assert "not understood" in pair[0].run("sync", "--remote=-oProxyCommand=x:y", status=1).stderr


@pytest.mark.parametrize("direction", ["push", "pull", "status"])
def test_a_dead_host_is_named(user, ssh, direction):
    through("deadhost:somtum", user, ssh=ssh)
    message = user.run("sync", direction, status=1).stderr
    assert "deadhost" in message and "refused" in message


def test_any_shell_behind_ssh_carries_memories(pair, tmp_path):
    one, two = pair
    (tmp_path / "ssh").write_text("#!/bin/sh\nexec sh\n")
    (tmp_path / "ssh").chmod(0o755)
    through(f"newhost:{tmp_path}/remote", *pair, ssh=tmp_path)
    one.remember("Carts live in Redis")
    one.run("sync")
    original = {"id": "from-the-original", "kind": "other", "title": "Older", "body": "Older"}
    (tmp_path / "remote/observations.desk.jsonl").write_text(json.dumps(original))
    assert two.json("sync", "pull")["transferred"] == 2
    assert sorted(two.titles()) == ["Carts live in Redis", "Older"]


def failing_ssh(folder, complaint):
    """A stand-in that gives no output, and keeps its error file open until it is let go."""
    (folder / "ssh").write_text(f"#!/bin/sh\necho {complaint} >&2\nexec cat >/dev/null\n")
    (folder / "ssh").chmod(0o755)


def test_the_complaint_of_an_ssh_that_still_runs_is_read_whole(user, tmp_path):
    failing_ssh(tmp_path, "Connection refused.")
    through("newhost:somtum", user, ssh=tmp_path)
    assert "newhost:somtum: Connection refused. Local" in user.run("sync", status=1).stderr


def test_an_ssh_in_the_project_is_never_run(user, tmp_path):
    failing_ssh(user.project, "from the project")
    failing_ssh(tmp_path, "from the PATH")
    through("newhost:somtum", user, ssh=f".:{tmp_path}")
    assert "from the PATH" in user.run("sync", status=1).stderr


def test_a_remote_that_cannot_be_written_is_named_and_the_run_is_repeated(user, ssh, tmp_path):
    through(f"newhost:{tmp_path}", user, ssh=ssh)
    user.remember("Kept")
    (tmp_path / "sync").write_text("in the way")
    assert str(tmp_path) in user.run("sync", "push", status=1).stderr
    (tmp_path / "sync").unlink()
    assert user.json("sync", "push")["transferred"] == 1


def test_an_identity_file_that_is_nested_too_deeply_is_named(user, tmp_path):
    through(tmp_path, user)
    (tmp_path / "sync").mkdir()
    (tmp_path / "sync/mailbox.json").write_text("[" * 200_000)
    assert "sync/mailbox.json there is damaged" in user.run("sync", status=1).stderr


def test_rival_edits_agree_and_the_loser_can_be_brought_back(pair, tmp_path):
    one, two = pair
    through(tmp_path, *pair)
    memory_id = one.remember("Carts live in Redis")
    sync(one, two)
    edit(one, memory_id, "Redis", "Valkey")
    edit(two, memory_id, "Redis", "Postgres")
    sync(one, two, one)

    assert one.titles() == two.titles()
    (rival,) = (
        version
        for version in one.json("history", memory_id)
        if version["title"] != "Carts live in Redis"
    )
    assert rival["rival"] and {rival["title"], *one.titles()} == {
        "Carts live in Valkey",
        "Carts live in Postgres",
    }
    one.run("history", memory_id, "--restore", rival["number"])
    sync(one, two)
    assert two.titles() == [rival["title"]]


def test_forgetting_beats_an_edit_and_a_transcript_does_not_revive_it(pair, tmp_path):
    one, two = pair
    through(tmp_path, *pair)
    talk = one.conversation().fix_vat()
    one.run("capture", talk.path)
    memory_id = one.json("list")[0]["id"]
    sync(one, two)
    one.run("forget", memory_id)
    edit(two, memory_id, "once", "twice")
    sync(two, one, two)
    two.run("capture", talk.path)
    assert one.titles() == two.titles() == []
    two.run("restore", memory_id)
    sync(two, one)
    assert "twice" in one.titles()[0]


def test_a_purge_reaches_every_database_and_the_remote(pair, tmp_path):
    one, two = pair
    through(tmp_path, *pair)
    memory_id = one.remember("The zanzibar flag")
    one.remember("Kept")
    sync(one, two)
    edit(two, memory_id, "flag", "switch")
    sync(two)
    one.run("purge", memory_id)
    one.run("sync", "push")
    two.run("sync", "pull")
    assert (
        one.holders_of("zanzibar")
        == two.holders_of("zanzibar")
        == one.holders_of("zanzibar", tmp_path)
        == []
    )
    assert two.titles() == ["Kept"]


def test_a_damaged_file_is_named_and_is_sent_again_once_removed(pair, tmp_path):
    one, two = pair
    through(tmp_path, *pair)
    for title in ("First", "Second"):
        one.remember(title)
        sync(one)
    damaged = next(path for path in tmp_path.glob("sync/*.jsonl") if "First" in path.read_text())
    damaged.write_text(damaged.read_text().replace("First", "Frost"))
    assert damaged.name in two.run("sync", "pull", status=1).stderr
    assert two.titles() == ["Second"]
    damaged.unlink()
    sync(one, two)
    assert two.titles() == ["Second", "First"]


def test_a_copied_home_and_a_wiped_remote_lose_nothing(pair, tmp_path):
    one, two = pair
    through(tmp_path / "box", one)
    one.remember("Before")
    sync(one)
    shutil.copytree(one.data, two.data)
    one.remember("On one")
    two.remember("On two")
    sync(one, two)
    shutil.rmtree(tmp_path / "box")
    sync(two, one)
    assert one.titles() == two.titles() == ["On two", "On one", "Before"]


def test_another_projects_folder_is_refused_unless_there_is_no_remote_to_tell_by(user, new_user):
    stranger, here, there = (
        new_user(remote="https://github.com/other/thing"),
        new_user(remote=None),
        new_user(remote=None),
    )
    stranger.remember("Theirs")
    assert "other/thing" in user.run("sync", "--remote", stranger.folder, status=1).stderr
    here.remember("Without a remote")
    here.run("sync", "push", "--remote", there.home / ".somtum/projects" / there.id, status=1)
    there.remember("Already there")
    here.run("sync", "push", "--remote", there.folder)
    assert there.titles() == ["Already there", "Without a remote"]


def test_one_global_remote_serves_every_project_in_the_background(pair, tmp_path):
    for user in pair:
        user.run("config", "set", "sync.remote", tmp_path, "--global")
        user.run("config", "set", "sync.enabled", "true", "--global")
    one, two = pair
    one.remember("Of another project", cwd=one.home)
    one.run("sync", cwd=one.home)
    one.end_turn(one.conversation().fix_vat(), "SessionEnd")
    two.hook("session_start")
    two.settle()
    assert two.titles() == one.titles() != [] and len(list(tmp_path.iterdir())) == 2


def test_the_originals_files_are_read_once_and_do_not_revive_a_purge(user, tmp_path):
    record = {
        "id": "A",
        "project_id": "other",
        "kind": "other",
        "title": "From the zanzibar days",
        "body": "",
    }
    (tmp_path / f"observations.{socket.gethostname().lower().replace('.', '-')}.jsonl").write_text(
        json.dumps(record) + "\n"
    )
    through(tmp_path, user)
    assert [user.json("sync", "pull")["transferred"] for _ in range(2)] == [1, 0]
    user.run("purge", "A")
    sync(user)
    assert user.titles() == user.holders_of("zanzibar", tmp_path) == []


def test_a_team_gets_only_what_was_shared_with_its_author_and_no_pins(pair, postgres):
    me, mate = pair
    through(postgres, *pair)
    me.set("sync.author", "Ploy")
    shared = me.remember("Never touch the zanzibar migrations", "--pin")
    private = me.remember("My private quokka note")
    me.remember("Deploy with make ship", "--kind", "command")
    me.run("share", shared)
    sync(me, mate)
    assert mate.json("show", shared)["author"] == "Ploy" and len(mate.titles()) == 1
    assert "Standing rules" not in mate.told("session_start")
    mate.run("pin", shared)
    me.set("sync.share_kinds", '["command"]')
    edit(me, shared, "touch", "edit")
    sync(me, mate, me)
    assert (
        len(mate.titles()) == 2
        and mate.titles("list", "--pinned") == me.titles("list", "--pinned") != []
    )

    me.run("purge", shared)
    sync(me, mate)
    with psycopg.connect(postgres) as db:
        stored = b"".join(content for (content,) in db.execute("SELECT content FROM somtum_files"))
    assert b"make ship" in stored and not any(
        text.encode() in stored for text in ("zanzibar", "quokka", private)
    )


def test_a_teams_password_is_never_shown_or_logged(user, postgres):
    wrong = postgres.replace(servers.PASSWORD, "wr0ng-pass")
    through(wrong, user)
    user.set("sync.enabled", "true")
    user.hook("session_start")
    user.settle()
    shown = (
        user.run("sync", status=1).stderr
        + user.hook("session_start", session="next")["systemMessage"]
    )
    shown += (
        user.run("config", "get").stdout + user.run("sync", "--json", "--remote", postgres).stdout
    )
    assert (
        "authentication failed" in shown
        and "wr0ng-pass" not in shown
        and servers.PASSWORD not in shown
    )
    user.settle()
    assert user.holders_of("wr0ng-pass") == [str(user.folder / "config.json")]
    assert user.holders_of("wr0ng-pass", user.project) == []
