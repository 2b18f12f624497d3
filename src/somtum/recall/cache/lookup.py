"""Finding a cached answer that still holds."""

from collections.abc import Callable

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, below, digest_of
from somtum.recall.nearness import Nearness
from somtum.store import cached_answers
from somtum.store.cached_answers import Answer
from somtum.store.database import Store
from somtum.store.workspace import ProjectView

_LONGEST_REWORDING = 300


class Lookup(Record):
    answer: Answer | None = None
    # A matching entry whose files have changed.
    stale_id: str | None = None

    @property
    def event(self) -> str:
        return "cache_hit" if self.answer else "cache_stale" if self.stale_id else "cache_miss"


def place_of(project: Project) -> str:
    """Part of each key: in a monorepo, one question has another answer in each package."""
    inside = below(project.root, project.folder)
    return f"\0{inside}" if inside else ""


def hash_of(prompt: str, place: str) -> str:
    return digest_of(" ".join(prompt.split()) + place)


def oldest_served(settings: Settings) -> int:
    return home.now() - settings.cache_ttl_days * 86_400_000


def _reworded(
    store: Store,
    prompt: str,
    place: str,
    meaning_source: Callable[[], Nearness | None],
    threshold: float,
) -> list[Answer]:
    if not cached_answers.has_any(store):
        return []
    from somtum.recall.cache import eligibility, equivalence

    alike = [
        answer
        for answer in cached_answers.by_gist(store, equivalence.gist(prompt, place))
        if equivalence.asks_the_same(prompt, answer.prompt_text)
        and eligibility.stands_alone(prompt)
    ]
    if not (alike and (meaning := meaning_source())):
        return []
    asked = equivalence.essence(prompt)
    return [
        answer
        for answer in alike
        if meaning.likeness(asked, equivalence.essence(answer.prompt_text)) + 1e-4 >= threshold
    ]


def _is_fit(answer: Answer) -> bool:
    """The original cached every turn, "yes" included, with its tool calls in the answer."""
    if answer.rests_on is not None:
        return True
    from somtum.recall.cache import eligibility

    return eligibility.stands_alone(answer.prompt_text) and "[tool_use " not in answer.response


def find(view: ProjectView, prompt: str, meaning_source: Callable[[], Nearness | None]) -> Lookup:
    settings, store = view.settings, view.ready_store()
    if not (store and settings.cache_enabled):
        return Lookup()
    place = place_of(view.project)
    found = cached_answers.by_hash(store, hash_of(prompt, place))
    if not found and settings.cache_fuzzy_match and len(prompt) <= _LONGEST_REWORDING:
        found = _reworded(store, prompt, place, meaning_source, settings.cache_fuzzy_threshold)
    for answer in found:
        if answer.created_at >= oldest_served(settings) and _is_fit(answer):
            from somtum.recall.cache import fingerprints

            holds = fingerprints.still_hold(view.project.root, answer)
            return Lookup(answer=answer) if holds else Lookup(stale_id=answer.id)
    return Lookup()
