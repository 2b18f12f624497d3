"""Finding where a conversation changes its subject, by the words that neighbouring turns share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import sqrt

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import rare_terms

# The turns on each side of a boundary that are compared. A later turn can so move the last cuts.
_LOOK_BACK, LOOK_AHEAD = 2, 2
# Short turns would otherwise be tied by a single word.
_SAME_SUBJECT, _BY_CHANCE = 0.11, 0.6
# Real work drifts with no clear break, so a run that is longer is cut at its weakest link.
_MOST_TURNS, _MOST_CHARACTERS = 10, 14_000
_PROMPT_READ, _ANSWER_READ, _ANSWER_COUNTED = 1_000, 1_500, 3_000
_FULL_REQUEST, _FULL_EXCHANGE = 5, 8


@dataclass(frozen=True)
class Exchange:
    prompt: str
    answer: str
    files: Sequence[str]
    # It carries on the work of the turn before it.
    continues: bool
    # Nobody typed it, so it is no reply to the turn before it.
    is_automatic: bool = False

    @property
    def size(self) -> int:
        return min(len(self.prompt), _PROMPT_READ) + min(len(self.answer), _ANSWER_COUNTED)


def _words_in(terms: set[str]) -> float:
    """A word of a script without spaces gives several grams."""
    return sum(1 / max(2 * tokenizer.gram_size(term[0]) - 1, 1) for term in terms)


def _cosine(before: Sequence[set[str]], after: Sequence[set[str]]) -> float:
    one, other = Counter(chain(*before)), Counter(chain(*after))
    lengths = sum(n * n for n in one.values()) * sum(n * n for n in other.values())
    shared = sum(times * other[term] for term, times in one.items())
    return max(shared - _BY_CHANCE, 0) / (sqrt(lengths) or 1)


def _links(exchanges: Sequence[Exchange]) -> list[float]:
    """How firmly each turn is tied to those before it."""
    terms, ties, at_hand = [], [], set[str]()
    for each in exchanges:
        names = " ".join(file.rpartition("/")[2].partition(".")[0] for file in each.files)
        asked = rare_terms(each.prompt[:_PROMPT_READ])
        said = rare_terms(f"{each.answer[:_ANSWER_READ]} {names}")
        # "You misunderstood me" names no subject: the answer takes up none of its few words.
        names_a_subject = asked & said or _words_in(asked) >= (
            2 if "?" in each.prompt else _FULL_REQUEST
        )
        # "Make it 15 minutes" and "Done" are too few words to show that they are about something else.
        is_brief = _words_in(asked | said) < _FULL_EXCHANGE and not (
            set(each.files) - at_hand or each.prompt.rstrip().endswith(("?", "？"))
        )
        at_hand = set(each.files) or at_hand
        terms.append(asked | said)
        stands_alone = each.is_automatic or (names_a_subject and not is_brief)
        ties.append(2 if each.continues else 0 if stands_alone else 1)
    links, start = [], 0
    for at, tie in enumerate(ties):
        before = terms[max(at - _LOOK_BACK, start) : at]
        links.append(tie + max(_cosine(before, terms[at : at + n]) for n in (1, LOOK_AHEAD)))
        start = at if links[-1] < _SAME_SUBJECT else start
    return links


def runs(exchanges: Sequence[Exchange]) -> Iterator[range]:
    """The places of each run of turns on one subject, in order."""
    links = _links(exchanges) if len(exchanges) > 1 else []
    breaks = [at for at in range(1, len(links)) if links[at] < _SAME_SUBJECT]
    pending = [range(*ends) for ends in pairwise([0, *breaks, len(exchanges)])][::-1]
    while pending:
        run = pending.pop()
        if len(run) > _MOST_TURNS or sum(exchanges[at].size for at in run) > _MOST_CHARACTERS:
            weakest = min(run[1 : _MOST_TURNS + 1], key=lambda at: (links[at], -at))
            pending += [range(weakest, run.stop), range(run.start, weakest)]
        else:
            yield run
