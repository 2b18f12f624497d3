"""From the hits that passed the gate to the text that one conversation is told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from somtum.core.records.journal import Thread
from somtum.core.text import strings
from somtum.recall import context_block
from somtum.recall.conversation_state import ConversationState
from somtum.recall.freshness import Freshness
from somtum.recall.gate import ECHO, WORTH_INJECTING
from somtum.recall.notes import NoteTelling
from somtum.recall.ranking import AnyHit
from somtum.recall.recalled import Recalled
from somtum.store.workspace import ProjectView

if TYPE_CHECKING:
    from somtum.recall.query import Query
    from somtum.recall.thread_telling import ThreadTelling

    Telling = NoteTelling | ThreadTelling

_MOST_THREADS, _MOST_POINTERS = 2, 2
# A second thread is told if it scores this much of the first. Otherwise it is only pointed to.
_AS_GOOD = 0.8
# How the room is shared.
_LEAD, _SEQUEL, _OTHER = 3, 2, 2
_POINTERS = "Also related; Somtum's `get` tool or `somtum show ID` opens one:"
# Work on another branch is told only from this confidence on.
_CLEARLY = 0.75
_PARALLEL = "just done in another window"
_KNOWN = "already injected into this conversation"
_NO_PLACE = "better matches took the places"
_NO_ROOM = "there is no room for it within injection.max_chars"


def _is_commit(hit: AnyHit) -> bool:
    return isinstance(hit.item, Thread) and bool(hit.item.commit)


def fitted(tellings: Sequence[Telling], room: int) -> dict[str, str]:
    """The text of each that has room, by id. The first get their least first, and the rest is shared."""
    kept: list[Telling] = []
    for each in tellings:
        # An earlier word is never told without the later ones.
        if each.least + 1 <= room and all(sequel in kept for sequel in each.sequels):
            kept.append(each)
            room -= each.least + 1
    sizes, texts = {each.hit.id: each.least for each in kept}, {}
    # The second round hands on what the short ones did not need.
    for _ in range(2):
        weight = sum(each.weight for each in kept)
        for each in kept:
            size = sizes[each.hit.id]
            text = texts[each.hit.id] = each.text(size + room * each.weight // weight)
            sizes[each.hit.id] = max(strings.units(text), size)
            room, weight = room - sizes[each.hit.id] + size, weight - each.weight
    return texts


class Selection:
    """Notes and conclusions are told together, oldest first, so that the later word comes last."""

    def __init__(
        self,
        view: ProjectView,
        conversation: ConversationState,
        query: Query | None = None,
        is_brief: bool = False,
    ) -> None:
        self._view, self._conversation, self._query = view, conversation, query
        self._is_brief = is_brief
        self._freshness = Freshness(view)
        self._hits: list[AnyHit] = []

    def _telling(self, hit: AnyHit, query: Query | None) -> Telling:
        if not isinstance(hit.item, Thread):
            return NoteTelling(hit, query, self._is_brief)
        from somtum.recall.thread_telling import ThreadTelling

        return ThreadTelling(self._view, self._conversation, hit, query)

    def _is_known(self, telling: Telling) -> bool:
        return all(map(self._conversation.has_seen, telling.gist))

    def _passes(self, telling: Telling) -> bool:
        hit = telling.hit
        if telling.is_empty:
            hit.held_back = "nothing came of it"
            return False
        standing = telling.judge(self._freshness)
        if hit.is_parallel:
            standing.label = "; ".join(filter(None, [_PARALLEL, standing.label]))
        is_the_subject = self._query and hit.confidence >= _CLEARLY and not _is_commit(hit)
        is_held = standing.is_outdated or (standing.is_elsewhere and not is_the_subject)
        hit.label, hit.held_back = standing.label, standing.label if is_held else ""
        return not is_held

    def _best(self) -> list[Telling]:
        """One that the conversation knows still takes its place, or asking twice would dig deeper."""
        chosen: list[Telling] = []
        thread_scores: list[float] = []
        places = self._view.settings.injection_k
        for hit in (hit for hit in self._hits if not hit.held_back):
            is_thread = isinstance(hit.item, Thread)
            is_runner_up = (
                is_thread
                and thread_scores
                and (len(thread_scores) == _MOST_THREADS or hit.score < _AS_GOOD * thread_scores[0])
            )
            if not places or is_runner_up:
                hit.held_back = _NO_PLACE
                continue
            telling = self._telling(hit, self._query)
            if any(telling.gist <= each.gist for each in chosen):
                hit.held_back = "it repeats what is told"
                continue
            if self._is_known(telling):
                hit.held_back = _KNOWN
            elif self._passes(telling):
                telling.weight = _OTHER if chosen else _LEAD
                chosen.append(telling)
            else:
                continue
            places -= 1
            thread_scores += [hit.score] * is_thread
        return chosen

    def _sequels_of(self, earlier: Telling, known: dict[str, Telling]) -> Iterator[Telling]:
        from somtum.recall import sequels

        said, files = earlier.substance()
        for found, query in sequels.of(
            self._view, earlier.hit, said, files, self._hits, self._conversation.holds
        ):
            ranked = next((hit for hit in self._hits if hit.id == found.id), None)
            if ranked and ranked.held_back == ECHO:
                continue
            hit = ranked or found.replace(confidence=earlier.hit.confidence, matched=())
            sequel = known.get(hit.id) or self._telling(hit, query)
            if sequel.gist != earlier.gist and not self._is_known(sequel) and self._passes(sequel):
                self._hits += [] if ranked else [hit]
                hit.is_sequel = hit.id not in known
                known[hit.id], sequel.weight = sequel, max(sequel.weight, _SEQUEL)
                yield sequel

    def _with_sequels(self, chosen: list[Telling]) -> list[Telling]:
        """In the order of their claim to room: each after what came later on its subject."""
        known = {each.hit.id: each for each in chosen}
        ordered: dict[str, Telling] = {}
        for each in chosen:
            if self._query and each.hit.id not in ordered:
                each.sequels = list(self._sequels_of(each, known))
            for its in (*each.sequels, each):
                ordered[its.hit.id] = its
        # A correction is told with what it corrects.
        corrections = {memory.id for each in ordered.values() for memory in each.corrections}
        accounts = " ".join(each.account for each in ordered.values())
        for name, each in ordered.items():
            if _is_commit(each.hit) and f"commit {each.hit.item.short_id}" in accounts:
                corrections.add(name)
        for each in ordered.values():
            each.sequels = [sequel for sequel in each.sequels if sequel.hit.id not in corrections]
        return [each for name, each in ordered.items() if name not in corrections]

    def _pointers(self, room: int) -> dict[str, str]:
        lines: dict[str, str] = {}
        for hit in self._hits:
            if (
                isinstance(hit.item, Thread)
                and not hit.item.commit
                and hit.held_back in (_NO_PLACE, _NO_ROOM)
                and hit.confidence >= WORTH_INJECTING
            ):
                from somtum.recall.thread_telling import pointer_to

                line = (
                    "" if self._conversation.has_seen(hit.id) else pointer_to(self._view, hit.item)
                )
                is_news = line and all(
                    line.partition("] ")[2] not in each for each in lines.values()
                )
                if is_news and (room := room - strings.units(line) - 1) > len(_POINTERS):
                    lines[hit.id] = line
            if len(lines) == _MOST_POINTERS:
                break
        return lines

    def inject(
        self,
        hits: Sequence[AnyHit],
        method: str,
        room: int = context_block.CLIENT_CAP,
        introduction: str = context_block.REFERENCE,
    ) -> Recalled:
        """Tell the first hits that nothing holds back."""
        self._hits = list(hits)
        room = min(room, self._view.settings.injection_max_chars, context_block.CLIENT_CAP)
        room -= strings.units(context_block.around(introduction))
        tellings = self._with_sequels(self._best())
        texts = fitted(tellings, room)
        for each in tellings:
            each.hit.held_back = "" if each.hit.id in texts else _NO_ROOM
        told = [each for each in tellings if each.hit.id in texts]
        told.sort(key=lambda each: each.hit.item.created_at)
        lines = [texts[each.hit.id] for each in told]
        pointers = (
            self._pointers(room - sum(strings.units(line) + 1 for line in lines)) if told else {}
        )
        lines += [_POINTERS, *pointers.values()] if pointers else []
        self._conversation.mark_seen(
            *{key for each in told for key in each.keys}, *texts, *pointers
        )
        return Recalled(
            context=context_block.around(introduction, *lines) if told else "",
            titles={each.hit.item.short_id: each.title for each in told},
            candidates=self._hits,
            pointers=[hit for hit in self._hits if hit.id in pointers],
            method=method,
        )
