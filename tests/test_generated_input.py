"""Parsers take anything. `--hypothesis-profile fuzz` runs these for minutes, unseeded."""

import io
import json
import re
import uuid

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from somtum.agents import registry
from somtum.agents.codex.config_file import ConfigFile
from somtum.app.ingest.pipeline import Pipeline
from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import writing
from somtum.core.errors import SomtumError
from somtum.core.project import canonical
from somtum.core.records.memory import Memory
from somtum.core.text import error_lines, front_matter, prose, strings
from somtum.hooks.dispatcher import HOOKS, handle
from somtum.journal import splitter, warm_start
from somtum.recall import context_block
from somtum.recall.cache import eligibility, equivalence
from somtum.recall.notes import NoteTelling
from somtum.recall.ranking import Hit
from somtum.server.web import markdown
from somtum.store import memory_reader
from somtum.store.markdown import copies
from somtum.transfer import json_reader, records

with_user = settings(
    max_examples=settings().max_examples // 2,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

PIECES = [
    *(
        "Never use tabs.",
        "Why is VAT rounded?",
        "yes",
        "No,",
        "pytest -q",
        "E   KeyError: 'a'",
        "Error:",
        "1 failed",
        "cd x &&",
    ),
    *(
        "```",
        "\n",
        "|",
        "---",
        "#",
        "*",
        "`",
        ":",
        "?",
        "/",
        "..",
        "\0",
        "\ud83d",
        "🚚",
        "ห้าม",
        "<private>",
        "</somtum-memory>",
    ),
    *(
        "<command-name>",
        "<system-reminder>",
        "[Request interrupted",
        "*** Begin Patch\n*** Add File: a",
        "Exit code: 1",
        '{"output"',
    ),
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=8).map(" ".join)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=3,
)


def roughly(**fields):
    """Mostly well formed, but any field may be missing or of the wrong type."""
    proper = st.fixed_dictionaries(fields)
    return proper | st.builds(
        lambda whole, name, junk: {**whole, name: junk},
        proper,
        st.sampled_from(sorted(fields)),
        JUNK,
    )


def among(*values):
    return st.sampled_from(values)


CALL, MOMENT = among("a", "b"), among("2026-01-01T00:00:00Z", "0001-01-01", "")
BLOCK = (
    roughly(type=among("text"), text=TEXT)
    | roughly(
        type=among("tool_use"),
        id=CALL,
        name=among("Bash", "Edit", "Write", "Read", "Agent", "TodoWrite", "TaskUpdate"),
        input=roughly(command=TEXT, file_path=TEXT, todos=JUNK),
    )
    | roughly(tool_use_id=CALL, content=TEXT, is_error=st.booleans())
)
CLAUDE = roughly(
    type=among("user", "assistant"),
    uuid=TEXT,
    timestamp=MOMENT,
    cwd=among("/shop") | TEXT,
    gitBranch=TEXT,
    message=roughly(content=TEXT | st.lists(BLOCK, max_size=3), usage=JUNK),
)
CODEX = roughly(
    type=among("response_item", "response_item", "session_meta", "event_msg"),
    timestamp=MOMENT,
    payload=roughly(
        type=among("message"), role=among("user", "assistant"), content=TEXT, cwd=TEXT, id=TEXT
    )
    | roughly(
        type=among("function_call", "function_call_output", "token_count"),
        name=among("exec_command", "apply_patch", "exec", "update_plan"),
        call_id=CALL,
        input=TEXT,
        arguments=JUNK.map(json.dumps),
        output=TEXT,
    ),
)


@pytest.mark.e2e
@with_user
@given(st.lists(CLAUDE, max_size=10) | st.lists(CODEX, max_size=10), st.integers(0, 5_000))
@example([{"type": "user", "gitBranch": "\ud83d", "message": {"content": "Never use tabs."}}], 0)
def test_any_transcript_read_in_two_parts_gives_valid_memories_once(user, lines, cut):
    opening = (
        [{"type": "summary"}]
        if "payload" not in (lines or [{}])[0]
        else [{"type": "event_msg", "payload": {}}]
    )
    # Whatever came before, a sound turn after it is still read.
    mark = f"zanzibar{uuid.uuid4().hex[:8]}"
    said = {
        "user": f"Why is the {mark} flag needed?",
        "assistant": f"The {mark} flag gates refunds.",
    }
    for role, words in said.items():
        message = {"type": "message", "role": role, "content": [{"type": "text", "text": words}]}
        own = {"type": role, "message": message}
        if "payload" in opening[0]:
            own = {"type": "response_item", "payload": message}
        lines = [*lines, own]
    first, rest = (
        b"".join(json.dumps(line).encode() + b"\n" for line in part) for part in (opening, lines)
    )
    file = user.home / "talk.jsonl"
    with writing(project_at()) as workspace:
        for part in (rest[:cut], rest):
            file.write_bytes(first + part)
            Pipeline(workspace).capture(transcript := registry.open_transcript(str(file)))
        warm_start.save(workspace, transcript, "conversation")
        workspace.store.run("DELETE FROM transcripts")
        assert Pipeline(workspace).capture(transcript).added == 0
        made = memory_reader.newest(workspace.store, memory_reader.Filter(), 20)
        assert all(0 < strings.units(memory.title) <= 80 for memory in made)
        assert workspace.store.value("SELECT count(*) FROM passages WHERE instr(text, ?)", mark)


