"""What programs and stored homes rely on. The snapshots make a change to the interface show.

After one, record it: `SOMTUM_RECORD=1 scripts/test tests/test_compatibility.py`.
"""

import inspect
import json
import os
import runpy
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import ROOT
from support.decisions import ABOUT_REFUNDS
from support.user import SOMTUM

import somtum
from somtum.core.config.keys import KEYS
from somtum.hooks.dispatcher import HOOKS
from somtum.server.web import legacy_routes, routes

FIXTURES = ROOT / "tests/fixtures"
RECORDING = bool(os.environ.get("SOMTUM_RECORD"))
GENERATOR = runpy.run_path(str(ROOT / "scripts/generate.py"))


def assert_matches(name, lines):
    file, lines = FIXTURES / f"{name}.txt", set(lines)
    promised = set(file.read_text(encoding="utf-8").splitlines()) if file.exists() else set()
    if RECORDING:
        file.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
    else:
        assert sorted(promised - lines) == [], (
            "these are gone; say so in CHANGELOG.md, and record it"
        )
        assert sorted(lines - promised) == [], "these are new; record them"


def shape(value, path):
    if isinstance(value, dict):
        return [line for key, inner in value.items() for line in shape(inner, f"{path}.{key}")]
    if isinstance(value, list):
        return [f"{path}[]", *(line for inner in value for line in shape(inner, f"{path}[]"))]
    return [path if value is None else f"{path}: {type(value).__name__}"]


def test_commands_flags_hooks_settings_and_routes():
    lines = [f"hook {name}" for name in HOOKS] + [f"setting {name}" for name in KEYS]
    lines += [
        f"route {method} {path}" for method, path, _ in (*routes.FOR_SCRIPTS, *legacy_routes.ROUTES)
    ]
    for name, command in GENERATOR["commands"]():
        assert command.help and f"Example: {name}" in command.epilog
        lines += [
            name,
            *(
                f"{name} {flag}"
                for each in command.params
                for flag in (*each.opts, *each.secondary_opts)
            ),
        ]
    assert_matches("interface", lines)


def test_the_public_library():
    lines = [*somtum.__all__, *(f"Memory.{name}" for name in somtum.Memory.__annotations__)]
    members = {
        "open": somtum.open,
        **{name: each for name, each in vars(somtum.Somtum).items() if name[0] != "_"},
    }
    for name, member in members.items():
        parameters = inspect.signature(member).parameters.values() if callable(member) else ()
        lines += [
            name,
            *(
                f"{name}({each.replace(annotation=each.empty)}: {each.kind.name})"
                for each in parameters
            ),
        ]
    assert_matches("library", lines)


def test_the_mcp_tools(user):
    with user.mcp() as server:
        tools = {
            tool["name"]: tool["inputSchema"] for tool in server.request("tools/list")["tools"]
        }
    lines = [
        f"{name} requires {sorted(schema.get('required', []))}" for name, schema in tools.items()
    ]
    assert_matches(
        "mcp",
        lines
        + [
            f"{name} takes {each}"
            for name, schema in tools.items()
            for each in schema["properties"]
        ],
    )


@pytest.fixture
def released_home(user):
    shutil.copytree(FIXTURES / "format-1/home", user.data)
    shutil.copytree(FIXTURES / "format-1/remote", user.home / "remote")
    return json.loads((FIXTURES / "format-1/export.json").read_bytes())


def test_a_home_and_a_remote_of_format_1_open_whole(user, new_user, released_home):
    def as_then(records):
        return [
            {key: record[key] for key in then}
            for record, then in zip(records, released_home, strict=True)
        ]

    assert as_then(user.json("export", "--include-deleted")) == released_home
    assert (
        user.titles("list", "--global")
        and user.json("cache", "list")
        and user.json("config", "get", "cache.mode") == "answer"
    )
    assert "rounds once" in user.prompt(
        "Is VAT rounded per line in the cart?"
    ) and "ห้าม" in user.told("session_start")
    other = new_user()
    other.run("sync", "--remote", user.home / "remote")
    assert as_then(other.json("export", "--include-deleted")) == released_home


def records_of(export):
    """The one fact that format 3 no longer keeps is a guess from wording, and nothing a user stored."""
    records = [json.loads(line) for line in export.splitlines()]
    for record in records:
        record.get("facts", {}).pop("objects", None)
    return sorted(records, key=lambda record: (record.get("type", ""), record["id"]))


