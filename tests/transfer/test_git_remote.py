import json
import os
import shutil
import socket
import subprocess

import pytest
from support import faults, git_server, need, servers

from somtum.core.errors import RemoteError
from somtum.transfer.remotes.git import GitMailbox


@pytest.fixture(scope="module")
def ssh():
    need(servers.SSHD, "OpenSSH's sshd")
    with servers.sshd() as folder:
        yield folder


@pytest.fixture
def bare(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", "--template=", tmp_path / "notes"], check=True)
    return tmp_path / "notes"


@pytest.fixture
def web(bare):
    need(shutil.which("openssl"), "OpenSSL")
    with git_server.https(bare.parent) as server:
        yield server


@pytest.fixture
def pair(new_user, bare):
    users = new_user(), new_user()
    for user in users:
        user.set("sync.remote", f"git+file://{bare}")
    return users


def sync(*users):
    for user in users:
        user.run("sync")


def encrypt(*users):
    key = users[0].run("sync", "key").stdout
    for user in users:
        user.run("sync", "key", "--set", "-", stdin=key)
        user.set("sync.encrypt", "true")


def branches(user, bare):
    return user.git("for-each-ref", "--format=%(refname:short)", cwd=bare).split()


def at_tip(user, bare):
    return user.git("grep", "-h", "", f"somtum-sync/{user.id}", cwd=bare)


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_projects_own_repository_serves_and_only_gains_a_branch(pair, bare):
    one, two = pair
    one.commit(**{"cart.py": "one"})
    one.git("push", "-q", bare, "main")
    one.write("cart.py", "staged")
    one.git("add", "cart.py")
    one.remember("Carts live in Redis ร้าน")
    two.remember("Refunds need a flag")
    before = snapshot(one.project)
    # As they are set inside a git hook.
    inherited = {"GIT_DIR": f"{one.project}/.git", "GIT_INDEX_FILE": f"{one.project}/.git/index"}
    one.run("sync", env=inherited)
    sync(two, one)

    assert one.titles() == two.titles() and len(one.titles()) == 2
    assert snapshot(one.project) == before
    assert branches(one, bare) == ["main", f"somtum-sync/{one.id}"]
    assert one.git("rev-parse", "main", cwd=bare) == one.git("rev-parse", "main")
    commits = one.git("rev-list", "--all", cwd=bare)
    assert one.json("sync")["transferred"] == 0
    assert one.git("rev-list", "--all", cwd=bare) == commits


@pytest.mark.parametrize("ending", ["", "#main"])
def test_one_repository_serves_every_project(new_user, bare, ending):
    user = new_user()
    user.run("config", "set", "sync.remote", f"git+file://{bare}{ending}", "--global")
    for folder in (user.project, user.home):
        user.remember(f"Of {folder.name}", cwd=folder)
        user.run("sync", cwd=folder)
    assert [name.split("/")[0] for name in branches(user, bare)] == ["somtum-sync"] * 2
    assert user.json("sync")["remote_count"] == 1


def test_a_name_joins_projects_whose_ids_differ(new_user, bare):
    one, two = new_user(remote=None), new_user(remote=None)
    one.remember("Without a remote")
    for user in (one, two):
        user.run("sync", "--remote", f"git+file://{bare}#shop")
    assert two.titles() == ["Without a remote"] and branches(one, bare) == ["somtum-sync/shop"]
    refusal = one.run("sync", "--remote", f"git+file://{bare}#../main", status=1).stderr
    assert "only letters" in refusal


@pytest.mark.parametrize(
    ("is_first", "is_encrypted", "pushes_before"),
    [(True, False, 0), (False, False, 0), (True, True, 0), (True, True, 1)],
)
def test_a_push_that_loses_a_race_goes_on_top(
    pair, monkeypatch, is_first, is_encrypted, pushes_before
):
    one, two = pair
    if is_encrypted:
        encrypt(one, two)
    if not is_first:
        sync(one)
    one.remember("On one")
    two.remember("On two")
    pushes, push = [], GitMailbox._push

    def after_a_rival(mailbox, *given):
        pushes.append(mailbox)
        if len(pushes) == pushes_before + 1:
            sync(two)
        push(mailbox, *given)

    monkeypatch.setattr(GitMailbox, "_push", after_a_rival)
    sync(one)
    assert pushes[pushes_before + 1] is not pushes[pushes_before]
    sync(two, one)
    assert one.titles() == two.titles() == ["On two", "On one"]


@pytest.mark.e2e
def test_four_devices_that_push_at_once_all_succeed(new_user, bare):
    users = [new_user() for _ in range(4)]
    for user in users:
        user.set("sync.remote", f"git+file://{bare}")
    for turn in range(2):
        for number, user in enumerate(users):
            user.remember(f"Note {turn} of device {number}")
        processes = [user.start("sync") for user in users]
        assert [process.wait() for process in processes] == [0] * 4
    sync(*users, *users)
    assert [len(user.titles()) for user in users] == [8] * 4


def test_the_users_git_settings_change_nothing(pair, bare):
    one, two = pair
    hooks = one.home / "hooks"
    for name in ("pre-push", "pre-commit", "commit-msg", "post-index-change"):
        script(hooks / name, "exit 1")
    (one.home / "attributes").write_text("* text eol=crlf filter=broken\n")
    (one.home / "ignore").write_text("*\n")
    (one.home / ".gitconfig").write_text(
        f"[core]\nhooksPath={hooks}\nautocrlf=true\nsafecrlf=true\n"
        f"attributesFile={one.home}/attributes\nexcludesFile={one.home}/ignore\n"
        '[filter "broken"]\nclean=false\nsmudge=false\nrequired=true\n'
        "[user]\nuseConfigOnly=true\n[commit]\ngpgSign=true\n[gpg]\nprogram=false\n"
        "[push]\ngpgSign=true\ndefault=nothing\npushOption=ci.skip\nfollowTags=true\n"
        "[fetch]\nprune=true\npruneTags=true\n[transfer]\nfsckObjects=true\n"
        "[safe]\nbareRepository=explicit\n[color]\nui=always\n[init]\ndefaultBranch=trunk\n"
    )
    one.env |= {"GIT_AUTHOR_NAME": "Ploy", "LANGUAGE": "de", "TZ": "Asia/Bangkok"}
    for user, title in ((one, "First"), (two, "Second"), (one, "Third")):
        user.remember(title)
        sync(user)
    sync(two)
    assert one.titles() == two.titles() == ["Third", "Second", "First"]
    log = two.git("log", "--all", "--date=format:%z", "--format=%an %ae %cn %ad %s", cwd=bare)
    assert set(log.splitlines()) == {"Somtum somtum@invalid Somtum +0000 Sync [skip ci]"}


def test_an_encrypted_repository_learns_no_name(pair, bare):
    one, two = pair
    encrypt(one, two)
    one.set("sync.journal", "true")
    one.end_turn(one.conversation().ask("Why is the zanzibar flag set?").say("It gates refunds."))
    sync(one, two)
    assert two.titles() == one.titles() != []
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=bare
    )
    seen = objects.decode("latin-1") + " ".join(branches(one, bare))
    names = ("zanzibar", "example/shop", one.id, "dev@example", "Dev <", socket.gethostname() + ">")
    assert [name for name in names if name in seen] == []


