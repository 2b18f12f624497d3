"""The edits that a shell command makes: by `sed -i` or `perl -i`, and by writing text to a file."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

_HERE_DOCUMENT = re.compile(r"""<<-? ?['"]?(\w+)['"]?([^\n]*)\n(.*?)\n\s*\1\b""", re.DOTALL)
_SUBSTITUTION = re.compile(r"s([/|#,@])((?:\\.|(?!\1).)+)\1((?:\\.|(?!\1).)*)\1")
_SEPARATORS = "&|;\n"
_LONGEST = 200_000


class ShellEdit(NamedTuple):
    """`old` is empty where whole lines were written. Both are, where the change cannot be told."""

    file: str
    old: str = ""
    new: str = ""


def commands(line: str) -> Iterator[list[str]]:
    """The words of each simple command."""
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars="&|;<>\n")
    lexer.whitespace, lexer.whitespace_split = " \t", True
    words: list[str] = []
    # A long command is cut short, which may leave a quote open.
    with suppress(ValueError):
        for word in filter(None, lexer):
            if word.strip(_SEPARATORS):
                words.append(word)
            else:
                yield words
                words = []
    yield words


def without_documents(command: str) -> str:
    """The lines of a here-document are text, and no commands."""
    return _HERE_DOCUMENT.sub(r"\2", command)


def _literal(pattern: str) -> str:
    return re.sub(r"\\(\W)", r"\1", pattern.removeprefix("^").removesuffix("$"))


def _in_place(arguments: list[str]) -> Iterator[ShellEdit]:
    if not any(re.match(r"-\w*i|--in-place", each) for each in arguments):
        return
    given = [each for each in arguments if not each.startswith("-")]
    scripts = [
        each for before, each in pairwise(arguments) if re.fullmatch(r"-\w*e", before)
    ] or given[:1]
    swaps = [found for script in scripts for found in _SUBSTITUTION.findall(script)]
    for file in (each for each in given if each not in scripts):
        yield from (ShellEdit(file, _literal(old), _literal(new)) for _, old, new in swaps)
        yield ShellEdit(file)


def _written(words: list[str], documents: dict[str, str]) -> Iterator[ShellEdit]:
    following = dict(pairwise(words))
    text = documents.get(following.get("<<", ""), "")
    if words[0] in ("echo", "printf"):
        said = words[1 : next((at for at, each in enumerate(words) if each[0] == ">"), None)]
        text = " ".join(each for each in said if each[0] != "-").replace("\\n", "\n")
    files = [following[sign] for sign in (">", ">>") if sign in following]
    if words[0] == "tee":
        files = [each for each in words[1:3] if each[0] not in "-<>"][:1]
    return (ShellEdit(file, new=text) for file in files if words[0] != "cat" or text)


def of(command: str) -> Iterator[ShellEdit]:
    """Their paths are from the folder in which the command started."""
    if len(command) > _LONGEST or not any(
        sign in command for sign in (">", "sed ", "perl ", "tee ")
    ):
        return
    documents: dict[str, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        documents[name := f"document{len(documents)}"] = found[3]
        return f"<< {name}{found[2]}"

    folder = ""
    for words in filter(None, commands(_HERE_DOCUMENT.sub(set_aside, command))):
        found: Iterator[ShellEdit] = iter(())
        if words[0] == "cd" and words[1:]:
            folder = f"{words[1]}/" if words[1][0] == "/" else f"{folder}{words[1]}/"
        elif words[0] in ("sed", "gsed", "perl"):
            found = _in_place(words[1:])
        elif words[0] in ("cat", "echo", "printf", "tee"):
            found = _written(words, documents)
        for edit in found:
            # A variable or a pattern names no file that is known here.
            if not set(edit.file).intersection("$*?{~&<> ") and not edit.file.isdigit():
                yield edit._replace(file=edit.file if edit.file[0] == "/" else folder + edit.file)
