"""Reducing an agent's Markdown, and a user's request, to the sentences that say something."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, pairwise

from somtum.core.text import strings, tokenizer

_REQUESTS_READ = 12
_DECORATION = re.compile(
    r"\*\*|[\U0001F000-\U0001FAFF\u2600-\u2716\u2718-\u27BF\u2B50\u2B06\u23E9-\u23FA\uFE0F\u2500-\u259F]"
    r"|\[Image #?\d*\]|</?(?:summary|details|b|i|br|p|em|strong|code|thinking)/?>"
)
# A cross is no decoration: it says that its item failed or is to be avoided.
_CROSSES = str.maketrans("❌❎✘🚫⛔", "✗✗✗✗✗")
_PREAMBLES = ("here's what", "here’s what", "let me know")
_NOT_PROSE = re.compile(r"#{1,6} |[-=*_|: ]+$")
_HEADING = re.compile(
    r"(?m)^(?:#{1,6} ([^\n!]{1,60}?)[:* ]*|\*\*([^\n*.!]{1,40}?):?\*\*)$(?!\n+(?:#|```))"
    r"(?:\n+\*\*([^\n*]{1,40}?):?\*\*:?$)?"
)
_LIST_ITEM = re.compile(r"(?m)^( *(?:[-*+]|\d{1,2}[.)]) +)(\S.{120,})$")
_EMPHASIS = re.compile(r"(?<![\w*`/.])\*([A-Za-z][^*\n`]{0,80}?)\*(?![\w*`])")
_LINK = re.compile(r"!?\[([^\[\]\n]{1,120})\]\([^()\s]{1,300}\)")
_BULLET = re.compile(r"(?:[-*+•>]\s+|\d{1,2}[.)]\s+)+")
_CODE_SPAN = re.compile(r"(`[^`\n]+`)")
# It starts with the mark itself, which lets the search skip all other characters.
_SENTENCE_END = re.compile(
    r"([.!?。！？])(?:(?<=[。！？])|(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\.\.\.)\s+)"
)
_EXCLAMATION = re.compile(
    r"(?i)(?:(?:perfect|great|excellent|done|all done|good|good news|good catch|sure|ok|okay|ah|oh"
    r"|got it|alright|awesome|absolutely|exactly|right|indeed|i see|now|so|yes!"
    r"|fixed(?=!)|updated(?=!)|noted|no problem|understood"
    r"|(?:great|good) (?:question|point|idea)|you['’]re (?:absolutely |totally )?(?:right|welcome))"
    r"(?:\s*[!.,:—–]+|\s+-)\s*)+"
)
_NARRATION = re.compile(
    r"(?i)(?:(?:now|next|first|then|finally),? )?(?:let me\b|let['’]s|i['’]ll|i will|i['’]m going to"
    r"|i need to|i now (?:have|understand)|i can see|i apologi[sz]e|sorry|would you like|want me to"
    r"|do you want|should i\b|shall i\b|feel free|if you(?:['’]d)? (?:like|want|need)|hope this"
    r"|you['’]re not wrong|that['’]s it[.!]|this is (?:an? |way more )(?:fascinating|crucial|great|interesting)"
    r"|here(?:['’]s| is| are) (?:what|a |an |the |my |how|\d)|what do you think|please let me"
    r"|(?:i['’]m (?:so |really )?(?:excited|glad|happy)(?: too| to help)?|try (?:it |that "
    r"|running )?again)[.!:]*$)"
)
_SELF_PRAISE = re.compile(
    r"(?i)^(?:i(?:['’]ve| have)? )(?:successfully |now |just |also )*(?=\w+ed\b|made|built|wrote|set|put)"
    r"|^successfully "
)
_COURTESY = re.compile(
    r"(?i)(?:(?:hey|hi|hello|claude|ok|okay|so|oh no|oh|wait|well|now|also|and|but|then|great|thanks"
    r"|please|actually|fair enough|to be fair|maybe|just|alright)\b[\s,.!:-]*"
    r"|(?:can|could|would|will) (?:you|we)(?: mind)? |i(?:['’]d| would) like (?:you to|your help with|to) "
    r"|i (?:want|need) (?:you )?to |help me (?:to )?|let['’]s )+"
)


def _is_table_head(line: str, following: str) -> bool:
    return line.startswith("|") and "--" in following and not following.strip("|-: ")


def _undecorated(text: str) -> str:
    text = _DECORATION.sub("", text if text.isascii() else text.translate(_CROSSES))
    return _EMPHASIS.sub(r"\1", text) if "*" in text else text


def without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := _BULLET.match(line)) else line


def _plain(line: str) -> str:
    """Without markup. What stands between backticks stays as it is."""
    line = _LINK.sub(r"\1", line) if "](" in line else line
    pieces = _CODE_SPAN.split(line)
    pieces[::2] = map(_undecorated, pieces[::2])
    return " ".join(without_bullet("".join(pieces).strip()).split())


def _cells(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip("|"))
    return ["yes" if cell.strip(" \ufe0f") in ("✅", "✓", "✔") else _plain(cell) for cell in cells]


def _table_row(row: str, head: list[str]) -> str:
    """Each value with its column's name, without which a number says nothing."""
    first, *rest = _cells(row)
    named = (
        f"{name} {value}" if any(map(str.isalnum, name)) else value
        for name, value in zip([*head[1:], *[""] * len(rest)], rest, strict=False)
        if value
    )
    return ": ".join(filter(None, [first, ", ".join(named)]))


def _without_introduction(line: str) -> str:
    """What introduced a dropped block would seem to introduce the line after it."""
    kept = line if len(line) > 60 else line.rpartition(". ")[0]
    return kept and kept.rstrip(":") + "."


