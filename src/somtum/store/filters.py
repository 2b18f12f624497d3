"""Which memories, or which passages, a read takes."""

from collections.abc import Mapping
from typing import Self

from somtum.core.text.strings import well_formed


class RowFilter:
    """An SQL test and its parameters. `narrows` says that many rows may fail it."""

    # The SQL for a row's text.
    text: str

    def __init__(self, always: str, given: Mapping[str, str | int | None]) -> None:
        """`given` holds tests with one parameter each. Those whose value is None are left out."""
        tests = {test: value for test, value in given.items() if value is not None}
        self.narrows = bool(tests)
        self.sql = " AND ".join([*tests, always])
        self.parameters = tuple(
            well_formed(each) if isinstance(each, str) else each for each in tests.values()
        )

    def _narrowed(self, test: str, parameter: str) -> Self:
        narrower = object.__new__(type(self))
        narrower.narrows, narrower.sql = True, f"{test} AND {self.sql}"
        narrower.parameters = (well_formed(parameter), *self.parameters)
        return narrower

    def containing(self, letters: str) -> Self:
        """A narrower filter, which ignores the case of ASCII letters and the shape of apostrophes."""
        test = f"instr(replace(lower({self.text}), '’', char(39)), lower(?))"
        return self._narrowed(test, letters.replace("’", "'"))

    def quoting(self, words: str) -> Self:
        """Narrowed to the rows that hold each phrase that a search puts in quotes."""
        from somtum.core.text import phrases

        narrower = self
        for phrase in phrases.quoted_in(words):
            narrower = narrower._narrowed(f"has_phrase({self.text}, ?)", phrase)
            # SQLite rules out most rows by one word, without a call to Python.
            plain = (each for each in phrase.split() if each.isascii() and each.isalnum())
            narrower = narrower.containing(max(plain, key=len, default=""))
        return narrower


def file_test(column: str, file: str | None) -> dict[str, str | None]:
    """For a JSON list of paths. `file` names a file or a folder."""
    test = f"EXISTS (SELECT 1 FROM json_each({column}) WHERE instr('/' || value || '/', ?))"
    return {test: file and f"/{file.strip('/')}/"}
