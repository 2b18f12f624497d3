import json
import sys
import tomllib
from pathlib import Path

import pytest
from support.codex import call, run_codex, scripted_api, shell

CHECK = f"{sys.executable} -B check.py"
PATCH = "apply_patch <<'E'\n*** Begin Patch\n*** Update File: limits.py\n"
PATCH += "@@\n-RETRIES = 0\n+RETRIES = 3\n*** End Patch\nE"


def fix_in_codex(program, user, **options):
    user.write(
        "check.py", "from limits import RETRIES\nassert RETRIES, 'the webhook is never retried'\n"
    )
    user.write("limits.py", "RETRIES = 0\n")
    steps = (
        shell(CHECK),
        shell(PATCH),
        shell(CHECK),
        "Set RETRIES to 3, so a webhook survives a dropped connection.",
    )
    run_codex(program, user, "The webhook check fails, please fix it", *steps, **options)


def test_a_fix_made_in_either_agent_is_recalled_in_the_other(user, claude, codex_program):
    assert "/hooks" in user.run("init", "-y", "--agent", "codex").stdout
    user.conversation().fix_vat()
    user.run("init", "-y")
    fix_in_codex(codex_program, user)

    fix = user.json("export")[0]
    assert (fix["kind"], fix["source"], fix["files"]) == ("bugfix", "codex", ["limits.py"])
    assert fix["author"] == "a script"
    assert claude("How many RETRIES does a webhook get?").reached_model(
        "AssertionError: the webhook is never retried"
    )
    sent = run_codex(codex_program, user, "Does add_vat round the VAT per line?")
    assert "now rounds once" in sent
    # Codex does not wait for a server to start, but asking one for its resources does.
    calls = (
        call("list_mcp_resources", server="somtum"),
        {**call("recall", query="VAT"), "namespace": "mcp__somtum"},
    )
    assert "requested_strategy" in run_codex(codex_program, user, "go ahead", *calls)

    user.write("limits.py", "RETRIES = 0\n")
    assert "This error was seen before" in run_codex(codex_program, user, "go ahead", shell(CHECK))
    assert "dead ends on this file" in run_codex(codex_program, user, "go ahead", shell(PATCH))
    assert "ERROR" not in user.log() and len(user.titles()) == 3


def test_without_trust_no_hook_runs_and_backfill_finds_the_rollout(user, codex_program):
    user.run("init", "-y", "--agent", "codex")
    fix_in_codex(codex_program, user, trusted=False)
    assert user.titles() == [] and user.json("backfill", "--agent", "claude-code")["added"] == 0
    assert user.json("backfill", "--agent", "codex")["added"] == 1


def test_the_real_codex_distils(user, codex_program):
    user.env["PATH"] += f":{Path(codex_program).parent}"
    user.set("extraction.backend", "codex-cli")
    user.run("capture", user.conversation().fix_vat().path)
    note = {
        "thread": 1,
        "kind": "bugfix",
        "title": "Round VAT once",
        "body": "Per line loses a satang.",
        "tags": [],
    }
    with scripted_api(user, [json.dumps({"observations": [note]})]) as requests:
        assert user.json("distill", "-y")["tokens"] == 1000
    assert user.titles() == ["Round VAT once"] and "exec_command" not in json.dumps(
        requests[0].get("tools")
    )
    assert "106.99" in user.json("export")[0]["body"] + user.json("export")[1]["body"]
    assert not list(user.home.glob(".codex/sessions/**/*.jsonl"))


@pytest.fixture
def codex_distils(user, codex_program):
    user.env["PATH"] += f":{Path(codex_program).parent}"
    user.set("extraction.backend", "codex-cli")
    user.run("capture", user.conversation().fix_vat().path)


@pytest.mark.parametrize("model", ["scripted", "gpt-6.2-sol"])
def test_the_codex_distiller_gets_no_web_agents_or_servers(user, codex_distils, model):
    user.set("extraction.codex_model", model)
    started = user.home / "started"
    server = f'[mcp_servers.my-own]\ncommand = "touch"\nargs = ["{started}"]\n'
    with scripted_api(user, ['{"observations": []}'], server) as requests:
        assert user.json("distill", "-y")["turns"] == 1
    (request,) = requests
    listed = [item for item in request["input"] if item["type"] == "additional_tools"]
    offered = json.dumps([request.get("tools"), listed])
    for name in ("web_search", "spawn_agent", "view_image", "exec_command"):
        assert f'"{name}"' not in offered and f"`{name}`" not in offered
    assert not started.exists()


def test_a_codex_that_never_stops_calling_tools_stays_under_the_cap(user, codex_distils):
    user.set("extraction.daily_token_cap", "20000")
    with scripted_api(user, [call("look_around")] * 60) as requests:
        assert "budget" in user.run("distill", "-y", status=1).stderr
        assert "cap is reached" in user.run("distill", "-y").stderr
    spent = json.loads((user.data / "spending.json").read_text())["tokens"]
    assert 0 < 1_000 * len(requests) <= spent <= 20_000


def test_thai_rules_reach_codex_whole(user, library, codex_program):
    user.run("init", "-y", "--agent", "codex")
    rule = "ห้ามแก้ไขไฟล์ของระบบชำระเงินโดยไม่ได้ถามก่อนเพราะลูกค้าจะได้รับผลกระทบทันที"
    for number in range(12):
        user.remember(f"กฎข้อที่{number} {rule * 4}", "--pin")
    context = user.told("session_start", source="startup")
    assert len(context.encode()) > 10_000
    sent = run_codex(codex_program, user, "go ahead")
    assert sent.count(rule) == context.count(rule) and "hook_outputs" not in sent


def test_a_read_only_config_of_codex_is_left_as_it_is(user):
    file = user.write(".codex/config.toml", 'model = "x"\n')
    file.chmod(0o444)
    assert "is read-only" in user.run("init", "-y", "--agent", "codex", status=1).stderr
    assert file.read_text() == 'model = "x"\n' and list(file.parent.iterdir()) == [file]


def test_codexs_config_keeps_its_comments_and_a_broken_one_is_untouched(user):
    mine = '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"  # keep\n'
    file = user.write(".codex/config.toml", mine)
    user.run("init", "-y", "--agent", "codex")
    assert "Already installed" in user.run("init", "-y", "--agent", "codex").stdout
    servers = tomllib.loads(file.read_text())["mcp_servers"]
    assert (
        servers["somtum"]
        == json.loads(user.run("mcp", "--print-config").stdout)["mcpServers"]["somtum"]
    )
    user.run("uninstall")
    assert file.read_text() == mine
    file.write_text("[oops")
    assert "not valid TOML" in user.run("init", "-y", "--agent", "codex", status=1).stderr
