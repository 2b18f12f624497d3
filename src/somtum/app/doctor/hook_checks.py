"""Proving the chain: the installed hooks and server capture and recall a made-up turn.

The turn goes to a store of its own, which is removed afterwards.
"""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from somtum.agents import installations
from somtum.agents.hook_entries import HOOK_TOOL
from somtum.agents.installations import Wiring
from somtum.app import memories
from somtum.app.doctor.check import Check, verdict
from somtum.core import home, job_queue, pauses
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.store.workspace import Workspace

_SECONDS = 20
_QUESTION, _ANSWER = (
    "Why is the heliotrope flag needed?",
    "The heliotrope flag gates quince refunds.",
)
_PLAIN_SETTINGS = {
    "capture": {"enabled": True, "exclude": []},
    "injection": {"enabled": True, "k": 3, "max_chars": 1500, "min_relevance_score": 0},
    "cache": {"enabled": False},
    "extraction": {"backend": "none"},
    "retrieval": {"embeddings": {"enabled": False}},
    "sync": {"enabled": False},
}


def hooks_installed(workspace: Workspace) -> Check:
    project = workspace.project
    wirings = installations.wirings(project)
    if file := installations.file_that_disables_hooks(project):
        return verdict(
            "hooks_installed", f"disableAllHooks is set in {file}", "", "Remove it there."
        )
    hooks = {name for wiring in wirings for name, _ in wiring.hooks}
    missing = " and ".join(name for name in ("pre_prompt", "post_session") if name not in hooks)
    problem = missing and f"no hook runs {missing} here"
    found = ", ".join(wiring.file for wiring in wirings)
    return verdict(
        "hooks_installed", problem, found, "somtum init", lambda: installations.renew(project)
    )


def _started(
    words: list[str], project: Project, variables: dict[str, str]
) -> "subprocess.Popen[bytes]":
    env = {**os.environ, "CLAUDE_PROJECT_DIR": project.root, **variables}
    try:
        return subprocess.Popen(
            words,
            cwd=project.root,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        raise SomtumError(f"{words[0]} cannot be run ({error.strerror})") from None


def _by_command(command: str, payload: dict[str, Any], project: Project) -> str:
    words, variables = shlex.split(command), {}
    if words[0].startswith("SOMTUM_HOME="):
        variables["SOMTUM_HOME"] = words.pop(0).partition("=")[2]
    with _started(words, project, variables) as process:
        try:
            printed = process.communicate(json.dumps(payload).encode(), _SECONDS)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            raise SomtumError(f"`{command}` did not finish") from None
    if process.returncode or printed[:1] not in (b"", b"{"):
        raise SomtumError(
            f"`{command}` failed with status {process.returncode}, or printed stray text"
        )
    return printed.decode("utf-8", "replace")


def _by_server(server: dict[str, Any], arguments: dict[str, Any], project: Project) -> str:
    import logging

    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    env = {**os.environ, "CLAUDE_PROJECT_DIR": project.root, **server.get("env", {})}
    parameters = StdioServerParameters(
        command=server["command"], args=server.get("args", []), env=env, cwd=project.root
    )

    logging.disable(logging.WARNING)  # The SDK remarks that the hook tool is not listed.

    async def call() -> str:
        with anyio.fail_after(_SECONDS), open(os.devnull, "w", encoding="utf-8") as silence:
            async with (
                stdio_client(parameters, silence) as (incoming, outgoing),
                ClientSession(incoming, outgoing) as session,
            ):
                await session.initialize()
                return (await session.call_tool(HOOK_TOOL, arguments)).model_dump_json()

    try:
        return anyio.run(call)
    except Exception as error:  # The SDK raises whatever its task group caught.
        raise SomtumError(
            f"the MCP server `{server['command']}` does not answer ({type(error).__name__})"
        ) from None


@contextmanager
def _probe(project: Project) -> Iterator[tuple[Project, dict[str, Any]]]:
    probe = project.replace(id=f"doctor-{os.urandom(4).hex()}")
    home.write_state(probe.path("config.json"), _PLAIN_SETTINGS)
    try:
        with tempfile.TemporaryDirectory() as folder:
            turn = (("user", _QUESTION), ("assistant", _ANSWER))
            lines = (
                json.dumps({"type": role, "message": {"content": words}}) + "\n"
                for role, words in turn
            )
            Path(folder, "probe.jsonl").write_text("".join(lines), encoding="utf-8")
            # These two make the hooks do their work and start nothing else.
            quiet = {"hook_event_name": "Stop", "source": "compact"}
            yield (
                probe,
                {
                    "project_id": probe.id,
                    "cwd": project.root,
                    "session_id": "doctor",
                    "prompt": _QUESTION,
                    "transcript_path": os.path.join(folder, "probe.jsonl"),
                    **quiet,
                },
            )
    finally:
        memories.reset(probe)
        shutil.rmtree(probe.path(), ignore_errors=True)


def _prove(wiring: Wiring, project: Project) -> None:
    commands = {name: entry["command"] for name, entry in wiring.hooks if "command" in entry}
    with _probe(project) as (probe, payload):
        heard = {}
        for name in sorted(commands, key=lambda name: name != "post_session"):
            heard[name] = _by_command(commands[name], payload, project)
            deadline = time.monotonic() + _SECONDS
            while (
                any(probe.id in job for job in job_queue.waiting()) and time.monotonic() < deadline
            ):
                time.sleep(0.05)
        if wiring.server:
            heard["the server"] = _by_server(
                wiring.server, {**payload, "hook": "pre_prompt", "session_id": "resident"}, project
            )
        elif any("command" not in entry for _, entry in wiring.hooks):
            raise SomtumError("its resident hooks have no MCP server registered")
    for name in ("pre_prompt", "the server"):
        if name in heard and "post_session" in heard and "quince" not in heard[name]:
            raise SomtumError(
                f"a test turn was not captured and then recalled by {name}; `somtum log --errors` may say why"
            )


def end_to_end(workspace: Workspace) -> Check:
    project, wirings = workspace.project, installations.wirings(workspace.project)
    if not wirings or pauses.is_paused(project):
        return Check("chain", True, "not tried: Somtum is paused or not wired here")
    for wiring in wirings:
        try:
            _prove(wiring, project)
        except SomtumError as error:
            return verdict(
                "chain", f"{wiring.file}: {error}", "", mend=lambda: installations.renew(project)
            )
    return Check("chain", True, "the installed hooks captured a test turn and recalled it")
