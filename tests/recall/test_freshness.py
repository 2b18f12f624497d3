import itertools
import os
import time

import pytest

PROMPT = "How do we serve the zanzibar model?"
CODE = "".join(f"serve_step_{number} = zanzibar.load({number})\n" for number in range(30))
WINDOWS = map(str, itertools.count())


def told(user, **payload):
    return user.prompt(PROMPT, session=next(WINDOWS), **payload)


@pytest.fixture
def on_a_branch(user, library):
    """A memory made on a branch, whose two commits follow it. The checkout is back on main."""
    user.commit(**{"base.py": "base = 1\n"})
    user.git("checkout", "-qb", "topic")
    library.remember("Serve the zanzibar model with `make serve`")
    user.commit(**{"serve.py": CODE})
    user.commit(Makefile="serve:\n\tpython serve.py\n")
    assert told(user)
    user.git("checkout", "-q", "main")
    user.commit(**{"other.py": "other = 2\n"})


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(
    "way",
    [
        ["merge", "--no-edit", "topic"],
        ["merge", "--squash", "topic"],
        ["cherry-pick", "main..topic"],
    ],
)
def test_a_branchs_memory_is_labelled_until_its_work_arrives(user, on_a_branch, way, deleted):
    assert "unmerged branch topic" in told(user)
    assert "unmerged branch topic" in user.json("search", "zanzibar")[0]["label"]
    user.git(*way)
    user.commit()
    if deleted:
        user.git("branch", "-D", "topic")
    assert "make serve" in told(user)
    assert "label" not in user.json("search", "zanzibar")[0]


def test_an_ordinary_prompt_starts_no_git(user, on_a_branch):
    user.git("merge", "--squash", "topic")
    user.commit()
    user.hook("session_start")
    user.settle()
    assert told(user, env={"PATH": os.devnull})


@pytest.fixture
def about_code(user, library):
    user.commit(**{"serve.py": CODE})
    return library.remember(
        "We serve the zanzibar model with vLLM", kind="decision", files=["serve.py"]
    )


def test_a_small_edit_or_a_reformatting_retires_nothing(user, about_code):
    user.commit(**{"serve.py": "import os\n" + CODE.replace(" = ", "=").replace("(3)", "(33)")})
    assert "vLLM" in told(user) and "outdated" not in told(user)
    assert user.json("review") == []


@pytest.mark.parametrize("committed", [False, True])
def test_a_memory_follows_a_rename(user, about_code, committed):
    user.git("mv", "serve.py", "engine.py")
    if committed:
        user.commit()
        user.git("mv", "engine.py", "inference.py")
        user.commit()
    assert "vLLM" in told(user) and "outdated" not in told(user)
    name = "inference.py" if committed else "engine.py"
    assert "vLLM" in user.told("pre_read", tool_input={"file_path": str(user.project / name)})


def test_rewritten_code_marks_a_memory(user, about_code):
    user.write("serve.py", "engine = sglang.Engine()\n")
    assert "may be outdated" in told(user)
    assert [(each["id"], each["suggestion"]) for each in user.json("review")] == [
        (about_code.id, "forget")
    ]


def test_removed_code_holds_a_memory_back_but_search_finds_it(user, library, about_code):
    (user.project / "serve.py").unlink()
    library.remember("Moved zanzibar model serving to SGLang")
    assert "SGLang" in told(user) and "vLLM" not in told(user)
    assert "removed" in user.json("search", "vLLM")[0]["label"]


@pytest.mark.parametrize(
    ("last_file", "label"),
    [(CODE, ""), ("engine = sglang.Engine()\n", "rewritten"), (None, "removed")],
    ids=["kept", "rewritten", "deleted"],
)
def test_the_last_of_many_files_decides_when_the_rest_are_deleted(user, library, last_file, label):
    files = [f"part{number}.py" for number in range(6)]
    user.commit(**dict.fromkeys(files, CODE))
    library.remember("We serve the zanzibar model with vLLM", files=files)
    for file in files:
        (user.project / file).unlink()
    if last_file:
        user.write(files[-1], last_file)
    assert user.json("search", "vLLM")[0].get("label", "").rpartition(" ")[2] == label


def test_an_imported_memory_has_no_verdict(user):
    user.commit()
    record = '{"kind": "other", "title": "Serve the zanzibar model", "body": "",'
    record += ' "files": ["gone.py"], "git_branch": "theirs", "git_commit": "--help"}'
    user.run("import", "-", stdin=record)
    assert "Serve the zanzibar model" in told(user)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Keep carts for 14 days", "Keep carts for 30 days"),
        ("Always squash commits before merging", "Never squash commits before merging"),
        ("Use npm for installs", "Use pnpm instead of npm for installs"),
        ("We use vLLM for inference", "Switched from vLLM to SGLang for inference"),
        ("Use Jest for unit tests", "We no longer use Jest; unit tests run on Vitest"),
        ("Deploy target", "Deploy target"),
        ("Use yarn, not bun", "Use bun, not yarn"),
        (
            "Always deploy to staging from the develop branch",
            "From now on, deploy to staging from main, not develop",
        ),
    ],
)
def test_a_newer_decision_is_told_after_the_older_and_neither_is_labelled(user, library, old, new):
    for title, month in ((old, "March"), (new, "June")):
        library.remember(f"{title}. As agreed in {month}.", title=title, kind="decision")
        time.sleep(0.002)
    assert len(user.json("list")) == 2
    told = user.prompt(f"{old}?")
    assert told.index("in March") < told.index("in June")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Fix login timeout on Android", "Fix login timeout on iOS"),
        ("Support iOS 16 widgets", "Support iOS 17 widgets"),
        ("Use npm to publish the SDK", "Use pnpm instead of npm for installs"),
        ("Carts live in Redis", "Moved sessions from Redis to Postgres"),
        ("Use pnpm, never npm, for installs", "Use pnpm instead of npm for installs"),
    ],
)
def test_a_lookalike_replaces_nothing(user, library, old, new):
    for title in (old, new):
        library.remember(title, kind="decision")
    assert user.titles() == [new, old]


def test_in_a_monorepo_the_current_package_comes_first(user):
    for name, runner in (("a", "Jest"), ("b", "Vitest")):
        folder = user.write(f"pkg/{name}/package.json", "{}").parent
        user.remember(
            f"Snapshot suites run with {runner}",
            "--title",
            "Snapshot runner",
            "--kind",
            "decision",
            cwd=folder,
        )
    assert len(user.titles("search", "snapshot")) == 2
    for name, own in (("a", "Jest"), ("b", "Vitest")):
        context = user.prompt(
            "Which runner do snapshot suites use?", session=name, cwd=user.project / "pkg" / name
        )
        assert f"in pkg/{name}] Snapshot runner\n  Snapshot suites run with {own}" in context
        assert (
            own
            in user.json(
                "show", user.json("search", "snapshot", cwd=user.project / "pkg" / name)[0]["id"]
            )["body"]
        )


def test_review_lets_the_user_decide(user, library, about_code):
    user.write("serve.py", "engine = sglang.Engine()\n")
    library.capture(user.conversation().ask("Never touch the migrations folder.").say("OK.").path)
    with user.terminal("review") as terminal:
        terminal.expect(r"\[p\]in")
        terminal.sendline("p")
        terminal.expect(r"\[f\]orget")
        terminal.sendline("k")
    assert user.titles("list", "--pinned") == ["Never touch the migrations folder"]
    assert "outdated" not in told(user)
    assert user.json("review") == []
