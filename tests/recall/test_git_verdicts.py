"""What git says became of a thread's work."""

import pytest

MOJIBAKE = "The CSV export shows mojibake for Thai names, can you fix it?"
RETRIES = "Add automatic retries on 502 from the payment gateway"


def by_ann(user, *arguments):
    user.git("-c", "user.name=Ann", *arguments)


@pytest.fixture
def fixed(user):
    user.commit("Start", **{"export.py": "import csv\n"})
    talk = user.conversation().ask(MOJIBAKE)
    talk.write("export.py", "import csv\nstream.write(BYTE_ORDER_MARK)\n").run("pytest")
    user.end_turn(
        talk.say(
            "Fixed the mojibake in the CSV export by writing a mark first, and the repro passes."
        )
    )
    user.commit("Fix mojibake in the export")
    assert "commit" not in user.prompt(MOJIBAKE, session="before")
    by_ann(user, "revert", "--no-commit", "HEAD")
    reason = f"This reverts commit {user.git('rev-parse', 'HEAD')}.\n\nThe bank's importer chokes. Do not re-add this."
    by_ann(user, "commit", "-m", f'Revert "Fix mojibake in the export"\n\n{reason}')


def test_a_revert_is_told_with_the_thread_and_listed_for_review(user, fixed):
    told = user.prompt(MOJIBAKE)
    assert "repro passes" in told and "reverted by commit" in told and "by Ann" in told
    assert told.count("Do not re-add this") == 1
    assert user.json("timeline")[0]["ending"] == "reverted"
    assert "reverted by commit" in user.json("search", "mojibake")[0]["label"]
    assert "Do not re-add this" in user.json("review")[0]["reason"]


def test_a_revert_that_was_reverted_is_no_verdict(user, fixed):
    user.git("revert", "--no-edit", "HEAD")
    assert "repro passes" in (told := user.prompt(MOJIBAKE)) and "reverted by" not in told
    assert user.json("review") == []


def test_a_revert_on_another_branch_is_no_verdict(user, fixed):
    user.git("checkout", "-qb", "release", "HEAD~")
    assert "repro passes" in (told := user.prompt(MOJIBAKE)) and "reverted by" not in told


CONFIG = "RETRY_LIMIT = 3\nTIMEOUT = {}\nPOOL_SIZE = 8\ndef fetch_report(): ...\n"


@pytest.mark.parametrize("answer", ["`TIMEOUT = 120`", "TIMEOUT at 120 seconds, up from 30"])
def test_a_value_that_a_commit_changed_is_corrected(user, answer):
    ask = "The report download times out, raise the timeout"
    user.commit("Start", **{"config.py": "TIMEOUT = 30\n"})
    talk = user.conversation().ask(ask).write("config.py", CONFIG.format(120)).run("pytest")
    user.end_turn(talk.say(f"The report download now has {answer}."))
    user.commit("Raise the timeout")
    assert "Changed on" not in user.prompt(ask, session="before")
    user.commit("Stay under the balancer's limit", **{"config.py": CONFIG.format(55)})
    told = user.prompt(ask)
    assert "TIMEOUT is now 55" in told and "Stay under the balancer's limit" in told
    assert "balancer" in user.json("review")[0]["reason"]


def test_a_name_is_marked_once_no_file_has_it(user):
    ask = "Where is the monthly report downloaded?"
    user.commit("Start", **{"config.py": CONFIG.format(1), "cli.py": "fetch_report()\n"})
    user.end_turn(
        user.conversation()
        .ask(ask)
        .say("The monthly report is downloaded by `fetch_report`, with retries.")
    )
    user.commit("Drop the command", **{"cli.py": "pass\n"})
    assert (
        "`fetch_report`" in (told := user.prompt(ask, session="before")) and "no longer" not in told
    )
    user.commit("Rename", **{"config.py": CONFIG.format(1).replace("fetch_", "load_")})
    assert "`fetch_report` is no longer in the code" in user.prompt(ask)


@pytest.fixture
def spike(user):
    user.commit("Start", **{"pay.py": "charge(order)\n"})
    user.git("checkout", "-qb", "spike")
    talk = user.conversation(branch="spike").ask(RETRIES)
    talk.write("pay.py", "for attempt in range(3):\n    charge_again(order)\n").run("pytest")
    user.end_turn(
        talk.say("Automatic retries on 502 caused double charges at the payment gateway.")
    )


@pytest.mark.parametrize("was_committed", [True, False])
def test_a_deleted_branch_is_a_dead_end_everywhere(user, spike, was_committed):
    user.commit("Retry") if was_committed else user.git("checkout", "--", ".")
    user.git("checkout", "-q", "main")
    user.git("branch", "-qD", "spike")
    user.git("checkout", "-qb", "other")
    for ask in (RETRIES, "what did we try for the 502s?"):
        told = user.prompt(ask, session=ask)
        assert "double charges" in told and "dead end: its branch spike was deleted" in told
    assert user.json("timeline")[0]["ending"] == "dead end"


@pytest.mark.parametrize("way", ["squashed", "rebased", "renamed"])
def test_work_that_outlived_its_branch_is_no_dead_end(user, spike, way):
    user.commit("Retry")
    user.git("checkout", "-qb", "older", "main")
    user.git("checkout", "-q", "main")
    user.commit("Meanwhile", **{"notes.md": "other work\n"})
    if way == "renamed":
        user.git("branch", "retries", "spike")
    else:
        user.git(*(["merge", "--squash"] if way == "squashed" else ["cherry-pick"]), "spike")
        user.commit("Merge")
    user.git("branch", "-qD", "spike")
    for branch in ("main", "older"):
        user.git("checkout", "-q", branch)
        assert "double charges" in (told := user.prompt(RETRIES, session=branch))
        assert "dead end" not in told and user.json("timeline")[0]["ending"] == "done"


def test_a_live_branch_is_told_with_its_label_when_it_is_the_subject(user, spike):
    user.commit("Retry")
    user.git("checkout", "-q", "main")
    assert "from the unmerged branch spike" in user.prompt(RETRIES)


def test_what_another_window_has_just_done_is_labelled(user):
    user.hook("session_start")
    user.end_turn(user.conversation().fix_vat())
    ask = "Is VAT rounded per line in the cart?"
    assert "just done in another window" in user.prompt(ask)
    user.hook("session_start", session="later")
    assert "rounds once" in (told := user.prompt(ask, session="later")) and "window" not in told