def test_turning_encryption_on_clears_the_plain_branch_and_warns_of_its_history(pair, bare):
    one, two = pair
    one.remember("The zanzibar flag")
    sync(one, two)
    encrypt(one)
    assert "history" in one.run("sync").stderr
    two.remember("Also zanzibar")
    two.run("sync", status=1)
    assert "zanzibar" not in at_tip(one, bare)
    encrypt(one, two)
    sync(two, one)
    assert len(one.titles()) == 2


def test_a_refused_push_is_named_and_repeated(pair, bare):
    one, two = pair
    one.remember("Kept")
    hook = script(bare / "hooks/pre-receive", "echo Closed for the weekend; exit 1")
    assert "Closed for the weekend" in one.run("sync", status=1).stderr
    hook.unlink()
    sync(one, two)
    assert two.titles() == ["Kept"]
    missing = one.run("sync", "--remote", f"git+file://{bare}-typo", status=1).stderr
    assert "does not appear to be a git repository" in missing


def test_a_purge_leaves_the_tip_the_history_and_the_home_though_a_push_fails(
    pair, bare, monkeypatch
):
    one, two = pair
    memory_id = one.remember("The zanzibar flag")
    one.remember("Kept")
    sync(one, two)
    # What a killed sync leaves.
    one.git("clone", "-q", "--bare", bare, one.folder / "git/0badc0de")
    one.run("purge", memory_id)
    assert os.listdir(one.folder / "git") == []

    push = GitMailbox._push

    def failing_once_it_erases(mailbox, *given):
        if None in mailbox._changes.values():
            raise RemoteError(mailbox.label, "the network went away")
        push(mailbox, *given)

    with monkeypatch.context() as patch:
        patch.setattr(GitMailbox, "_push", failing_once_it_erases)
        one.run("sync", status=1)
    sync(one, two)
    assert "Kept" in at_tip(one, bare) and "zanzibar" not in at_tip(one, bare)
    assert os.listdir(one.folder / "git") == os.listdir(two.folder / "git") == []
    history = one.git("log", "--all", "-p", cwd=bare)
    assert "Kept" in history and "zanzibar" not in history
    assert one.titles() == two.titles() == ["Kept"]


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ("origin", "git+https://github.com/example/shop.git"),
        ("backup", "./backup"),
        ("{bare}", "git+file://{bare}"),
        ("{bare}/shop", "git+file://{bare}"),
        ("file://{bare}", "git+file://{bare}"),
        (".git", "git+file://{project}/.git"),
        ("https://me:s3cret@127.0.0.1/shop", "git+https://***@127.0.0.1/shop"),
        ("git+http://127.0.0.1/shop", "git+https://127.0.0.1/shop"),
        ("ssh://git@127.0.0.1:22/shop.git", "git+ssh://git@127.0.0.1:22/shop.git"),
        ("git@127.0.0.1:me/shop.git", "git+ssh://git@127.0.0.1/me/shop.git"),
        ("me@127.0.0.1:shop.git", "git+ssh://me@127.0.0.1/~/shop.git"),
    ],
)
def test_a_repository_or_a_bare_word_is_refused_with_the_right_address(user, bare, given, advice):
    given, advice = (each.format(bare=bare, project=user.project) for each in (given, advice))
    user.remember("Private")
    before = snapshot(user.project), snapshot(bare)
    user.run("config", "set", "sync.remote", given, "--global")
    for flags in ([], ["--remote", given]):
        words = user.run("sync", *flags, status=1).stderr.split()
        assert advice in [word.rstrip(".") for word in words]
    assert (snapshot(user.project), snapshot(bare)) == before


