"""The tables in which each version of OpenCode keeps its conversations. One store may hold both."""

from somtum.agents.opencode import version2
from somtum.core.light_dataclass import Record


class Layout(Record):
    """Pieces of SQL. `messages` has the column `kind`, which is empty in version 1."""

    sessions: str
    messages: str
    parts: str
    part_order: str


_VERSION_1 = Layout(
    sessions="session",
    messages="(SELECT *, id AS seq, '' AS kind FROM message)",
    parts="part",
    part_order="id",
)
_VERSION_2 = Layout(
    sessions="session_v2",
    messages=f"(SELECT *, type AS kind FROM session_message WHERE type IN {version2.KINDS})",
    parts="session_part",
    part_order="ordinal",
)
# Early releases of version 2 have no table of parts.
_NO_PARTS = "(SELECT NULL AS message_id, NULL AS ordinal, NULL AS data)"


def among(tables: set[str]) -> list[Layout]:
    second = _VERSION_2 if _VERSION_2.parts in tables else _VERSION_2.replace(parts=_NO_PARTS)
    return [each for each in (_VERSION_1, second) if each.sessions in tables]


def are_known(tables: set[str]) -> bool:
    """A new version leaves the tables of the old one in place, so those prove nothing."""
    numbered = {name for name in tables if name.removeprefix("session_v").isdigit()}
    return bool(among(tables)) and numbered <= {_VERSION_2.sessions}
