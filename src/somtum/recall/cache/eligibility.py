"""Which prompts have one lasting answer, whoever asks them and whenever."""

import re

from somtum.core.text import intent, tokenizer
from somtum.core.text.stopwords import COMMON_WORDS

LONGEST = 600
_MOMENTARY = re.compile(
    r"(?i)\b(?:now|today|tonight|yesterday|tomorrow|currently|latest|newest|recent(?:ly)?|still|yet"
    r"|so far|last|just|git|branch|commits?|uncommitted|staged|diff|changed|changes|ci"
    r"|pass(?:ing)?|passed|fail(?:s|ing|ed)?|green|broken|running|online|weather|news|what time"
    r"|random|another|else|next|you|your|my|did|the (?:first|second|third|former|latter|error|bug))\b"
    r"|https?://|\[REDACTED\]|\[(?:Image|Pasted)"
    r"|ตอนนี้|วันนี้|ล่าสุด|เมื่อวาน|ผ่านไหม|หรือยัง|สถานะ|อากาศ|现在|今天|最新|目前|状态|通过|今日|現在|最近"
)
_ADDRESS = re.compile(r"(?i)\b(?:can|could|would|will|do) you\b")
_ORDER = re.compile(
    r"(?i)(?:^|[.,;?] +|\band |\bthen |please )(?:fix|add|write|create|delete|remove|change|update|run|make|"
    r"rename|implement|refactor|deploy|commit)\b"
)
_SUPPOSING = re.compile(
    r"(?i)\b(?:assum(?:e|ing)|suppose|pretend|imagine|let['’]s say|for this (?:session|conversation|chat)"
    r"|(?:answer|reply|respond) (?:only )?in)\b|สมมติ|假设|仮に"
)


def stands_alone(prompt: str) -> bool:
    bare = _ADDRESS.sub("", prompt).strip()
    topic = set(tokenizer.topic_words(bare))
    return (
        len(prompt) <= LONGEST
        and not prompt.startswith("/")
        and (len(topic) > 1 or bool(topic - COMMON_WORDS))
        and intent.is_question(prompt)
        and not intent.leans_on_conversation(bare)
        and not intent.directives(prompt)
        and not (_MOMENTARY.search(bare) or _ORDER.search(bare))
    )


def sets_conditions(ask: str) -> bool:
    """Whether it may shape later answers in a way that another conversation would not share."""
    return bool(_SUPPOSING.search(ask[:3_000]) or intent.directives(ask))
