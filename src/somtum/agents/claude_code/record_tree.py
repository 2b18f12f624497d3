"""A transcript is a tree: after a rewind, the next prompt names an earlier record as its parent."""

from typing import Any

from somtum.core.records.turn import Ask, Turn

_BEFORE_THE_FIRST = -1


class RecordTree:
    """Which turn each record belongs to, and which turn each turn follows."""

    def __init__(self) -> None:
        # By the hash of the record's id, which takes a third of the memory.
        self._turn_of: dict[int, int] = {}
        # For each turn, its asks and the turn that it follows.
        self._turns: list[tuple[list[Ask], int]] = []
        self._latest = self._latest_prompt = _BEFORE_THE_FIRST
        self._session = ""

    def add(self, name: str, record: dict[str, Any], opened: Turn | None) -> bool:
        """True if the record may go back on what came before. Only a read from the start can tell."""
        parent = record.get("parentUuid") or record.get("logicalParentUuid")
        follows = self._turn_of.get(hash(parent)) if isinstance(parent, str) else None
        is_unknown = isinstance(parent, str) and follows is None and bool(self._turns)
        if follows is None:
            # A prompt with no parent, in the same session, replaces the very first one.
            is_root = opened and not opened.secondhand and record.get("parentUuid", "") is None
            restarts = is_root and opened and opened.session_id == self._session
            follows = _BEFORE_THE_FIRST if restarts else self._latest
        if not opened:
            self._turn_of[hash(name)] = follows
            return is_unknown
        # The client's own commands, such as /status, may hang anywhere in the tree.
        if not opened.secondhand:
            opened.follows_rewind = self._latest_prompt not in self._chain(
                follows, self._latest_prompt
            )
            self._latest_prompt = len(self._turns)
        self._latest = self._turn_of[hash(name)] = len(self._turns)
        self._turns.append((opened.asks, follows))
        self._session = opened.session_id
        return is_unknown or opened.follows_rewind

    def _chain(self, turn: int, down_to: int) -> set[int]:
        chain = {turn}
        while turn > down_to:
            chain.add(turn := self._turns[turn][1])
        return chain

    def abandoned(self) -> list[list[Ask]]:
        """The asks of the turns that the latest prompt does not descend from."""
        chain = self._chain(self._latest_prompt, _BEFORE_THE_FIRST)
        return [
            asks
            for at, (asks, _) in enumerate(self._turns[: self._latest_prompt + 1])
            if at not in chain
        ]
