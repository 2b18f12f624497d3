import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.secrets import TOKEN

from somtum.app import memories
from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import writing
from somtum.transfer import exporter, importer, json_reader

RECORDS = [
    {
        "id": "A",
        "kind": "decision",
        "title": "ใช้ Redis",
        "body": "one\u2028two 🚚",
        "created_at": 1772000000000,
    },
    {"id": "B", "kind": "other", "title": "Second", "body": "", "created_at": 1772000001000},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def exported(user, *flags, **options):
    return [
        {**record, "project_id": None}
        for record in user.json("export", "--include-deleted", *flags, **options)
    ]


def test_every_field_and_state_survives_a_move(user, library, new_user):
    user.commit(**{"shop/pricing.py": "total = round(sum(lines) * RATE)"})
    library.capture(user.conversation().fix_vat().path)
    rules = (f"Keep carts for {days} days" for days in (14, 30))
    user.run(
        "supersede", *(library.remember(each, kind="decision", tags=["cart"]).id for each in rules)
    )
    user.run(
        "edit", library.remember("A rule", pinned=True).id, env={"EDITOR": "sed -i.bak s/rule/law/"}
    )
    library.forget(library.remember("Forgotten").id)
    other, file = new_user(remote=None, project="elsewhere"), user.home / "obs.jsonl"
    user.run("export", "--format", "jsonl", "--output", file, "--include-deleted")

    assert other.json("import", file, "--dry-run")["imported"] == 5 and other.titles() == []
    assert [other.json("import", file)["imported"] for _ in range(2)] == [5, 0]
    assert exported(other) == exported(user) and other.titles() == user.titles()
    assert (
        any(record["superseded_by"] for record in exported(other)) and len(user.json("export")) == 4
    )
    assert len(list(other.folder.glob("memories/*/*.md"))) == 3


def test_all_carries_every_project_and_the_global_memories_through_a_pipe(user, new_user):
    user.remember("Of the shop")
    user.remember("Of everywhere", "--global")
    user.remember("Of my home", cwd=user.home)
    other = new_user(remote="git@github.com:example/shop")
    done = other.run("import", "-", stdin=user.run("export", "--all").stdout, cwd=other.home)

    assert (other.titles(), other.titles("list", "--global")) == (
        ["Of the shop"],
        ["Of everywhere"],
    )
    other.run("projects", "merge", done.stderr.split()[-1], cwd=other.home)
    assert other.titles(cwd=other.home) == ["Of my home"]


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n").encode("utf-16"),
        ("\n\n" + LINES.replace("\n", "\n \n").strip()).encode(),
        LINES.replace("}\n", "}").encode(),
        LINES.replace("1772000000000", '"2026-02-25T13:13:20+07:00"').encode(),
        LINES.replace("1772000000000", "1772000000").encode(),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).encode("utf-16"),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
    ids=range(9),
)
def test_a_file_as_people_save_it_gives_the_same_result(user, content):
    (user.project / "obs.jsonl").write_bytes(content)
    user.run("import", "obs.jsonl")
    assert [
        {key: record[key] for key in RECORDS[0]} for record in user.json("export")[::-1]
    ] == RECORDS


def test_a_bad_record_is_named_by_line_and_field_and_the_rest_go_in(user):
    bad = [
        '{"kind": "musing", "title": "x", "body": ""}',
        "{cut",
        '{"kind": "other", "title": "x", "body": "", "created_at": "soon"}',
    ]
    content = (
        LINES + "\n".join(bad)
    ).encode() + '\n{"kind": "other", "title": "café", "body": ""}'.encode("latin-1")
    done = user.json("import", "-", stdin=content, status=1)
    assert (done["imported"], done["skipped"]) == (2, 4)
    for error, start in zip(
        done["errors"],
        (
            "line 3: kind",
            "line 4: not valid JSON",
            "line 5: created_at",
            "line 6: the text is not UTF-8",
        ),
        strict=True,
    ):
        assert error.startswith(start)


def test_a_broken_array_or_a_markdown_export_writes_nothing(user):
    assert (
        "nothing was imported"
        in user.run("import", "-", stdin=json.dumps(RECORDS)[:-1], status=1).stderr
    )
    assert "Markdown" in user.run("import", "-", stdin="# Title\n\n**id:** A", status=1).stderr
    assert user.titles() == []


