"""The agents that Somtum supports."""

from typing import Any

from somtum.agents.protocol import Agent, Transcript
from somtum.core.errors import InputError, TranscriptError

AGENTS = (
    Agent("claude-code", "Claude Code", "claude", major=2),
    Agent("codex", "Codex", "codex", major=0),
    Agent("copilot", "Copilot CLI", "copilot", major=1),
    Agent("gemini", "Gemini CLI", "gemini", major=0),
    Agent("opencode", "OpenCode", "opencode", major=2),
    Agent("cursor", "Cursor", "cursor", "cursor-agent"),
)
DEFAULT = AGENTS[0]
NAMES = tuple(agent.name for agent in AGENTS)


def get(name: str) -> Agent:
    if name not in NAMES:
        raise InputError(f"{name!r} is not an agent. Choose from: {', '.join(NAMES)}.")
    return AGENTS[NAMES.index(name)]


def select(names: str) -> tuple[Agent, ...]:
    """The agents in a list with commas, or with "all" every one."""
    if names == "all":
        return AGENTS
    return tuple(dict.fromkeys(get(name.strip()) for name in names.split(",")))


def sender_of(payload: dict[str, Any]) -> Agent:
    """For a hook that was installed without `--agent`."""
    is_codex = "turn_id" in payload or "rollout-" in str(payload.get("transcript_path"))
    return get("codex") if is_codex or payload.get("tool_name") == "apply_patch" else DEFAULT


def open_transcript(location: str) -> Transcript:
    for agent in AGENTS:
        if transcript := agent.transcripts.open(location):
            return transcript
    raise TranscriptError(
        f"{location} is not a transcript of {', '.join(agent.label for agent in AGENTS)}; "
        "its format may be new."
    )


def unknown_versions(seen: list[tuple[str, str]]) -> list[str]:
    """A message for each pair of an agent's name and a version that is newer than we know."""
    return [
        f"{get(name).label} {version} is newer than this Somtum knows, so parts of its "
        "conversations may be missed. Upgrade Somtum."
        for name, version in seen
        if name in NAMES and get(name).is_unknown(version)
    ]
