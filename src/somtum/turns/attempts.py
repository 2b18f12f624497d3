"""Which of a turn's attempts came to nothing, judged by what happened after them."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from somtum.core.records.redacted_turn import RedactedStep, RedactedTurn
from somtum.core.text import error_lines
from somtum.turns import shell_commands, shell_edits

_CAUSE = re.compile(
    r"(?i)\b(?:because|caused?s?|causing|due to|culprit|turns out|comes? from|stems? from|to blame"
    r"|(?:the|real|actual) (?:issue|problem|bug|reason|fault) (?:here )?(?:is|was|lies)"
    r"|(?:is|was) missing|off by|stray|typo|i suspect)\b|เพราะ|สาเหตุ|เกิดจาก|ปัญหาคือ|ต้นเหตุ|因为|原因"
)
_NO_BETTER = re.compile(
    r"(?i)\bstill (?:fail|break|broken|error|crash|hang|tim|happen|the same|there|get|see|red)"
    r"|\bsame (?:error|failure)\b|\b(?:did ?n[o'’]t|does ?n[o'’]t) (?:help|fix|work|change)"
    r"|\b(?:was ?n[o'’]t|is ?n[o'’]t) (?:it|the (?:cause|problem|issue))\b|\bI was wrong\b"
    r"|\bno (?:change|difference|effect)\b|ยัง(?:ไม่ผ่าน|พัง|ล้ม|เหมือนเดิม| ?fail| ?error)|ไม่ใช่สาเหตุ"
)
# The cause was right, and the fix had only not reached every place yet.
_MORE_OF_THE_SAME = re.compile(
    r"(?i)\b(?:same (?:fix|change|bug|mistake)|also needs?|missed (?:one|a|another)"
    r"|(?:another|second|one more) (?:place|occurrence|instance|call|caller|usage))\b"
)
_KEEPING = re.compile(r"\bgit (?:-[cC] \S+ |-\S+ )*(?:commit|merge)(?![\w-]| --abort)")
_QUOTING = ("echo", "printf", "grep", "rg", "sed")
_RUNS_COMPARED = 30


def explains(sentence: str) -> bool:
    """Whether a sentence names a cause."""
    return bool(_CAUSE.search(sentence))


def reports_no_change(sentence: str) -> bool:
    return bool(_NO_BETTER.search(sentence))


def _failed_as_before(turn: RedactedTurn, runs: Sequence[tuple[int, RedactedStep]]) -> int | None:
    """For the last of the runs, which failed: where the attempt that it refutes began."""
    end, failure = runs[-1]
    job, error = shell_commands.job_of(failure.target), error_lines.core_signature(failure.error)
    reaction = " ".join(step.remark for step in turn.steps[end + 1 : end + 4]) or turn.answer
    if _MORE_OF_THE_SAME.search(reaction):
        return None
    for start, earlier in reversed(runs[:-1]):
        if shell_commands.job_of(earlier.target) == job and "\n" not in failure.target:
            is_same = (
                earlier.succeeded is False and error_lines.core_signature(earlier.error) == error
            )
            return start + 1 if is_same else None
    # It was never run before, so the user or the agent has to say that the failure is the old one.
    reported = len(error.split()) > 1 and error in error_lines.signature(turn.asks[0].text)
    return 0 if reported or _NO_BETTER.search(reaction[:300]) else None


def refuted_steps(turn: RedactedTurn) -> Iterator[int]:
    """The steps of each attempt after which the same command failed in the same way."""
    runs = shell_commands.runs(turn.steps)
    for position, (end, run) in enumerate(runs):
        if run.succeeded is not False:
            continue
        start = _failed_as_before(turn, runs[max(position - _RUNS_COMPARED, 0) : position + 1])
        if start is None:
            continue
        if edits := [at for at in range(start, end) if turn.steps[at].is_change]:
            yield from (at for at in range(start, edits[0]) if explains(turn.steps[at].remark))
            yield from range(edits[0], end + 1)


@lru_cache(maxsize=1024)
def _git_commands(command: str) -> list[list[str]]:
    """The arguments of those that run in the project, whose own root is spelt as "." by now."""
    found = []
    for words in shell_edits.commands(shell_edits.without_documents(command)):
        if words[:1] == ["cd"] and "".join(words[1:2]).startswith(("/", "~", "$")):
            break
        if "git" in words and shell_commands.job_of(" ".join(words))[:1] == ["git"]:
            arguments = words[words.index("git") + 1 :]
            while arguments[:1] == ["-c"] or arguments[:2] == ["-C", "."]:
                del arguments[:2]
            found.append(arguments)
    return [each for each in found if each and "--abort" not in each]


def _has_run_git(step: RedactedStep) -> bool:
    return step.action == "command" and bool(step.succeeded) and "git " in step.target


def _git_run_by(step: RedactedStep) -> list[list[str]]:
    return _git_commands(step.target) if _has_run_git(step) else []


def _discarded_by(step: RedactedStep) -> list[str]:
    """The paths whose changes it throws away. "." stands for all."""
    paths, has_left = [], False
    for verb, *rest in _git_run_by(step):
        if verb == "commit":
            break  # No edit is left to throw away.
        named = [each.strip("/").removeprefix("./") for each in rest if not each.startswith("-")]
        # The branch that was worked on has to be left before it can be deleted.
        drops_branch = (verb, *rest[:1]) == ("branch", "-D") and has_left
        has_left = has_left or verb in ("checkout", "switch")
        if drops_branch or (verb, *rest[:1]) == ("reset", "--hard"):
            paths.append(".")
        elif verb == "restore" and "--staged" not in rest:
            paths += named
        elif verb == "checkout" and "-b" not in rest:
            paths += named if "--" in rest else [each for each in named if "." in each]
    return paths


def keeps_work(step: RedactedStep) -> bool:
    """It errs towards yes, however the command is wrapped: a false dead end does more harm."""
    if not _has_run_git(step):
        return False
    for words in shell_edits.commands(shell_edits.without_documents(step.target)):
        if words[:1] == ["cd"] and "".join(words[1:2]).startswith("/"):
            break
        if _KEEPING.search(" ".join(words)) and words[0] not in _QUOTING:
            return True
    return False


def reverts_a_commit(step: RedactedStep) -> bool:
    return any(verb == "revert" for verb, *_ in _git_run_by(step))


def discards(step: RedactedStep, files: Sequence[str]) -> bool:
    """A git command that throws edits away, unless it names only other files than these."""
    paths = _discarded_by(step)
    # The command may have run in a subfolder, or name a folder or a pattern.
    return any(path == "." or not files for path in paths) or any(
        fnmatchcase(f"/{file}/", f"*/{path}/*") or path.endswith(f"/{file}")
        for path in paths
        for file in files
    )


def _undoes(later: RedactedStep, edit: RedactedStep) -> bool:
    if not later.succeeded:
        return False
    if later.action == "command":
        return discards(later, [edit.target])
    if later.action != "edit" or later.file != edit.file:
        return False
    swapped_back = {(new, old) for old, new in later.swaps}
    return bool(edit.swaps and edit.swaps <= swapped_back) or (
        bool(edit.wrote) and edit.wrote <= later.erased and edit.erased == later.wrote
    )


def _sort_edits(steps: Sequence[RedactedStep]) -> tuple[list[int], set[int]]:
    """The edits that stand, and those that were taken back and not made again."""
    committed: list[int] = []
    pending: list[int] = []
    undone: set[int] = set()
    for at, step in enumerate(steps):
        taken_back = {edit for edit in pending if _undoes(step, steps[edit])}
        undone |= taken_back
        pending = [edit for edit in pending if edit not in taken_back]
        if step.is_change and not taken_back:
            undone -= {edit for edit in undone if step.swaps and steps[edit].swaps == step.swaps}
            pending.append(at)
        elif keeps_work(step):
            committed, pending = committed + pending, []
    return committed + pending, undone


def standing_edits(steps: Sequence[RedactedStep]) -> list[int]:
    return _sort_edits(steps)[0]


def overtaken_steps(turn: RedactedTurn) -> set[int]:
    """The steps whose remark was ruled out within the turn.

    The same command failed in the same way after the edit that it led to, or that edit was undone.
    """
    found = {*refuted_steps(turn), *_sort_edits(turn.steps)[1]}
    return {at for at in found if turn.steps[at].remark}