@pytest.mark.parametrize("source", ["home", "remote", "export.jsonl"])
def test_what_format_2_stored_opens_whole_and_gets_its_threads(user, source):
    stored = FIXTURES / "format-2" / source
    if source == "home":
        shutil.copytree(stored, user.data)
    elif source == "remote":
        user.set("sync.journal", "true")
        user.run("sync", "--remote", shutil.copytree(stored, user.home / "remote"))
    else:
        user.run("import", stored)

    export = user.run("export", "--journal", "--include-deleted", "--format", "jsonl").stdout
    assert records_of(export) == records_of((FIXTURES / "format-2/export.jsonl").read_text())
    told = user.prompt(ABOUT_REFUNDS)
    assert told.index("Nothing goes to a bank account") < told.index("now valid for one year")
    assert "structlog" not in told and user.holders_of("Lanczos") == []


def test_a_damaged_database_of_format_2_gives_up_its_journal(user):
    shutil.copytree(FIXTURES / "format-2/home", user.data)
    (database,) = user.data.glob("projects/*/db.sqlite")
    with closing(sqlite3.connect(database)) as db:
        (size,) = db.execute("PRAGMA page_size").fetchone()
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'notes'").fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    user.run("list", status=1)
    user.run("doctor", "--fix", status=None)
    assert "Finance forbids that" in user.run("search", "--journal", "finance").stdout


def test_json_shapes(user, released_home):
    edited = next(record["id"] for record in released_home if "history" in record)
    user.write("one.jsonl", '{"kind": "other", "title": "x", "body": ""}')
    commands = [
        *(
            "search vat",
            "list",
            f"show {edited}",
            f"history {edited}",
            "why vat rounding cart",
            "review",
            "cache list",
            "stats",
        ),
        *(
            "projects",
            "rebuild",
            "import one.jsonl",
            "backfill",
            "remember x",
            f"pin {edited}",
            f"unpin {edited}",
            f"share {edited}",
        ),
        *(
            f"forget {edited}",
            f"restore {edited}",
            "forget --branch x",
            "purge --older-than 1d",
            "sync --remote ../home/remote",
        ),
        *("cache clear", "doctor"),
    ]
    lines = [
        line
        for typed in commands
        for line in shape(user.json(*typed.split(), status=None), typed.replace(edited, "ID"))
    ]
    assert_matches("json", lines)


@pytest.mark.parametrize("file", GENERATOR["GENERATED"])
def test_generated_files_have_not_drifted(file):
    assert (ROOT / file).read_text(encoding="utf-8") == GENERATOR["GENERATED"][file](), (
        "run scripts/generate.py"
    )


def test_the_plugin_has_the_packages_version():
    assert (
        json.loads((ROOT / "plugin/.claude-plugin/plugin.json").read_bytes())["version"]
        == somtum.__version__
    )


@pytest.mark.e2e
def test_client_settings_and_queued_jobs_of_format_1_work_unchanged(user):
    def put(name, target):
        content = (FIXTURES / "format-1/clients" / name).read_text(encoding="utf-8")
        for mark, value in (("somtum", SOMTUM), ("project", user.project), ("home", user.home)):
            content = content.replace(f"{{{mark}}}", str(value))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(content, encoding="utf-8")

    put("claude-settings.json", user.project / ".claude/settings.local.json")
    put("claude-state.json", user.home / ".claude.json")
    put("codex-hooks.json", user.project / ".codex/hooks.json")
    put("codex-config.toml", user.project / ".codex/config.toml")
    for job in (FIXTURES / "format-1/clients/queue").iterdir():
        put(f"queue/{job.name}", user.data / "queue" / job.name)
    user.conversation().fix_vat().path.rename(user.home / "talk.jsonl")
    user.hook("session_start")

    assert sorted(each["kind"] for each in user.json("list")) == ["bugfix", "decision"]
    assert user.json("status")["agents"] == {"claude-code": "resident", "codex": "command"}
    assert user.json("doctor")["ok"]
    user.run("uninstall")
    assert user.json("status")["agents"] == {}


def test_a_window_that_outlives_an_upgrade_is_told_to_restart(user):
    user.remember("The zanzibar flag gates partial refunds")
    with user.mcp() as server:
        assert "zanzibar" in server.told("pre_prompt", prompt="What does the zanzibar flag gate?")
        user.sql("PRAGMA user_version = 99")
        reply = server.hook("pre_prompt", session="later", prompt="Does zanzibar gate refunds?")
    assert "restart" in reply["systemMessage"]
