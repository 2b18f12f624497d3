"""The machines that users really have."""

import json
import os

import pytest
from support.conversation import Conversation
from support.real_client import run_client
from support.user import User

from somtum.core.project import below

NOT_UTF8 = [
    {"LANG": "C", "LC_ALL": "C"},
    {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    {"PYTHONIOENCODING": "cp1252"},
]


@pytest.mark.parametrize("locale", NOT_UTF8)
def test_a_locale_that_is_not_utf8_changes_nothing(user, locale):
    user.env |= locale
    rule = "ห้ามแก้ไฟล์ใบกำกับภาษีเด็ดขาด 🚫"
    talk = user.conversation().ask(rule).edit("เอกสาร/ภาษี.py").say("รับทราบ")
    user.run("init", "-y")
    user.end_turn(talk, "PreCompact")
    user.remember("ตะกร้าอยู่ใน Redis")

    assert user.titles() == ["ตะกร้าอยู่ใน Redis", rule] and user.titles("search", "ตะกร้า") == [
        "ตะกร้าอยู่ใน Redis"
    ]
    assert rule in user.prompt("แก้ไฟล์ใบกำกับภาษีได้ไหม") and rule in user.run("list").stdout
    assert user.json("import", "-", stdin=user.run("export").stdout)["skipped"] == 2
    assert "ERROR" not in user.log()


def test_the_real_client_works_in_awkward_paths(tmp_path, claude_program):
    user = User(tmp_path / 'o\'brien "ดี" $HOME', remote=None, project="my shop; ร้าน")
    user.env |= {"CLAUDE_CONFIG_DIR": str(user.home / ".claude"), "SOMTUM_HOME": str(user.data)}
    user.run("init", "-y")
    options = {"project": user.project, "home": user.home, "client": claude_program}
    run_client("Why is the zanzibar flag needed?", replies=["It gates partial refunds."], **options)
    user.settle()
    assert run_client("Does the zanzibar flag gate refunds?", **options).reached_model(
        "Agent: It gates partial refunds"
    )


def test_a_folder_whose_name_is_not_utf8_works(user):
    folder = os.fsdecode(bytes(user.home) + b"/caf\xe9")
    os.mkdir(folder)
    user.remember("The zanzibar flag gates refunds", cwd=folder)
    user.run("init", "-y", cwd=folder)
    assert len(user.json("projects", cwd=folder)) == 1 and user.titles(
        "search", "zanzibar", cwd=folder
    )


def test_a_windows_transcript_gives_relative_paths(user):
    talk = Conversation(user.home / "windows.jsonl", "C:\\Users\\Dev\\shop").ask(
        "Raise the VAT rate"
    )
    talk.tool(
        "Edit", file_path="c:\\users\\dev\\shop\\src\\pricing.py", old_string="a", new_string="b"
    ).say("Raised the VAT rate.")
    talk.path.write_bytes(b"\xef\xbb\xbf" + talk.path.read_bytes().replace(b"\n", b"\r\n"))
    user.run("capture", talk.path)
    assert user.json("list")[0]["files"] == ["src/pricing.py"]
    assert below("C:\\shop", "C:\\shopping\\a.py") is None


def test_a_project_reached_through_a_symlink_is_the_same_project(user, library):
    (link := user.home / "link").symlink_to(user.project)
    library.capture(Conversation(user.home / "talk.jsonl", link).fix_vat().path)
    assert user.json("list", cwd=link)[0]["files"] == ["shop/pricing.py"]
    assert user.told("pre_read", cwd=link, tool_input={"file_path": str(link / "shop/pricing.py")})


def test_a_projects_own_modules_cannot_stand_in_for_ours(user):
    for name in ("json", "somtum", "sqlite3"):
        user.write(f"{name}.py", "raise SystemExit(2)")
    user.end_turn(user.conversation().fix_vat())
    assert len(user.titles()) == 1


def test_a_closed_pipe_is_no_error(user):
    records = "\n".join(
        json.dumps({"kind": "other", "title": str(number), "body": "x" * 999})
        for number in range(300)
    )
    user.run("import", "-", stdin=records)
    assert len(user.json("export")) == 300
    user.prefix = ["sh", "-c", '"$@" | head -c 10', "sh"]
    assert user.run("export").stderr == ""