def lines(markdown: str) -> Iterator[str]:
    """Plain lines. Code blocks go, since they are file contents; a one-line one is a command."""
    held = ""
    fenced: list[str] | None = None
    head: list[str] = []
    for line, following in pairwise([*markdown.split("\n"), ""]):
        line, found = line.strip().removesuffix("\\"), ""
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            if fenced and len(fenced) == 1 and len(fenced[0]) < 160:
                found = f"`{strings.printable(fenced[0])}`"
            elif fenced and held.endswith(":"):
                held = _without_introduction(held)
            fenced = [] if fenced is None else None
        elif fenced is not None:
            fenced += filter(None, [line])
        elif _is_table_head(line, following.strip()):
            head = _cells(strings.printable(line))
        elif line and not _NOT_PROSE.match(line):
            line = strings.printable(line)
            found = _table_row(line, head) if line.startswith("|") else _plain(line)
        if found:
            yield from filter(None, [held])
            held = found
    yield from filter(None, [held])


def sentences(plain: Iterable[str]) -> Iterator[str]:
    for line in plain:
        held = ""
        pieces = [*_SENTENCE_END.split(line), ""]
        for words, mark in zip(pieces[::2], pieces[1::2], strict=True):
            held = f"{held} {words}{mark}".strip()
            # A full stop between backticks ends nothing.
            if held and (held.count("`") % 2 == 0 or line.count("`") % 2):
                yield held
                held = ""


def capitalised(sentence: str) -> str:
    first = sentence.split(" ", 1)[0]
    is_a_word = first.rstrip(",").replace("'", "").replace("’", "").isalpha() and first.islower()
    return sentence[:1].upper() + sentence[1:] if is_a_word else sentence


def _without(opening: re.Pattern[str], sentence: str) -> str:
    found = opening.match(sentence)
    return capitalised(sentence[found.end() :]) if found else sentence


def _stated(sentence: str) -> str:
    """The sentence less its cheering; "" for narration, an offer or a question."""
    sentence = _without(_EXCLAMATION, sentence)
    if _NARRATION.match(sentence) or sentence.endswith(("?", "？")):
        return ""
    sentence = _without(_SELF_PRAISE, sentence).replace(" successfully", "")
    is_preamble = any(map(sentence.lower().__contains__, _PREAMBLES))
    return sentence if not is_preamble and tokenizer.words(sentence, function_words=True) else ""


def _has_stop(sentence: str) -> bool:
    return sentence.rstrip('"”').endswith((".", "!", "?", ":", "。", "：", "！"))


def _is_label(sentence: str) -> bool:
    return sentence.endswith((":", "：")) and len(tokenizer.words(sentence)) < 4


def statements(answer: str) -> Iterator[str]:
    """An answer's sentences that stand on their own."""
    stated = map(_stated, sentences(lines(answer)))
    return (sentence for sentence in stated if sentence and not _is_label(sentence))


def _as_label(heading: re.Match[str]) -> str:
    """A heading, with the one below it."""
    return ", ".join(_plain(part).rstrip("?") for part in heading.groups() if part) + ":"


def _labelled_statements(answer: str) -> Iterator[str]:
    """Each list keeps its label: without "Instead of:", what was rejected reads as advice."""
    label = held = ""
    markdown = _HEADING.sub(_as_label, answer)
    for sentence in map(_stated, sentences(lines(markdown))):
        if not sentence or _is_label(sentence):
            label = "" if sentence.startswith("Summary") else sentence
            continue
        if held:
            # A new label ends the list before it.
            yield f"{held}." if label and not _has_stop(held) else held
        held, label = f"{label} {sentence}".lstrip(), ""
    yield from filter(None, [held])


def joined(parts: Iterable[str], limit: int) -> str:
    """As many whole parts as fit, as running text."""
    result = ""
    for part in parts:
        if part in result:
            continue
        glue = "" if not result else " " if _has_stop(result) else "; "
        if len(result) + len(glue) + len(part) > limit:
            if len(result) < limit / 3:
                result = strings.shorten(result + glue + part, limit)
            break
        result += glue + part
    # An introduction whose list was cut off says nothing.
    head, _, tail = result.rpartition(". ")
    return (head + "." if head and tail.endswith(":") else result).rstrip(":：")


def _first_sentence_of_item(item: re.Match[str]) -> str:
    return item[1] + next(sentences([item[2]]), "")


def unwrapped(text: str) -> str:
    """A commit message or a plan is often wrapped in the middle of its sentences."""
    return re.sub(r"(?<=[^\n]{45}[^\s:.])\n *(?=[^\s*#|>-])(?!\d+\. |```)", " ", text)


def gist(answer: str, limit: int) -> str:
    """Of an answer that is too long: its opening, and the start of each item."""
    brief = answer if len(answer) <= limit else _LIST_ITEM.sub(_first_sentence_of_item, answer)
    return joined(_labelled_statements(brief), limit)


def is_pasted_output(ask: str) -> bool:
    """Most of the ask's many lines start as no sentence does."""
    starts = [line[0] for line in ask.split("\n") if line]
    return (
        len(starts) > 8
        and sum(start.isalpha() or start in "-*#" for start in starts) < len(starts) / 2
    )


@lru_cache(maxsize=8)
def requests(ask: str) -> tuple[str, ...]:
    """An ask's sentences, without their greetings and politeness."""
    if is_pasted_output(ask):
        ask = ask.partition("\n")[0]
    bare = (capitalised(_without(_COURTESY, sentence)) for sentence in sentences(lines(ask)))
    said = (sentence for sentence in bare if tokenizer.words(sentence, function_words=True))
    return tuple(islice(said, _REQUESTS_READ))
