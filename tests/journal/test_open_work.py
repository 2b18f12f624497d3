"""Open work closes on facts alone, or on somebody's word."""

from datetime import UTC, datetime, timedelta

import pytest

FAILING = "uv run pytest tests/shop/test_cart.py::test_vat -q"


def open_texts(user):
    return [each["text"] for each in user.json("work")]


@pytest.mark.parametrize(
    ("command", "branch", "closes"),
    [
        ("pytest tests/shop/test_cart.py::test_vat", "main", True),
        ("pytest -q tests/shop/test_cart.py", "main", True),
        ("python -m pytest ./tests/ 2>&1 | tail", "main", True),
        ("pytest", "main", True),
        ("pytest", "other", False),
        ("pytest --collect-only", "main", False),
        ("pytest -k login", "main", False),
        ("pytest tests/blog/test_cart.py", "main", False),
    ],
)
def test_a_failure_is_closed_by_a_run_that_covers_it(user, command, branch, closes):
    talk = user.conversation().ask("Fix the cart").edit("cart.py")
    user.run("capture", talk.run(FAILING, "E   KeyError: vat", failed=True).path)
    later = user.conversation("later", branch=branch).ask("Check it").run(command).say("It passes.")
    user.run("capture", later.path)
    assert bool(open_texts(user)) != closes


def test_the_limit_counts_only_the_work_of_the_period(user):
    for days, todo in ((10, "Migrate the table"), (1, "Email the receipt")):
        talk = user.conversation(f"talk-{days}", start=datetime.now(UTC) - timedelta(days=days))
        user.run(
            "capture", talk.ask(f"Plan: {todo}").todos(**{todo: "pending"}).say("Planned.").path
        )

    found = user.json("timeline", "--open", "--until", "5d", "--limit", "1")
    assert [each["text"] for each in found] == ["Migrate the table"]


def test_words_close_nothing(user):
    talk = user.conversation().ask("Fix the login bug").read("login.py").interrupt()
    talk.ask("Plan the move").todos(**{"Migrate the table": "pending"}).say("Planned.")
    talk.ask("Make the login button blue, and migrate the table").edit("login.py")
    user.end_turn(talk.say("Fixed the login button. I did not migrate the table."))
    assert open_texts(user) == ["Migrate the table", "Fix the login bug"]


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        (
            "Add coupons",
            "Added.\n\nStill to do:\n- Email the receipt\n- Translate the errors\n\nBye.",
        ),
        ("Add coupons", "## Remaining work\n\n1. Email the receipt\n2. Translate the errors"),
        (
            "Stop here. For tomorrow: (1) Email the receipt, (2) Translate the errors.",
            "Good night.",
        ),
    ],
)
def test_a_plain_list_opens_work(user, ask, answer):
    user.end_turn(user.conversation().ask(ask).say(answer))
    assert open_texts(user) == ["Email the receipt", "Translate the errors"]


def test_a_long_list_is_kept_whole(user):
    todos = {f"Port module {number}": "pending" for number in range(14)}
    user.end_turn(user.conversation().ask("Port it all").todos(**todos).say("Planned."))
    assert open_texts(user) == list(todos) and "lists all 14" in user.told("session_start")


def test_an_item_can_be_closed_and_reopened_on_every_device(user, new_user, tmp_path):
    talk = (
        user.conversation()
        .ask("Plan it")
        .todos(**{"Email the receipt": "pending", "Translate": "pending"})
    )
    user.end_turn(talk)
    first, second = (each["item"] for each in user.json("work"))
    assert first[-11:] in user.told("session_start") and user.use("get", ids=[first])["passages"]
    user.run("work", "--done", first[-11:])
    assert user.use("mark_work", id=second, state="dismissed")["text"] == "Translate"
    user.end_turn(talk.say("Planned."))
    assert [each["state"] for each in user.json("work", "--closed")] == ["done", "dismissed"]
    other = new_user()
    for each in (user, other):
        each.set("sync.remote", str(tmp_path))
        each.set("sync.journal", "true")
        each.run("sync", "push" if each is user else "pull")
    assert open_texts(other) == []
    other.run("work", "--reopen", first)
    other.run("sync", "push")
    user.run("sync", "pull")
    assert open_texts(user) == ["Email the receipt"]
    assert "no item" in user.run("work", "--done", "nope", status=1).stderr
