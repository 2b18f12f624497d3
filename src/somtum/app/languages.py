"""Telling whether a user works in a language besides English."""

import locale
import os

from somtum.core.text.language import ENGLISH, language_of
from somtum.store.journal import passages
from somtum.store.journal.passages import PassageFilter
from somtum.store.workspace import Workspace

_PROMPTS_READ = 200
_NOTABLE_SHARE = 0.1


def _locale_is_english() -> bool:
    """True also where it names no language."""
    given = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows has no such variables.
    name = next(filter(None, given), None) or (locale.getlocale()[0] if os.name == "nt" else "")
    language = (name or "c").lower().partition(".")[0]
    return language in ("c", "posix") or language.startswith("en")


def sign_of_other_languages(workspace: Workspace) -> str:
    """What suggests it, as a sentence; or nothing."""
    prompts = passages.newest(workspace.store, PassageFilter(), _PROMPTS_READ, kinds=["prompt"])
    others = sum(language_of(each.text) != ENGLISH for each in prompts)
    if others > _NOTABLE_SHARE * len(prompts):
        return "Some of your prompts are not in English."
    return "" if _locale_is_english() else "Your system's language is not English."
