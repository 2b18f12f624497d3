"""Every setting: its default, what it accepts and who may set it."""

from typing import Any

from somtum.core.records.memory import KINDS

HAIKU = "claude-haiku-4-5-20251001"
STRATEGIES = ("bm25", "embeddings", "hybrid", "index")
NO_EFFECT = "Accepted from the original Somtum; has no effect."


def is_url(value: object) -> bool:
    """A password in an address would be shown wherever the address is."""
    import re

    host = r"(?:[\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])(?::\d{1,5})?"
    return isinstance(value, str) and bool(
        re.fullmatch(rf"(?i)https?://{host}(?:/[\w./~%@:-]*)?", value, re.ASCII)
    )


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
        if self.accepts == "url":
            return None if is_url(value) else "an address such as http://localhost:11434/v1"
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


KEYS: dict[str, Key] = {}


def _key(
    name: str, default: Any, accepts: str | tuple[str, ...], about: str, **options: bool
) -> Any:
    KEYS[name] = Key(default, accepts, about, **options)
    return default


def attribute_of(name: str) -> str:
    return name.replace(".", "_")


class Values:
    """Every setting as a typed attribute, named after its dotted key."""

    capture_enabled: bool = _key(
        "capture.enabled", True, "flag", "Capture conversations in this project.", personal=True
    )
    capture_exclude: list[str] = _key(
        "capture.exclude",
        [],
        "texts",
        "Globs of projects, folders or files whose turns are never captured.",
        personal=True,
    )
    journal_enabled: bool = _key(
        "journal.enabled", True, "flag", "Keep what is said, as searchable passages.", personal=True
    )
    journal_keep_days: int = _key(
        "journal.keep_days",
        0,
        "count",
        "Days that passages are kept; 0 is for ever.",
        personal=True,
    )
    git_enabled: bool = _key(
        "git.enabled", True, "flag", "Keep commit messages in the journal.", personal=True
    )
    search_from_other_projects: bool = _key(
        "search.from_other_projects",
        True,
        "flag",
        "Let `--all-projects` and `--project` reach this project.",
        personal=True,
    )
    injection_enabled: bool = _key(
        "injection.enabled", True, "flag", "Inject relevant memories unasked."
    )
    injection_k: int = _key(
        "injection.k", 3, "positive", "Most conclusions and notes injected with one prompt."
    )
    injection_max_chars: int = _key(
        "injection.max_chars", 3600, "positive", "Most characters injected with one prompt."
    )
    injection_min_relevance_score: float = _key(
        "injection.min_relevance_score",
        0,
        "number",
        "The least confidence, from 0 to 1, at which a match is told. Its sequels go with it.",
    )
    injection_min_matched_terms: int = _key("injection.min_matched_terms", 2, "positive", NO_EFFECT)
    injection_show_budget: bool = _key(
        "injection.show_budget", True, "flag", "Show one line that names what was recalled."
    )
    retrieval_strategy: str = _key(
        "retrieval.strategy", "hybrid", STRATEGIES, "How to rank. `index` is served by hybrid."
    )
    retrieval_k: int = _key("retrieval.k", 8, "positive", "Results of a search.")
    retrieval_rerank_model: str = _key("retrieval.rerank_model", HAIKU, "text", NO_EFFECT)
    retrieval_bm25_enabled: bool = _key("retrieval.bm25.enabled", True, "flag", NO_EFFECT)
    retrieval_embeddings_enabled: bool = _key(
        "retrieval.embeddings.enabled",
        True,
        "flag",
        "Rank by meaning as well as words.",
        personal=True,
    )
    retrieval_embeddings_model: str = _key(
        "retrieval.embeddings.model",
        "Xenova/all-MiniLM-L6-v2",
        "text",
        "An ONNX model on the hub, or a local folder. It gets bare text, without the prefixes that E5 needs.",
        personal=True,
    )
    retrieval_embeddings_multilingual: bool = _key(
        "retrieval.embeddings.multilingual",
        False,
        "flag",
        "Find work across languages, with a second model.",
        personal=True,
    )
    retrieval_index_enabled: bool = _key("retrieval.index.enabled", False, "flag", NO_EFFECT)
    retrieval_index_model: str = _key("retrieval.index.model", HAIKU, "text", NO_EFFECT)
    cache_enabled: bool = _key(
        "cache.enabled", True, "flag", "Keep answers to self-contained questions."
    )
    cache_mode: str = _key(
        "cache.mode",
        "hint",
        ("hint", "answer"),
        "Give a hit to the model, or show it with no model call.",
        personal=True,
    )
    cache_fuzzy_match: bool = _key(
        "cache.fuzzy_match", True, "flag", "Match close rewordings where the model is resident."
    )
    cache_fuzzy_threshold: float = _key(
        "cache.fuzzy_threshold", 0.92, "share", "Least similarity of a rewording."
    )
    cache_max_entries: int = _key("cache.max_entries", 10_000, "positive", "Most cached answers.")
    cache_ttl_days: int = _key("cache.ttl_days", 90, "positive", "Days that a cached answer lives.")
    extraction_backend: str = _key(
        "extraction.backend",
        "none",
        ("none", "auto", "anthropic", "claude-cli", "codex-cli", "openai"),
        "The model that distils turns into sharper notes.",
        personal=True,
    )
    extraction_model: str = _key(
        "extraction.model",
        HAIKU,
        "text",
        "The model for `anthropic`, `claude-cli` and `openai`.",
        personal=True,
    )
    extraction_base_url: str | None = _key(
        "extraction.base_url",
        None,
        "url",
        "The server for `openai`, such as `http://localhost:11434/v1`; OpenAI's by default.",
        personal=True,
    )
    extraction_codex_model: str | None = _key(
        "extraction.codex_model", None, "text", "The model for `codex-cli`.", personal=True
    )
    extraction_daily_token_cap: int = _key(
        "extraction.daily_token_cap",
        200_000,
        "count",
        "Most tokens that distillation and the brief spend in a day, over all projects.",
        personal=True,
    )
    extraction_max_observations_per_session: int = _key(
        "extraction.max_observations_per_session",
        10,
        "positive",
        "Most notes taken from one model call.",
        personal=True,
    )
    extraction_max_retries: int = _key(
        "extraction.max_retries",
        1,
        "count",
        "Further tries after an unusable reply.",
        personal=True,
    )
    extraction_min_new_tokens: int = _key(
        "extraction.min_new_tokens",
        500,
        "count",
        "Queued text below this waits for more before it is distilled.",
        personal=True,
    )
    extraction_trigger: list[str] = _key(
        "extraction.trigger", ["SessionEnd", "PreCompact"], "texts", NO_EFFECT
    )
    file_gating_enabled: bool = _key(
        "file_gating.enabled",
        False,
        "flag",
        "Answer the first whole read of a large file with its summary.",
        personal=True,
    )
    file_gating_min_file_size_tokens: int = _key(
        "file_gating.min_file_size_tokens",
        300,
        "positive",
        "Smaller files are never gated.",
        personal=True,
    )
    file_gating_exclude_globs: list[str] = _key(
        "file_gating.exclude_globs",
        ["**/*.env", "**/secrets/**"],
        "texts",
        "Files never gated, besides `.env*`.",
        personal=True,
    )
    privacy_redact_patterns: list[str] = _key(
        "privacy.redact_patterns",
        [],
        "texts",
        "Regular expressions to redact, besides the built-in ones.",
        personal=True,
    )
    privacy_telemetry: bool = _key("privacy.telemetry", False, "flag", NO_EFFECT)
    sync_remote: str | None = _key(
        "sync.remote",
        None,
        "text",
        "`[user@]host:path`, a folder, `git+ssh://…`, `git+https://…`, `git+file://…` or `postgresql://…`.",
        personal=True,
    )
    sync_enabled: bool = _key(
        "sync.enabled", False, "flag", "Sync in the background at start and exit.", personal=True
    )
    sync_journal: bool = _key(
        "sync.journal",
        False,
        "flag",
        "Sync the journal too, between your own devices.",
        personal=True,
    )
    sync_encrypt: bool = _key(
        "sync.encrypt",
        False,
        "flag",
        "Encrypt all that goes to the remote, with the key of `somtum sync key`.",
        personal=True,
    )
    sync_backend: str = _key("sync.backend", "ssh", "text", NO_EFFECT)
    sync_share_kinds: list[str] = _key(
        "sync.share_kinds",
        [],
        "kinds",
        "Kinds that go to a team remote without `share`.",
        personal=True,
    )
    sync_author: str | None = _key(
        "sync.author",
        None,
        "text",
        "Your name on shared memories; git's by default.",
        personal=True,
    )
    diagnostics_first_session_check: bool = _key(
        "diagnostics.first_session_check",
        True,
        "flag",
        "Say so at start when transcripts grow and nothing is captured.",
    )