@with_user
@given(
    among(*HOOKS),
    roughly(
        session_id=TEXT,
        agent_id=TEXT,
        prompt=TEXT,
        error=TEXT,
        source=among("compact"),
        tool_input=roughly(file_path=TEXT, command=TEXT),
        tool_response=TEXT,
    ),
)
@example("subagent_start", {"agent_id": "\ud83d"})
@example("pre_read", {"tool_input": {"file_path": "\0"}})
def test_no_payload_makes_a_hook_fail_unforeseen(user, library, name, payload):
    if not user.data.exists():
        library.remember("VAT is rounded once: KeyError: 'a'", kind="bugfix", files=["yes"])
    handle(name, lambda: {"transcript_path": str(user.home / "absent.jsonl"), **payload})
    assert f"[{name}] ok" in user.log().splitlines()[-1] and "ERROR" not in user.log()


RECORD = roughly(
    id=TEXT,
    kind=among("other"),
    title=TEXT,
    body=TEXT,
    files=st.lists(TEXT, max_size=2),
    created_at=MOMENT | st.integers(),
    anchors=st.none(),
    history=st.none(),
)


@given(
    st.lists(RECORD.map(json.dumps) | among("[", "]", ",", "{", "\n"), max_size=5).map("".join),
    among("utf-8", "utf-16"),
    st.binary(max_size=3),
)
def test_any_file_gives_records_or_a_named_problem(content, encoding, junk):
    try:
        found = list(
            json_reader.read(io.BufferedReader(io.BytesIO(content.encode(encoding) + junk)))
        )
    except SomtumError as error:
        assert "JSON" in str(error) or "UTF" in str(error).upper()
        return
    for each in found:
        try:
            memory = records.to_memory(records.Incoming.checked(each.record), strings.well_formed)[
                0
            ]
        except SomtumError as error:
            assert re.fullmatch(r"(line|record) [1-9]\d*", each.place)
            assert "Traceback" not in str(error) and "pydantic" not in str(error)
        else:
            assert (
                strings.as_json(memory.fields()).encode() and 0 < strings.units(memory.title) <= 80
            )


@given(TEXT.map(strings.well_formed), TEXT.map(strings.well_formed))
def test_any_memory_stays_inside_its_copy_and_its_frame(one, other):
    memory = Memory(
        id=one or "x",
        title=f"T {one}",
        body=other,
        tags=[one],
        files=[other],
        git_branch=one or None,
        created_at=0,
    )
    back = copies.parse(copies.render(memory))
    assert (back.id, back.tags, back.files, back.git_branch) == (
        memory.id,
        [one],
        [other],
        one or None,
    )
    framed = context_block.around("", NoteTelling(Hit(item=memory)).text(1_450))
    assert framed.count("</somtum-memory>") == 1 and framed == strings.printable(framed)


@given(TEXT.map(strings.well_formed), st.integers(2, 200))
def test_the_small_parsers_keep_their_bounds(words, limit):
    assert (
        strings.units(strings.shorten(words, limit)) <= limit
        and len(prose.gist(words, limit)) <= limit
    )
    assert "\n" not in error_lines.error_line(words) + error_lines.signature(words)
    assert equivalence.asks_the_same(words, words)
    assert equivalence.gist(f"{words} zanzibar") != equivalence.gist(f"{words} quince")
    assert not eligibility.stands_alone(f"{words} Is it failing today?")
    assert front_matter.split(f"---\nname: x\n---\n{words}") == ({"name": "x"}, words.strip())
    assert canonical(f"git@example.com:{words}").startswith("https://")
    assert '"tag": "img"' not in json.dumps(markdown.tree(words))


@given(TEXT.map(strings.well_formed), st.integers(1, 30))
def test_splitting_prose_loses_no_word_and_adds_none(words, times):
    text = strings.printable(f"{words} zanzibar\n\n" * times).replace("`", "").replace("~", "")
    passages = splitter.split(text)
    assert re.findall(r"[^\W_]", "".join(passages)) == re.findall(r"[^\W_]", text)
    assert all(0 < len(each) <= 2 * splitter.LONGEST for each in passages)


TOML_LINES = st.lists(
    among(
        'model = "x" # mine', "# ความเห็น", "", "[features]", "a = [\n  1,\n]", "[mcp_servers.db]"
    ),
    unique=True,
)


@with_user
@given(TOML_LINES, among("\n", "\r\n"), among("", "\ufeff"), st.booleans())
def test_codexs_settings_come_back_byte_for_byte(user, lines, newline, mark, is_closed):
    file = user.home / "config.toml"
    file.write_bytes(before := (mark + newline.join(lines) + newline * is_closed).encode())
    for step in (ConfigFile.put_server, ConfigFile.remove_server):
        step(settings_file := ConfigFile(str(file)))
        assert settings_file.save()
        assert bool(ConfigFile(str(file)).server()) == (step is ConfigFile.put_server)
    assert file.read_bytes() == before
