"""What the user put between `<private>` tags."""

import re

_TAG = re.compile(r"<(/?)(private)(\s[^<>]{0,80})?>", re.IGNORECASE)


def _is_type_argument(tag: re.Match[str]) -> bool:
    """As in `Key<Private>` or `load::<Private>()`."""
    before = tag.string[max(tag.start() - 2, 0) : tag.start()]
    return tag[2] != "private" and bool(re.search(r"(?:\w|::)\Z", before, re.ASCII))


def _is_only_named(tag: re.Match[str]) -> bool:
    """As in "the `<private>` tag", or a placeholder such as `<private key>`."""
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 8]
    rest = (tag[3] or "").strip()
    if rest and (rest.endswith("/") or "=" not in rest):
        return True
    is_quoted = before in ("`", "'", '"') and after.startswith(before)
    return is_quoted or bool(re.match(r" (?:tags?|blocks?)\b", after))


def _blocks(text: str) -> list[tuple[int, int]]:
    """The outermost blocks, with their tags. One that is never closed runs to the end."""
    tags = list(_TAG.finditer(text))
    closed_spellings = {tag[2] for tag in tags if tag[1]}
    opened: list[re.Match[str]] = []
    blocks = []
    for tag in tags:
        if not tag[1]:
            if tag[2] in closed_spellings or not _is_type_argument(tag):
                opened.append(tag)
        elif opened:
            first = opened.pop()
            if not re.compile(r"`(?: and |\.\.\.|…)`").fullmatch(text, first.end(), tag.start()):
                blocks.append((first.start(), tag.end()))
    blocks += [
        (tag.start(), len(text))
        for tag in opened
        if not _is_only_named(tag) and not _is_type_argument(tag)
    ]
    outermost: list[tuple[int, int]] = []
    for start, end in sorted(blocks):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def without_private(text: str) -> str:
    if "<" not in text:
        return text
    edges = [0, *(edge for block in _blocks(text) for edge in block), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def private_parts(text: str) -> list[str]:
    inside = (part for start, end in _blocks(text) for part in _TAG.split(text[start:end])[::4])
    return [part.strip() for part in inside if part.strip()]
