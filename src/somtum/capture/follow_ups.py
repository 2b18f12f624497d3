"""What a turn does to the memory of the one before it: corrects it, refutes it, or gives it up."""

import re
from dataclasses import dataclass

from somtum.capture import amendments, attempts, causes, dead_ends, decisions, titles
from somtum.capture.note import Note
from somtum.core import memory_parts
from somtum.core.light_dataclass import Record
from somtum.core.memory import Memory
from somtum.core.redacted_turn import RedactedTurn
from somtum.core.text import error_lines, intent, prose, tokenizer

_CONCEDES = re.compile(
    r"(?i)\b(?:you(?:['’]re| are) (?:\w+ly )?(?:right|correct)|good (?:catch|point)|sorry|apolog|agreed"
    r"|fair (?:enough|point))|^\W*(?:right|correct|indeed)\b|ขอโทษ|ขออภัย|ถูกต้อง|จริงด้วย"
)
_RETRACTS = re.compile(
    r"(?i)\b(?:I was (?:wrong|mistaken)|my mistake|I misread|correction:)|(?:ผม|ฉัน)(?:เข้าใจ|บอก|ตอบ)?ผิด"
)
_STILL = re.compile(r"(?i)\bstill\b|\bsame (?:error|problem)|n['’]?t (?:help|fix|work)|ยัง")
_LINES_KEPT = 64
# An objection to work of more lines than this may well be to a detail of it.
_SMALL_WORK = 24
_REDONE = 1 / 4
# Likewise an objection to a turn that said more characters than this.
_SHORT_TALK = 2000
_TURNS_KEPT = 12


class Trace(Record):
    """What the next turn has to know of a turn. It is saved with the cursor, so it holds no text."""

    id: str = ""
    # Checksums of the paths that it changed, and of a sample of the lines that it wrote.
    files: list[int] = []
    lines: list[int] = []
    proposes: bool = False
    is_long: bool = False
    # The ids of the latest turns, this one too, and of those among them that changed no file.
    recent: list[str] = []
    talks: list[str] = []

    @classmethod
    def of(cls, turn: RedactedTurn, earlier: "Trace") -> "Trace":
        talks = earlier.talks if turn.changes else [*earlier.talks, turn.id]
        return cls(
            id=turn.id,
            files=sorted({step.file for step in turn.changes})[:_LINES_KEPT],
            lines=sorted({line for step in turn.changes for line in step.wrote})[:_LINES_KEPT],
            proposes=not turn.changes and decisions.recommends(turn.answer),
            is_long=sum(map(len, {*turn.said("prose"), turn.answer})) > _SHORT_TALK,
            recent=[*earlier.recent, turn.id][-_TURNS_KEPT:],
            talks=talks[-_TURNS_KEPT:],
        )


@dataclass
class FollowUp:
    """A turn, with the memory and the trace of the turn before it."""

    turn: RedactedTurn
    earlier: Memory
    trace: Trace

    def __post_init__(self) -> None:
        self._ask = self.turn.asks[0].text
        self._before = memory_parts.parse(self.earlier.body)
        self._touches = any(step.file in self.trace.files for step in self.turn.changes)

    def revised(self, note: Note | None) -> Note | None:
        """The note that takes the earlier memory's place, or None if that memory still stands."""
        if not self._before or memory_parts.DEAD_END in self.earlier.tags:
            return None
        if self.trace.files and dead_ends.gives_up_earlier(self.turn, self._is_only_undone()):
            return dead_ends.of_earlier(self.turn, self.earlier)
        if note and not note.words and (self._fails_again() or self._is_corrected()):
            return self._corrected(note)
        return note if note and self._is_outdated() else None

    def what_stands(self) -> Memory | None:
        """The rest of the earlier memory, if the user objected to only a part of a long answer."""
        names_a_part = intent.objects(self._ask) and len(decisions.terms(self._ask)) > 2
        if self.trace.files or not (self.trace.is_long and names_a_part) or self._is_outdated():
            return None
        return amendments.after_objection(self.earlier, self._ask, self.trace.proposes)

    def _erased_share(self) -> float:
        erased = {line for step in self.turn.changes for line in step.erased}
        return len(erased.intersection(self.trace.lines)) / max(len(self.trace.lines), 1)

    def _is_only_undone(self) -> bool:
        if self._erased_share() > 0.5:
            return True
        # What a turn discards after edits of its own is those, unless they went on with the same attempt.
        if self.turn.changes and (not self._touches or self.earlier.kind == "bugfix"):
            return False
        return any(attempts.discards(step, self.earlier.files) for step in self.turn.steps)

    def _fails_again(self) -> bool:
        before = error_lines.signature(error_lines.core(self._before.get("Error", "")))
        again = error_lines.signature(error_lines.core(causes.pasted_error(self._ask)))
        is_same_error = len(before.split()) > 1 and before == again
        says_so = intent.objects(self._ask) and _STILL.search(self._ask[:200])
        is_small = len(self.trace.lines) <= _SMALL_WORK
        return bool(self.trace.files and (is_same_error or (says_so and is_small)))

    def _is_corrected(self) -> bool:
        reaction = next(iter(self.turn.said("prose")), "")[:300]
        if not intent.objects(self._ask):
            return not self.trace.files and bool(_RETRACTS.search(reaction))
        if self.trace.files:
            is_small = len(self.trace.lines) <= _SMALL_WORK
            return self._touches and (is_small or self._erased_share() >= _REDONE)
        # The agent may also stand by its answer.
        return self.trace.proposes or bool(_CONCEDES.search(reaction) or _RETRACTS.search(reaction))

    def _is_outdated(self) -> bool:
        """The earlier turn found all well where this one had to mend, or explained what this one removed."""
        if self.trace.files or not self.turn.changes:
            return False
        subject = tokenizer.identifiers(re.sub(r"\S*/\S*", "", self._before.get("Asked", "")))
        if subject and subject <= self.turn.removed_words():
            return True
        shared = decisions.terms(self._ask) & decisions.terms(self.earlier.body)
        return memory_parts.TRANSIENT in self.earlier.tags and len(shared) > 1

    def _corrected(self, note: Note) -> Note:
        """The correction rarely names its subject, so the note takes over the first request."""
        before, parts = self._before, dict(note.parts)
        said = parts.pop("Asked", "")
        opening = {"Asked": before.get("Asked", ""), "Corrected": said}
        if self._fails_again():
            claim = before.get("Cause") or prose.gist(before.get("Outcome", ""), 220)
            guesses = (before.get("Ruled out"), causes.as_a_guess(claim), parts.get("Ruled out"))
            parts["Ruled out"] = prose.joined(filter(None, guesses), 400)
            parts["Error"] = parts.get("Error") or before.get("Error", "")
            opening["Corrected"] = ""
            note.kind = "bugfix" if self.turn.changes else note.kind
        elif self.trace.proposes:
            parts["Turned down"] = parts.get("Turned down") or self.earlier.title.removeprefix(
                amendments.TURNED_DOWN
            )
        elif self.trace.files and note.kind != "bugfix":
            note.kind = "decision"
        note.parts = {**opening, **parts}
        note.files = note.files or list(self.earlier.files)
        note.title = titles.of_correction(self.turn, note.title, opening["Asked"])
        return note
