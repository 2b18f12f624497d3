"""Which paragraphs of a thread are worth telling, and which must go together.

Nothing is judged by its wording. A paragraph's worth follows from its place, and from its match.
"""

from somtum.core.text import strings, tokenizer
from somtum.recall.outline import Exchange, Outline
from somtum.recall.paragraphs import Paragraph

SUBJECT_UNITS = 200
# Paragraphs that match this well answer the prompt, and so many of them come before the rest.
ANSWERS, _SURELY_TOLD = 0.75, 3
# A later paragraph that matches this nearly as well has the last word.
_NEARLY = 0.7
# For each place: what it is worth in itself, and what a full match adds.
_OUTCOME, _RULING, _FINDING = (0.7, 0.7), (0.65, 0.5), (0.25, 0.9)
_DOCUMENT, _PROPOSAL, _LEFT_OUT = (0.05, 0.9), (0.0, 0.55), (0.0, 0.0)
# A remark between steps is told only where it matches well enough to bring its last words.
_ASIDE = (0.0, 0.7)
_WORTH_TELLING = 0.5
# Each paragraph of an answer is worth this much less than the one before.
_DECLINE, _MOST_DECLINE = 0.08, 0.32
_WORDS_OF_A_RULING, _BRIEF = 3, 100


def _place_of_users(
    outline: Outline, exchange: Exchange, paragraph: Paragraph
) -> tuple[float, float]:
    is_opening = exchange is outline.opening
    if paragraph in exchange.prompt and is_opening:
        is_in_heading = strings.one_line(paragraph.text) in outline.subject[:SUBJECT_UNITS]
        # It states the problem. Only where nothing followed may the rest of it be a ruling.
        if is_in_heading or exchange is not outline.outcome:
            return _LEFT_OUT
    is_reply = not is_opening and paragraph in exchange.reply and not exchange.only_asks
    says_enough = len(tokenizer.topic_words(paragraph.text)) >= _WORDS_OF_A_RULING
    if says_enough and (is_reply or paragraph.first.kind == "choice"):
        return _RULING
    return _PROPOSAL if paragraph.is_prose else _LEFT_OUT


def _place_of_answer(outline: Outline, exchange: Exchange) -> tuple[float, float]:
    following = exchange.following
    # After a go-ahead, the proposal is what was done, and gives the reasons for that.
    if exchange is outline.outcome or (
        following and following is outline.outcome and following.turn.continues
    ):
        return _OUTCOME
    # An answer that rests on no work was a proposal, if the user had more to say to it than "go ahead".
    was_replied_to = following and not (following.only_asks or following.turn.continues)
    return _PROPOSAL if was_replied_to and not exchange.turn.facts.steps else _FINDING


def _place_of(outline: Outline, exchange: Exchange, paragraph: Paragraph) -> tuple[float, float]:
    if paragraph.is_muted:
        return _LEFT_OUT
    if paragraph.first.speaker == "user":
        return _place_of_users(outline, exchange, paragraph)
    if paragraph in exchange.answer:
        base, share = _place_of_answer(outline, exchange)
        return base and base - min(
            _DECLINE * exchange.answer.index(paragraph), _MOST_DECLINE
        ), share
    if exchange is outline.outcome and paragraph is exchange.last_remark:
        return _OUTCOME
    if paragraph.first.kind == "commit":
        return _FINDING
    return _ASIDE if paragraph.first.kind in ("prose", "command") else _DOCUMENT


def _with_its_context(
    outline: Outline, exchange: Exchange, paragraph: Paragraph
) -> list[Paragraph]:
    """A statement never goes without the user's reply to it, nor a question without its answer."""
    if paragraph.first.speaker == "user":
        if paragraph.is_question:
            return [paragraph, exchange.answer[0]] if exchange.answer else []
        return [paragraph]
    # "Understood" says nothing without what was understood.
    leans_on_prompt = exchange.only_asks or sum(len(each.text) for each in exchange.answer) < _BRIEF
    told = (
        [*exchange.reply, paragraph]
        if leans_on_prompt and exchange is not outline.opening
        else [paragraph]
    )
    if not (following := exchange.following):
        is_unanswered = paragraph.is_question and len(exchange.answer) > 1
        return [] if is_unanswered else told + outline.afterword
    if following.only_asks:
        return [*told, *following.reply, following.answer[0]] if following.answer else told
    return told + following.reply


def _last_words_on(outline: Outline, paragraph: Paragraph) -> list[Paragraph]:
    """Of the later messages that match the prompt nearly as well: the last in its turn, and of all."""
    if paragraph.first.speaker == "user" or paragraph.match < _NEARLY:
        return []
    # What is said in the middle of the work is the likeliest to be taken back in other words.
    needed = paragraph.match * (_NEARLY if paragraph.first.is_answer else _NEARLY**2)
    turn, step = paragraph.first.turn.key, paragraph.first.step
    later = [
        each
        for each in outline.said[paragraph.order + 1 :]
        if (each.first.turn.key, each.first.step) != (turn, step)
        and each.match >= needed
        and each.first.speaker != "shell"
        and not each.is_muted
    ]
    in_its_turn = [each for each in later if each.first.turn.key == turn]
    return in_its_turn[-1:] + later[-1:]


def _gist_of(exchange: Exchange) -> list[Paragraph]:
    """The start of its answer. "All tests pass" only leads up to what was done."""
    return exchange.answer[: 2 if len(exchange.answer[0].text) < _BRIEF else 1]


def wanted(outline: Outline) -> list[list[Paragraph]]:
    """The groups that are worth telling, the most needed first. The first says how it ended."""
    if outline.opening.turn.commit:
        # Its author wrote it as a conclusion, so all of it is told that has room.
        return list(filter(None, [outline.said[:2], *([each] for each in outline.said[2:])]))
    owner = {each: exchange for exchange in outline.exchanges for each in exchange.said}
    place = {each: _place_of(outline, exchange, each) for each, exchange in owner.items()}
    worth = {
        each: base * owner[each].relevance + share * each.match
        for each, (base, share) in place.items()
    }
    worthy = [each for each in owner if worth[each] >= _WORTH_TELLING]
    worthy.sort(key=lambda each: (worth[each], each.order), reverse=True)
    answering = [each for each in worthy if each.match >= ANSWERS][:_SURELY_TOLD]
    ending = _gist_of(outline.outcome) if outline.outcome else []
    # Under a question for a heading, any later words would pass for its answer.
    asked = outline.opening.answer[:1] if outline.opening.only_asks else []
    asked = [each for each in asked if place[each] != _PROPOSAL]
    groups = []
    for each in dict.fromkeys([*ending, *asked, *answering, *worthy]):
        group = _with_its_context(outline, owner[each], each)
        last_words = _last_words_on(outline, each)
        group = [] if last_words and place[each] == _PROPOSAL else group
        for later in last_words:
            group += _with_its_context(outline, owner[later], later)
        groups.append(list(dict.fromkeys(group)))
    return list(filter(None, groups))
