"""Proving the chain: the installed hooks and server capture and recall a made-up turn.

The turn goes to a store of its own, which is removed afterwards.
"""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from somtum.agents import launcher, registry
from somtum.agents.hook_entries import HOOK_TOOL
from somtum.agents.installation import Installation
from somtum.app import installs
from somtum.app.correcting import erasure
from somtum.app.doctor.check import Result, failed, passed
from somtum.core import home
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.core.state import job_queue, pauses
from somtum.store.workspace import Workspace

_SECONDS = 20
_QUESTION = "Why is the heliotrope flag needed?"
_ANSWER = "The heliotrope flag gates quince refunds."
_PLAIN_SETTINGS = {
    "capture": {"enabled": True, "exclude": []},
    "injection": {"enabled": True, "k": 3, "max_chars": 1500, "min_relevance_score": 0},
    "cache": {"enabled": False},
    "extraction": {"backend": "none"},
    "retrieval": {"embeddings": {"enabled": False}},
    "sync": {"enabled": False},
}


def hooks_installed(workspace: Workspace) -> Result:
    project = workspace.project
    if obstacles := installs.obstacles(project):
        return failed(" ".join(obstacles), "Change that file, and run `somtum doctor` again.")
    repair = partial(installs.repair, project)
    if not (found := installs.installations(project)):
        return failed("no hook runs pre_prompt and post_session here", "somtum init", repair)
    for agent in dict.fromkeys(each.agent for each in found):
        hooks = {name for each in found if each.agent == agent for name, _ in each.hooks}
        if missing := [name for name in ("pre_prompt", "post_session") if name not in hooks]:
            problem = f"no hook runs {' and '.join(missing)} in {registry.get(agent).label}"
            return failed(problem, f"somtum init --agent {agent}", repair)
    if faulty := next((each for each in found if each.problem), None):
        return failed(f"{faulty.file}: {faulty.problem}", repair=repair)
    detail = ", ".join(installation.file for installation in found)
    # Memory works without these, and the user may have left them out on purpose.
    if absent := sorted({name for each in found for name in each.missing_commands}):
        detail += f"; `somtum init` would add {', '.join(absent)}"
    if others := installs.not_installed(project):
        detail += f"; not in {', '.join(agent.label for agent in others)}"
    return passed(detail)


def _started(words: list[str], project: Project) -> "subprocess.Popen[bytes]":
    env = {**os.environ, "CLAUDE_PROJECT_DIR": project.root}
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
    with _started(launcher.words_to_try(command), project) as process:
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
    home.write(probe.path("config.json"), json.dumps(_PLAIN_SETTINGS))
    try:
        with tempfile.TemporaryDirectory() as folder:
            turn = (("user", _QUESTION), ("assistant", _ANSWER))
            lines = (
                json.dumps({"type": role, "message": {"content": words}}) + "\n"
                for role, words in turn
            )
            Path(folder, "probe.jsonl").write_text("".join(lines), encoding="utf-8")
            payload = {
                "project_id": probe.id,
                "cwd": project.root,
                "session_id": "doctor",
                "prompt": _QUESTION,
                "transcript_path": os.path.join(folder, "probe.jsonl"),
                # These two make the hooks do their work and start nothing else.
                "hook_event_name": "Stop",
                "source": "compact",
            }
            yield probe, payload
    finally:
        erasure.reset(probe)
        shutil.rmtree(probe.path(), ignore_errors=True)


def _prove(installation: Installation, project: Project) -> None:
    commands = {name: command for name, command in installation.hooks if command}
    installer = registry.get(installation.agent).installer
    with _probe(project) as (probe, payload):
        replies, native = {}, installer.probe_payload(payload)
        for name in sorted(commands, key=lambda name: name != "post_session"):
            replies[name] = _by_command(commands[name], native, project)
            deadline = time.monotonic() + _SECONDS
            while (
                any(probe.id in job for job in job_queue.waiting()) and time.monotonic() < deadline
            ):
                time.sleep(0.05)
        if installation.server:
            arguments = {**payload, "hook": "pre_prompt", "session_id": "resident"}
            replies["the server"] = _by_server(installation.server, arguments, project)
        elif installation.is_resident:
            raise SomtumError("its resident hooks have no MCP server registered")
    for name in ("pre_prompt", "the server"):
        if name in replies and "post_session" in replies and "quince" not in replies[name]:
            raise SomtumError(
                f"a test turn was not captured and then recalled by {name}; `somtum log --errors` may say why"
            )


def end_to_end(workspace: Workspace) -> Result:
    project, found = workspace.project, installs.installations(workspace.project)
    if not found or pauses.is_paused(project):
        return passed("not tried: Somtum is paused or not installed here")
    problems = []
    for installation in found:
        try:
            _prove(installation, project)
        except SomtumError as error:
            problems.append(f"{installation.file}: {error}")
    if problems:
        return failed("; ".join(problems), repair=partial(installs.repair, project))
    labels = ", ".join(dict.fromkeys(registry.get(each.agent).label for each in found))
    return passed(f"the hooks of {labels} captured a test turn and recalled it")
