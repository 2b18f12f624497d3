"""What was corrected, superseded or ruled out is labelled wherever it is read."""

import json

import pytest


@pytest.fixture
def talk(user):
    talk = user.conversation().ask("Move the invoice jobs to a queue")
    talk.write("jobs.py", "QUEUE = connect('zebrafish')\n")
    talk.say("The invoice jobs now run on the zebrafish queue, because it retries.")
    user.end_turn(talk)
    return talk


def edit(user, memory_id, substitution):
    user.run("edit", memory_id, env={"EDITOR": f"sed -i -e '{substitution}'"})


def labels_everywhere(user, talk):
    (found,) = user.json("search", "--journal", "zebrafish")
    shown, (got,) = user.json("show", found["id"]), user.use("get", ids=[found["id"]])["passages"]
    everywhere = [
        *(found, shown, *shown["before"], got, *got["before"]),
        *user.json("show", talk.session)["passages"],
        *user.json("blame", "jobs.py:1")["turns"],
        *user.use("recall", query="zebrafish")["passages"],
        *user.use("recall", since="1d")["passages"],
    ]
    return {each.get("label", "") for each in everywhere}


@pytest.mark.parametrize("how", ["edit", "supersede"])
def test_a_corrected_memory_labels_its_turn(user, talk, how):
    old = user.json("list")[0]["id"]
    if how == "edit":
        edit(user, old, "s/zebrafish/quokka/g")
        label = f"corrected in {old}"
    else:
        user.run("supersede", old, new := user.remember("Billing uses Procrastinate"))
        label = f"superseded by {new}"

    assert labels_everywhere(user, talk) == {label}
    for command in ("search --journal zebrafish", f"show {old}.1", f"show {talk.session}"):
        assert label in user.run(*command.split()).stdout
    assert label in user.run("blame", "jobs.py").stdout


def test_a_change_of_kind_or_an_undone_supersession_is_no_correction(user, talk):
    old = user.json("list")[0]["id"]
    edit(user, old, "s/^kind:.*/kind: command/")
    user.run("supersede", old, user.remember("Billing uses Procrastinate"))
    user.run("restore", old)
    assert user.json("show", old)["kind"] == "command"
    assert labels_everywhere(user, talk) == {""}


def test_what_a_turn_ruled_out_is_labelled_and_is_not_given_as_a_reason(user, new_user):
    talk = user.conversation().ask("Why is the export slow?")
    talk.say("The export is slow because the zebrafish index is missing.")
    talk.write("export.py", "BATCH_SIZE = 500\n").say("It was the quokka batch size.")
    user.end_turn(talk)
    turn = user.json("export", "--journal")[-1]
    guess = next(each for each in turn["passages"] if "zebrafish" in each["text"])
    turn["facts"]["ruled_out"] = [guess["step"]]
    other = new_user()
    other.run("import", "-", stdin=json.dumps(turn))

    said = other.json("show", talk.session)["passages"]
    assert [(each["text"], each["label"]) for each in said if "label" in each] == [
        (guess["text"], "its edit did not help")
    ]
    assert other.json("blame", "export.py")["turns"][0]["why"] == "It was the quokka batch size."
