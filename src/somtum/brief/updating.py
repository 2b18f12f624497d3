"""Having a backend's model read what is new, a piece at a time, and revise the brief."""

from collections.abc import Callable
from dataclasses import dataclass, field

from somtum.brief import digest, prompt, revision
from somtum.brief.digest import Entry
from somtum.core import dates, home
from somtum.core.errors import SettingsError
from somtum.core.state import notices
from somtum.llm import backends, budget, calls
from somtum.llm.calls import Caller
from somtum.llm.outcome import BackendError
from somtum.llm.request import OUTPUT_TOKENS, object_in
from somtum.store import metadata
from somtum.store.workspace import Workspace

PIECE_TOKENS, _LOCAL_PIECE_TOKENS, _LEAST_PIECE_TOKENS = 30_000, 2_500, 1_000
# Each call repeats the instructions and the brief, so unasked it waits for this many times
# `extraction.min_new_tokens`, or for this long.
_WORTH_A_CALL, _LONGEST_WAIT = 8, 5 * dates.DAY
_UNATTENDED_ATTEMPTS = 3
_TOPIC = "brief-update"


@dataclass
class Estimate:
    turns: int
    backend: str
    tokens: int
    spent_today: int
    daily_cap: int


@dataclass
class Updated:
    turns: int = 0
    tokens: int = 0
    refused: list[str] = field(default_factory=list)
    stopped: str = ""
    is_interrupted: bool = False


def _caller(workspace: Workspace) -> Caller:
    if workspace.settings.privacy_problem:
        raise SettingsError(workspace.settings.privacy_problem)
    return Caller(workspace, backends.chosen(workspace.settings))


def _piece_tokens(caller: Caller) -> int:
    return _LOCAL_PIECE_TOKENS if caller.backend.is_local else PIECE_TOKENS


def estimate(workspace: Workspace) -> Estimate:
    caller, tokens = _caller(workspace), 0
    unread = rest = digest.unread(workspace.store)
    while piece := digest.first_within(rest, _piece_tokens(caller)):
        tokens += caller.backend.overhead + prompt.request(workspace, piece).tokens + OUTPUT_TOKENS
        rest = rest[len(piece) :]
    cap = workspace.settings.extraction_daily_token_cap
    return Estimate(len(unread), caller.backend.name, tokens, budget.today(), cap)


def is_due(workspace: Workspace) -> bool:
    if metadata.BRIEF_FAILURES.get(workspace.store) >= _UNATTENDED_ATTEMPTS:
        return False
    unread, least = digest.unread(workspace.store), workspace.settings.extraction_min_new_tokens
    tokens = sum(each.tokens for each in unread)
    is_late = bool(unread) and unread[0].turn.created_at < home.now() - _LONGEST_WAIT
    return bool(unread) and tokens >= (least if is_late else _WORTH_A_CALL * least)


def _read_a_piece(
    caller: Caller, unread: list[Entry], seq: int, began_at: int, done: Updated
) -> int:
    """Returns how many entries were read. With none, `done` says why."""
    workspace = caller.workspace
    size = min(_piece_tokens(caller), sum(each.tokens for each in unread))
    while True:
        request = prompt.request(workspace, piece := digest.first_within(unread, size))
        answer = caller.ask(request) if caller.can_afford(request) else None
        if (answer and not answer.is_too_long) or (size := size // 2) < _LEAST_PIECE_TOKENS:
            break
    if not answer:
        done.stopped = calls.CAP_REACHED
        return 0
    reply = object_in(answer.text)
    if (lines := prompt.lines_in(reply)) is not None:
        watch = reply.get("watch")
        watched = [each for each in watch if type(each) is int] if isinstance(watch, list) else []
        revised = revision.take(
            workspace, lines, watched, (piece[-1].turn.created_at, seq), began_at
        )
        done.refused += revised.refused
        if revised.is_taken:
            metadata.BRIEF_FAILURES.set(workspace.store, 0)
            return len(piece)
    metadata.BRIEF_FAILURES.add(workspace.store, 1)
    done.stopped = caller.why_unusable(answer, "usable line")
    return 0


def run(
    workspace: Workspace, timeout: float = 300, must_stop: Callable[[], bool] = bool
) -> Updated:
    done, began_at, caller = Updated(), home.now(), None
    with calls.exclusively(timeout):
        seq, unread = metadata.JOURNAL_SEQ.get(workspace.store), digest.unread(workspace.store)
        try:
            caller = _caller(workspace)
            while unread and not (done.stopped or done.is_interrupted):
                count = _read_a_piece(caller, unread, seq, began_at, done)
                done.turns, unread = done.turns + count, unread[count:]
                done.is_interrupted = bool(unread and count) and must_stop()
        except BackendError as error:
            done.stopped = workspace.redact(str(error))
        done.tokens = caller.tokens if caller else 0
    if done.stopped:
        message = f"The brief was not updated: {done.stopped}. `somtum brief --update` tries again."
        notices.post(workspace.project, _TOPIC, message)
    else:
        notices.withdraw(workspace.project, _TOPIC)
    return done
