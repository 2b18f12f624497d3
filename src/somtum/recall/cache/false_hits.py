"""Each window's last cache hit, to notice when it did not satisfy."""

from __future__ import annotations

import os
import re

from somtum.core import home
from somtum.core.project import id_of
from somtum.core.text import tokenizer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project
    from somtum.store.cached_answers import Answer

_SOON_MS = 5 * 60_000
_DAY = 86_400
_ALIKE = 0.6
_OBJECTION = (
    r"(?i)^\W*(?:no|nope|wrong)\b(?! (?:problem|worries|more))"
    r"|\b(?:that|this|it|answer)(?:['’]s| is| was| seems| looks)"
    r"(?:n['’]t| not)? (?:wrong|incorrect|outdated|stale|old|out of date)"
    r"|(?:\bnot|n['’]t) (?:right|correct|true|what i)\b|\b(?:try|check|look|ask) again\b"
    r"|ไม่ใช่|ไม่ถูก|ผิดแล้ว|ตอบผิด|^ผิด|ล้าสมัย|ตอบใหม่|不对|不是这|错了|过时|違|間違|아니|틀렸|неверно|неправильно|^нет\b"
)


def _file(project: Project) -> str:
    return home.path("session", f"lh_{project.id}.json")


def _marks(prompt: str) -> list[str]:
    """A prompt's words, in a form that can be compared and not read."""
    return sorted(
        {id_of(word)[:6] for word in tokenizer.words(tokenizer.without_particles(prompt[:2000]))}
    )


def _remove_old_files() -> None:
    for name in home.names_in(home.path("session")):
        if name.startswith("lh_") and home.age(home.path("session", name)) > _DAY:
            home.remove(home.path("session", name))


def note(project: Project, window_key: str, answer: Answer, prompt: str, credited: int) -> None:
    """`credited` is the tokens that were counted as avoided."""
    hit = {"cache_entry_id": answer.id, "prompt_hash": answer.prompt_hash, "hit_at": home.now()}
    with home.BriefLock(_file(project)):
        windows = home.read_state(_file(project)).get("windows", {})
        windows = {
            key: each for key, each in windows.items() if home.now() - each["hit_at"] < _SOON_MS
        }
        windows[window_key] = {**hit, "words": _marks(prompt), "credited": credited}
        home.write_state(_file(project), {**hit, "windows": windows})
    _remove_old_files()


def refuted_by(project: Project, window_key: str, prompt: str) -> tuple[str, int] | None:
    """The entry that this prompt asks again or objects to, and its credit. Only a hit's next prompt can."""
    if not os.path.exists(_file(project)):
        return None
    _remove_old_files()
    if window_key not in home.read_state(_file(project)).get("windows", {}):
        return None
    with home.BriefLock(_file(project)):
        state = home.read_state(_file(project))
        hit = state.get("windows", {}).pop(window_key, None)
        home.write_state(_file(project), state)
    if not hit or home.now() - hit["hit_at"] > _SOON_MS:
        return None
    before, now = set(hit["words"]), set(_marks(prompt))
    asks_again = len(before & now) >= _ALIKE * max(len(before), len(now), 1)
    return (
        (hit["cache_entry_id"], hit["credited"])
        if asks_again or re.search(_OBJECTION, prompt[:300])
        else None
    )