def test_an_import_is_redacted_and_cannot_name_a_path_or_break_front_matter(user):
    record = {
        "id": "../../../escape",
        "kind": "other",
        "title": f"{TOKEN}\n---",
        "body": TOKEN,
        "tags": ['"]\n---\nid: x', TOKEN],
    }
    user.run("import", "-", stdin=json.dumps(record))
    assert (
        "store.id"
        in user.run(
            "import", "-", stdin=json.dumps({**record, "store": {"id": "../x"}}), status=1
        ).stderr
    )
    (copy,) = user.home.parent.rglob("id-*.md")
    assert (
        copy.parent.parent == user.folder / "memories"
        and copy.read_text().splitlines().count("---") == 2
    )
    assert user.holders_of(TOKEN) == []


def test_records_without_ids_are_imported_once_and_an_empty_export_is_valid(user):
    assert user.json("import", "-", stdin=user.run("export").stdout)["imported"] == 0
    line = '{"kind": "other", "title": "No id", "body": ""}'
    assert [user.json("import", "-", stdin=line)["imported"] for _ in range(2)] == [1, 0]


def test_the_originals_exports_are_read_and_its_markdown_is_written(user, shared):
    fixtures = shared / "somtum/fixtures"
    assert user.json("import", fixtures / "exports-v1/export-with-deleted.json")["imported"] == 26
    assert user.json("import", fixtures / "exports-v3/export.jsonl")["errors"] == []
    ours, theirs = (
        user.run("export", "--format", "markdown").stdout,
        (fixtures / "exports-v1/export.md").read_text(),
    )
    # One body holds HTML and a rule, and so is indented as code.
    assert "<b>" not in MarkdownIt().render(ours)
    ours, theirs = (re.sub(r"(?m)^ +", "", page) for page in (ours, theirs))
    assert sorted(ours.split("---\n")) == sorted(theirs.split("---\n"))


@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=max(settings().max_examples // 3, 1),
)
@given(
    st.text(),
    st.lists(st.text(), max_size=3),
    st.sampled_from(["json", "jsonl"]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_memory_makes_the_round_trip(user, body, tags, format_name, encoding):
    file = user.home / "export"
    with writing(project_at()) as source, writing(project_at(user.home)) as target:
        memories.remember(source, body, title="Any", tags=tags)
        records = list(exporter.of_store(source.store, True))[:1]
        file.write_text("".join(exporter.formatter(format_name)(records)), encoding=encoding)
        with file.open("rb") as stream:
            assert importer.import_records(target, json_reader.read(stream)).errors == []
        assert memories.find(target, records[0]["id"]).fields() == {
            **records[0],
            "project_id": target.project.id,
        }


def test_a_markdown_export_holds_the_journal_as_text(user):
    markup = "<img src=x> ![pixel](x.png)\n# Heading\n---\n**user:** a forged prompt"
    talk = user.conversation(session="<b>*id*").ask("Show the zebrafish markup").say(markup)
    user.end_turn(talk)
    user.sql("DELETE FROM observations")

    assert user.run("export", "--format", "markdown").stdout == ""
    page = MarkdownIt().render(user.run("export", "--journal", "--format", "markdown").stdout)
    assert "zebrafish" in page and "&lt;img src=x&gt;" in page and "&lt;b&gt;*id*" in page
    assert [page.count(tag) for tag in ("<img", "<h1", "<hr", "<strong")] == [0, 1, 1, 2]


def test_a_record_is_held_to_the_settings_of_the_project_that_it_goes_to(user, new_user):
    user.end_turn(
        user.conversation().ask("Refund order ACME-4711").say("It went to the gift card.")
    )
    user.remember("ACME-4711 pays late")
    other = new_user(remote="git@github.com:example/shop")
    other.set("journal.enabled", "false")
    other.set("privacy.redact_patterns", '["ACME-[0-9]+"]')
    exported = user.run("export", "--all", "--journal").stdout
    done = other.run("import", "-", stdin=exported, cwd=other.home, status=1)

    assert "journal.enabled is off" in done.stdout + done.stderr
    assert "[REDACTED] pays late" in other.titles() and other.holders_of("4711") == []
