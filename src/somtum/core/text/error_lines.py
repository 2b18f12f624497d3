"""Picking the line that names a failure out of a command's output, and knowing it again."""

import re

from somtum.core.text import strings

# From the most telling kind of line to the least.
_ERROR_LINES = (
    r"^(?:E +|Uncaught |Caused by: )?[\w.]*(?:(?:Error|Exception)\b(?: \[\w+\])?|[a-z]\.[A-Z][a-z]+[A-Z]\w*): ",
    r"(?i)\b(?:error(?: ?\[?[A-Z]+\d+\]?)?|fatal|panic): |^E +\S|panicked at|\bERR_[A-Z_]+|\bnpm error [A-Z]",
    r"(?i)not found|no such|no module|denied|refused|cannot |can't |undefined|unrecognized|unknown ",
    r"^[\w./-]+:\d+(?::\d+)?: |^(?:--- )?FAIL(?:ED)?\b|(?:Error|Exception)$|^[A-Z]{1,4}\d{3,4} \S",
    r"(?i)\b(?:error|failed|failure|invalid|missing|timed out)\b",
)
_FAILED = (
    r"(?m)^(?:FAILED |FAIL\b|--- FAIL|Traceback \(most|npm ERR!|error(?:\[E\d+\]|:) )"
    r"|\b[1-9]\d{0,5} failed\b"
)
_NOISE = (
    "Exit code ",
    "Error: Exit code ",
    "Traceback ",
    "Process exited",
    "raise ",
    "assert ",
    "=",
    "_",
)


# A traceback or a linter quotes source code, where "error" is only a name.
_SOURCE_CODE = (
    r"(?:except|def|class|return|throw|import|from|elif|const|let|var|await|catch|if|for|with) .*[:;{)]$"
    r"|except\b|throw new |> +\S|\d* *\| |\d+[→\t]|(?:#|//) |[\w.]+\(.*[(),;]$|[\w.\[\]]+ [+:]?= "
    r"|\w+: [\w.\[\]| ]+ = |f?[\"'].*[\"'],?$|Found \d+ errors?"
)


def _lines_of(output: str) -> list[str]:
    ends = output[:4000] + "\n" + output[4000:][-4000:]
    lines = map(str.strip, strings.printable(ends).split("\n"))
    is_code = re.compile(_SOURCE_CODE).match
    return [
        line
        for line in lines
        if 3 < len(line) < 1000 and not line.startswith(_NOISE) and not is_code(line)
    ]


def _tidy(line: str) -> str:
    return " ".join(re.sub(r"^E +|^(?:#\d+ )?\d+\.\d+ ", "", line).split())


def error_lines(output: str, most: int = 3) -> list[str]:
    """The different lines of the most telling kind that the output has."""
    lines = _lines_of(output)
    for pattern in _ERROR_LINES:
        if found := list(filter(re.compile(pattern).search, lines)):
            by_signature = {core_signature(line): _tidy(line) for line in reversed(found[:20])}
            return sorted(by_signature.values(), key=list(map(_tidy, found[:20])).index)[:most]
    return []


def first_error(output: str) -> str:
    """In a long log the first error is the fault, and later ones only report it."""
    for line in _lines_of(output):
        if any(re.search(pattern, line) for pattern in _ERROR_LINES[:2]):
            return _tidy(line)
    return "".join(error_lines(output, 1))


def error_line(output: str) -> str:
    """Failing any line that looks like an error, the last one."""
    return next(iter(error_lines(output, 1) or map(_tidy, _lines_of(output)[-1:])), "")


def core(line: str) -> str:
    """An error without what reported it: a shell's name, a test's, an exception's module."""
    line = re.sub(r"^\S*sh: (?:line \d+: |\d+: )?", "", line)
    named = re.search(r"\b[A-Z][a-z]+[A-Z]\w+: ", line)
    return line[named.start() :] if named else line


def signature(line: str) -> str:
    """An error without what varies from run to run: folders, line numbers, addresses, counts."""
    words = (
        word.replace("\\", "/").rstrip("/").rpartition("/")[2] for word in line.lower().split()
    )
    steady = re.sub(r"0x[0-9a-f]+|(?<![a-z_\d])\d+", "", " ".join(words))
    return " ".join(re.findall(r"\w+", steady))


def core_signature(error: str) -> str:
    """The same for one error, whichever program reports it."""
    return signature(core(error))


def only_shows_text(command: str) -> bool:
    """An error in a log or a source file that is being read is not this command's."""
    return command.split(" ", 1)[0] in ("cat", "head", "tail", "grep", "rg", "sed", "git", "somtum")


def hidden_failure(command: str, output: str) -> bool:
    """Whether a command failed without saying so by its status."""
    ends = output[:4000] + output[4000:][-4000:]
    return bool(re.search(_FAILED, ends)) and not only_shows_text(command)
