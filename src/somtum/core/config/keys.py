"""Every setting: its default, what it accepts and who may set it."""

from __future__ import annotations

from somtum.core.memory import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HAIKU = "claude-haiku-4-5-20251001"
STRATEGIES = ("bm25", "embeddings", "hybrid", "index")
NO_EFFECT = "Accepted from the original Somtum; has no effect."


class Key:
    """`accepts` names a check in `problem`, or lists the choices.

    A `personal` key can send data, spend tokens, load a model, block the agent or weaken
    privacy, so a repository's own settings file may not set it.
    """

    def __init__(
        self, default: Any, accepts: str | tuple[str, ...], about: str, personal: bool = False
    ) -> None:
        self.default, self.accepts, self.about, self.personal = default, accepts, about, personal

    def problem(self, value: Any) -> str | None:
        """What the value should have been, if it is not acceptable."""
        if isinstance(self.accepts, tuple):
            return None if value in self.accepts else "one of " + ", ".join(self.accepts)
        whole, number = type(value) is int, type(value) in (int, float)
        texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
        fits, expected = {
            "flag": (isinstance(value, bool), "true or false"),
            "text": (isinstance(value, str) and value != "", "text"),
            "positive": (whole and 0 < value < 10**12, "a whole number above 0"),
            "count": (whole and 0 <= value < 10**12, "a whole number, 0 or more"),
            "number": (number and value >= 0, "a number, 0 or more"),
            "share": (number and 0 <= value <= 1, "a number from 0 to 1"),
            "texts": (texts, 'a list of texts, such as ["a", "b"]'),
            "kinds": (texts and set(value) <= set(KINDS), "a list from " + ", ".join(KINDS)),
        }[self.accepts]
        return None if fits else expected


KEYS = {
    "capture.enabled": Key(True, "flag", "Capture conversations in this project.", True),
    "capture.exclude": Key(
        [], "texts", "Globs of projects, folders or files whose turns are never captured.", True
    ),
    "injection.enabled": Key(True, "flag", "Tell the agent relevant memories unasked."),
    "injection.k": Key(3, "positive", "Most memories told with one prompt."),
    "injection.max_chars": Key(1500, "positive", "Most characters told with one prompt."),
    "injection.min_relevance_score": Key(
        0, "number", "A further floor on the confidence that `somtum why` shows, from 0 to 1."
    ),
    "injection.min_matched_terms": Key(2, "positive", NO_EFFECT),
    "injection.show_budget": Key(True, "flag", "Show one line that names what was recalled."),
    "retrieval.strategy": Key("hybrid", STRATEGIES, "How to rank. `index` is served by hybrid."),
    "retrieval.k": Key(8, "positive", "Results of a search."),
    "retrieval.rerank_model": Key(HAIKU, "text", NO_EFFECT),
    "retrieval.bm25.enabled": Key(True, "flag", NO_EFFECT),
    "retrieval.embeddings.enabled": Key(True, "flag", "Rank by meaning as well as words.", True),
    "retrieval.embeddings.model": Key(
        "Xenova/all-MiniLM-L6-v2", "text", "An ONNX model on the hub, or a local folder.", True
    ),
    "retrieval.index.enabled": Key(False, "flag", NO_EFFECT),
    "retrieval.index.model": Key(HAIKU, "text", NO_EFFECT),
    "cache.enabled": Key(True, "flag", "Keep answers to self-contained questions."),
    "cache.mode": Key(
        "hint", ("hint", "answer"), "Give a hit to the model, or show it with no model call.", True
    ),
    "cache.fuzzy_match": Key(True, "flag", "Match close rewordings where the model is resident."),
    "cache.fuzzy_threshold": Key(0.92, "share", "Least similarity of a rewording."),
    "cache.max_entries": Key(10_000, "positive", "Most cached answers."),
    "cache.ttl_days": Key(90, "positive", "Days that a cached answer lives."),
    "extraction.backend": Key(
        "none",
        ("none", "auto", "anthropic", "claude-cli", "codex-cli"),
        "The model that distils turns into sharper notes.",
        True,
    ),
    "extraction.model": Key(HAIKU, "text", "The model for `anthropic` and `claude-cli`.", True),
    "extraction.codex_model": Key(None, "text", "The model for `codex-cli`.", True),
    "extraction.daily_token_cap": Key(
        200_000, "count", "Most tokens that distillation spends in a day, over all projects.", True
    ),
    "extraction.max_observations_per_session": Key(
        10, "positive", "Most notes taken from one model call.", True
    ),
    "extraction.max_retries": Key(1, "count", "Further tries after an unusable reply.", True),
    "extraction.min_new_tokens": Key(
        500, "count", "Queued text below this waits for more before it is distilled.", True
    ),
    "extraction.trigger": Key(["SessionEnd", "PreCompact"], "texts", NO_EFFECT),
    "file_gating.enabled": Key(
        False, "flag", "Answer the first whole read of a large file with its summary.", True
    ),
    "file_gating.min_file_size_tokens": Key(
        300, "positive", "Smaller files are never gated.", True
    ),
    "file_gating.exclude_globs": Key(
        ["**/*.env", "**/secrets/**"], "texts", "Files never gated, besides `.env*`.", True
    ),
    "privacy.redact_patterns": Key(
        [], "texts", "Regular expressions to redact, besides the built-in ones.", True
    ),
    "privacy.telemetry": Key(False, "flag", NO_EFFECT),
    "sync.remote": Key(None, "text", "`[user@]host:path`, a folder, or `postgresql://…`.", True),
    "sync.enabled": Key(False, "flag", "Sync in the background at start and exit.", True),
    "sync.backend": Key("ssh", "text", NO_EFFECT),
    "sync.share_kinds": Key([], "kinds", "Kinds that go to a team remote without `share`.", True),
    "sync.author": Key(None, "text", "Your name on shared memories; git's by default.", True),
    "diagnostics.first_session_check": Key(
        True, "flag", "Say so at start when transcripts grow and nothing is captured."
    ),
}