def test_a_word_that_is_a_folder_is_one(user):
    user.remember("Kept")
    (user.project / "box").mkdir()
    assert [user.json("sync", "--remote", each)["transferred"] for each in ("box", "./new")] == [
        1,
        1,
    ]


@pytest.mark.e2e
def test_a_killed_sync_loses_and_doubles_nothing(new_user):
    faults.kill_two_way_sync(new_user(), new_user(), over_git=True, encrypted=False, kills=2)


@pytest.mark.e2e
def test_over_ssh(pair, bare, ssh):
    one, two = pair
    one.env["PATH"] = f"{ssh}:{one.env['PATH']}"
    two.git("config", "--global", "core.sshCommand", ssh / "ssh")
    for number, user in enumerate(pair):
        user.set("sync.remote", f"git+ssh://newhost{bare}")
        user.remember(f"Note {number}")
    sync(one, two, one)
    assert one.titles() == two.titles() == ["Note 1", "Note 0"]
    for path in (bare, f"{bare}/<id>"):
        refusal = one.run("sync", "--remote", f"newhost:{path}", status=1).stderr
        assert refusal.split()[-1] == f"git+ssh://newhost{bare}"
    assert "refused" in one.run("sync", "--remote", "git+ssh://deadhost/notes", status=1).stderr


def over_https(user, web, login=""):
    user.git("config", "--global", "http.sslCAInfo", web.certificate)
    user.set("sync.remote", f"git+https://{login}{web.host}/notes")


@pytest.mark.e2e
def test_over_https_large_files_are_fetched_only_once(pair, bare, web):
    one, two = pair
    one.git("config", "uploadpack.allowFilter", "true", cwd=bare)
    login = f"{git_server.USER}:{git_server.PASSWORD}@"
    over_https(one, web, login)
    over_https(two, web)
    two.git("config", "--global", "credential.helper", "store")
    (two.home / ".git-credentials").write_text(f"https://{login}{web.host}\n")
    bodies = (" ".join(map(str, os.urandom(5000))) for _ in range(60))
    lines = (json.dumps({"kind": "other", "title": body[:40], "body": body}) for body in bodies)
    one.run("import", one.write("obs.jsonl", "\n".join(lines)))
    sync(one, two)
    first, web.bytes_sent = web.bytes_sent, 0
    two.remember("One more")
    sync(two, one)
    assert [len(user.titles("list", "-k", 99)) for user in pair] == [61, 61]
    assert web.bytes_sent < first / 10


@pytest.mark.e2e
@pytest.mark.parametrize("login", ["ploy:wr0ng-pass@", "ploy:x@wr0ng-pass@", "wr0ng-pass@"])
def test_the_background_never_asks_and_no_password_is_shown_or_logged(user, web, login):
    asker = script(user.home / "ask", f"touch {user.home}/asked")
    user.env |= {"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker)}
    # A proxy on loopback, since git takes what follows a stray @ for a host.
    if login.count("@") > 1:
        user.git("config", "--global", "http.proxy", f"127.0.0.1:{servers.free_port()}")
    over_https(user, web, login)
    user.set("sync.enabled", "true")
    user.hook("session_start")
    user.settle()
    notice = user.hook("session_start", session="next")["systemMessage"]
    user.settle()
    shown = [user.run(*each, status=None) for each in (["sync"], ["status"], ["config", "get"])]
    assert "Could not sync" in notice and "Could not sync" in shown[0].stderr
    assert "wr0ng-pass" not in notice + "".join(each.stdout + each.stderr for each in shown)
    assert user.holders_of("wr0ng-pass") == [str(user.folder / "config.json")]
    assert not (user.home / "asked").exists()


@pytest.mark.e2e
def test_in_a_terminal_git_may_ask(user, web):
    over_https(user, web, f"{git_server.USER}@")
    user.git("config", "--global", "credential.helper", "store")
    user.remember("Kept")
    with user.terminal("sync") as child:
        child.expect("Password for")
        child.sendline(git_server.PASSWORD)
        child.expect("sent 1")
