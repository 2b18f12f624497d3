"""When to speak. A prompt's place in its conversation decides that, before anything is ranked."""

from collections.abc import Iterable

from somtum.core.light_dataclass import Record
from somtum.core.text import tokenizer
from somtum.core.text.stemmer import stems
from somtum.recall.conversation_state import ConversationState
from somtum.recall.query import Query
from somtum.store.database import Store
from somtum.store.index import keywords

NO_TOPIC = "the prompt names no topic"
FOLLOW_UP = "the prompt is a follow-up, in words that this conversation has used"
AUTOMATED = "the prompt is automated: other conversations got the same one"
# A later prompt turns to something new if this much of it, and this many rare words' worth, is new.
_NEW_SHARE, _NEW_WORDS = 0.3, 0.9
_TERSE_SHARE = 0.5
_SHORTEST_TEMPLATE, _COMPARED, _RECURRENCES, _PROMPTS_READ = 80, 300, 2, 30
# Words that point to an earlier conversation. They only decide whether to look, never what is true.
_LOOKING_BACK = (
    "earlier",
    "previously",
    "last time",
    "did we",
    "didn't we",
    "we decided",
    "we agreed",
    "decision",
    "we looked",
    "we discussed",
    "we talked",
    "back to",
    "remember",
    "ครั้งก่อน",
    "คราวก่อน",
    "ที่แล้ว",
    "ก่อนหน้านี้",
    "เคย",
    "之前",
    "上次",
    "前回",
    "以前",
    "지난번",
    "예전에",
)


class Moment(Record):
    # Why nothing is told, if that is settled already.
    silence: str = ""
    # No earlier prompt of the conversation had a topic.
    is_first: bool = False
    looks_back: bool = False
    # The prompt's terms that the conversation has used.
    known: set[str] = set()


def _form(prompt: str) -> list[str]:
    """Its words, without numbers, hashes and names of branches or paths."""
    words = prompt[:_COMPARED].split()[:-1]
    return ["" if "/" in word or any(map(str.isdecimal, word)) else word for word in words]


def _recurs(store: Store, conversation: ConversationState, prompt: str) -> bool:
    form = _form(prompt)
    terms = list(dict.fromkeys(stems(tokenizer.words(" ".join(form))).values()))
    if len(prompt) <= _SHORTEST_TEMPLATE or not terms:
        return False
    others = set()
    for name, text in keywords.opening_prompts(store, terms[:8], _PROMPTS_READ):
        shared = min(len(form), len(theirs := _form(text)))
        if (
            name != conversation.session_id
            and 2 * shared > len(form)
            and theirs[:shared] == form[:shared]
        ):
            others.add(name)
    return len(others) >= _RECURRENCES


def adds_news(query: Query, terms: Iterable[str]) -> bool:
    """Whether those terms weigh enough to make a subject. A terse prompt has less in all."""
    return query.weight_of(terms) >= _NEW_WORDS * min(query.unit, _TERSE_SHARE * query.total)


def of(
    store: Store | None, conversation: ConversationState, query: Query, is_first: bool = False
) -> Moment:
    """`is_first` says so of a prompt that the journal may hold already."""
    known: set[str] = set()
    if store and not is_first:
        terms = list({*query.weights, *query.strongest})
        for name, (since, until) in conversation.own_spans().items():
            known |= keywords.said_in(store, terms, name, since, until)
    is_first = is_first or not (conversation.has_goal or known)
    new = sum(weight for term, weight in query.strongest.items() if term not in known)
    looks_back = any(map(query.text[:_COMPARED].lower().__contains__, _LOOKING_BACK))
    if (
        known
        and not looks_back
        and (new < _NEW_SHARE * query.total or not adds_news(query, query.weights.keys() - known))
    ):
        return Moment(silence=FOLLOW_UP)
    if store and _recurs(store, conversation, query.text):
        return Moment(silence=AUTOMATED)
    return Moment(is_first=is_first, looks_back=looks_back, known=known)
