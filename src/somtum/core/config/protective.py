"""The settings that keep things out. They fail closed: while one is mistyped, capture waits.

Hooks import this only when a settings file has a fault or an unknown key.
"""

from difflib import get_close_matches

from somtum.core.config.keys import KEYS

NAMES = (
    "capture.enabled",
    "capture.exclude",
    "journal.enabled",
    "journal.keep_days",
    "privacy.redact_patterns",
    "file_gating.exclude_globs",
    "sync.encrypt",
    "git.enabled",
    "search.from_other_projects",
)
# Whatever stands in one of these is taken to be meant as a protection.
SECTIONS = ("capture", "journal", "privacy")
_WORDS = b'capture journal privacy redact exclude encrypt from_other "git"'.split()
_COMMENT_MARKS = ("_", "$", "/", "#", "comment")


def meant_by(unknown: str) -> str | None:
    """The protective setting that a key which does not exist seems to stand for."""
    spelling = unknown.lower().replace("-", "_")
    parts = spelling.split(".")
    if any(part.startswith(_COMMENT_MARKS) for part in parts):
        return None
    if closest := get_close_matches(spelling, KEYS, 1, 0.8):
        if closest[0] in NAMES:
            return closest[0]
        if parts[0] not in SECTIONS:
            return None
    # The right word in the wrong section, or in none. Many sections have an `enabled`.
    endings = {name.partition(".")[2]: name for name in reversed(NAMES)}
    if len(parts) > 1:
        del endings["enabled"]
    if ending := get_close_matches(parts[-1], endings, 1, 0.8):
        return endings[ending[0]]
    if section := get_close_matches(parts[0], SECTIONS, 1, 0.8):
        own = [name for name in NAMES if name.startswith(section[0])]
        return get_close_matches(spelling, own, 1, 0)[0]
    return None


def may_be_in(unparsed_file: str) -> bool:
    try:
        with open(unparsed_file, "rb") as stream:
            # Without its zero bytes, UTF-16 reads as ASCII.
            content = stream.read().replace(b"\0", b"").lower()
    except OSError:
        return True
    return any(word in content for word in _WORDS)
