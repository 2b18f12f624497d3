"""Each conversation's last cache hit, to notice when it did not satisfy."""

import os
import re

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of
from somtum.core.state.state_files import LockedFile
from somtum.core.text import tokenizer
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


class LastHit(Record):
    cache_entry_id: str = ""
    prompt_hash: str = ""
    hit_at: int = 0
    # Hashes of the prompt's words.
    words: list[str] = []
    # The tokens that were counted as avoided.
    credited: int = 0


class _LastHits(Record):
    # By conversation key.
    windows: dict[str, object] = {}


def _file(project: Project) -> str:
    return home.path("session", f"lh_{project.id}.json")


def _word_hashes(prompt: str) -> list[str]:
    """A prompt's words, in a form that can be compared and not read."""
    return sorted(
        {id_of(word)[:6] for word in tokenizer.words(tokenizer.without_particles(prompt[:2000]))}
    )


def _remove_old_files() -> None:
    for name in home.names_in(home.path("session")):
        if name.startswith("lh_") and home.age(home.path("session", name)) > _DAY:
            home.remove(home.path("session", name))


def record(
    project: Project, conversation_key: str, answer: Answer, prompt: str, credited: int
) -> None:
    hit = LastHit(
        cache_entry_id=answer.id,
        prompt_hash=answer.prompt_hash,
        hit_at=home.now(),
        words=_word_hashes(prompt),
        credited=credited,
    )
    with LockedFile(_file(project)) as file:
        recent = {
            key: each
            for key, each in file.read(_LastHits).windows.items()
            if home.now() - LastHit.from_json(each).hit_at < _SOON_MS
        }
        file.write(_LastHits(windows={**recent, conversation_key: hit.fields()}))
    _remove_old_files()


def refuted_by(project: Project, conversation_key: str, prompt: str) -> LastHit | None:
    """The hit that this prompt asks again or objects to. Only the prompt right after a hit can."""
    if not os.path.exists(_file(project)):
        return None
    with LockedFile(_file(project)) as file:
        state = file.read(_LastHits)
        others = dict(state.windows)
        hit = LastHit.from_json(others.pop(conversation_key, None))
        if hit.cache_entry_id:
            file.write(state.replace(windows=others))
    _remove_old_files()
    if home.now() - hit.hit_at > _SOON_MS:
        return None
    before, now = set(hit.words), set(_word_hashes(prompt))
    asks_again = len(before & now) >= _ALIKE * max(len(before), len(now), 1)
    return hit if asks_again or re.search(_OBJECTION, prompt[:300]) else None
