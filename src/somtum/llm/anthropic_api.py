"""The `anthropic` backend."""

import os

from somtum.agents.fields import tokens_in
from somtum.core.config.loader import Settings
from somtum.llm import outcome
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import OUTPUT_TOKENS, Request


def has_key() -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN"))


def call(request: Request, settings: Settings) -> Answer:
    import anthropic

    if not has_key():
        raise BackendError("ANTHROPIC_API_KEY is not set")
    has_begun = False
    try:
        with (
            # The SDK's own retries would repeat calls that timed out, and were paid for.
            anthropic.Anthropic(max_retries=0, timeout=outcome.TIMEOUT_SECONDS) as client,
            client.messages.stream(
                model=settings.extraction_model,
                max_tokens=OUTPUT_TOKENS,
                system=request.system,
                messages=[{"role": "user", "content": request.text}],
                output_config={"format": {"type": "json_schema", "schema": request.schema}},
            ) as stream,
        ):
            has_begun = True
            message = stream.get_final_message()
    except anthropic.APIError as error:
        if has_begun or isinstance(error, anthropic.APITimeoutError):
            # A reply that broke off has been paid for; a refused request has not.
            raise BackendError(error, tokens=None) from error
        wait = None
        if isinstance(error, anthropic.APIStatusError):
            wait = outcome.retry_after(error.status_code, error.response.headers)
        raise BackendError(error, retry_after=wait) from error
    except (AssertionError, RuntimeError, ValueError) as error:  # The SDK's, for a bad stream.
        if not has_begun:
            raise BackendError(error) from error
        raise BackendError("the API's reply was empty or malformed", tokens=None) from error
    text = "".join(block.text for block in message.content if block.type == "text")
    # Output is counted at the very end, with the reason for stopping.
    tokens = (tokens_in(message.usage.model_dump()) or None) if message.stop_reason else None
    is_cut = message.stop_reason == "max_tokens"
    if is_cut and not text and any(block.type == "thinking" for block in message.content):
        raise outcome.thought_too_long(tokens)
    return Answer(text, tokens, is_cut, is_refused=message.stop_reason == "refusal")
