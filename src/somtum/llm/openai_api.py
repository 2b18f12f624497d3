"""The `openai` backend: OpenAI, or a server with its chat API, such as Ollama or llama.cpp."""

import ipaddress
import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from somtum.core.config.keys import HAIKU, is_url
from somtum.core.config.loader import Settings
from somtum.llm import outcome
from somtum.llm.outcome import Answer, BackendError
from somtum.llm.request import OUTPUT_TOKENS, Request

if TYPE_CHECKING:
    import openai

_OPENAI_URL = "https://api.openai.com/v1"
# A model on a laptop's processor may have to load first, and then writes slowly.
_OTHER_SERVER_TIMEOUT_SECONDS = 300
# The SDK reads the last one back, to know that the reply is wanted unparsed.
_PLAIN_HEADERS = """host accept accept-encoding content-type content-length user-agent
    x-stainless-raw-response""".split()
_OVER_CONTEXT = re.compile(r"context[ _](?:size|length|window)", re.IGNORECASE)


class Server(NamedTuple):
    url: str

    @property
    def is_openai(self) -> bool:
        parts = urlsplit(self.url)
        return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")

    @property
    def is_on_this_machine(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return host == "localhost" or ipaddress.ip_address(host).is_loopback
        except ValueError:
            return False

    @property
    def key_variable(self) -> str:
        """OpenAI's key goes to OpenAI alone."""
        return "OPENAI_API_KEY" if self.is_openai else "OPENAI_COMPATIBLE_API_KEY"

    @property
    def key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()


def server_of(settings: Settings) -> Server:
    """The server to call, or an error that names what is still to be set."""
    url = settings.extraction_base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL
    if not is_url(url):
        raise BackendError("OPENAI_BASE_URL must be an http or https address with no password")
    if settings.extraction_model == HAIKU and "extraction.model" not in settings.origins:
        raise BackendError("`openai` needs a model's name: somtum config set extraction.model NAME")
    return Server(url)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(gt=0)
    completion_tokens: int = Field(gt=0)


class _Completion(BaseModel):
    """The SDK does not check a reply's shape, and other servers differ."""

    choices: list[_Choice] = Field(min_length=1)
    usage: Any = None

    def tokens(self) -> int | None:
        try:
            usage = _Usage.model_validate(self.usage)
        except ValidationError:
            return None
        return usage.prompt_tokens + usage.completion_tokens


def _client(server: Server) -> "openai.OpenAI":
    import openai

    if server.is_openai:
        return openai.OpenAI(
            base_url=server.url, api_key=server.key, max_retries=0, timeout=outcome.TIMEOUT_SECONDS
        )

    def keep_plain_headers(request: Any) -> None:
        # The SDK fills headers from the environment, which describes an account at OpenAI.
        for name in set(request.headers).difference(_PLAIN_HEADERS):
            del request.headers[name]
        if server.key:
            request.headers["authorization"] = f"Bearer {server.key}"

    return openai.OpenAI(
        base_url=server.url,
        api_key="unused",
        max_retries=0,
        timeout=_OTHER_SERVER_TIMEOUT_SECONDS,
        http_client=openai.DefaultHttpxClient(
            event_hooks={"request": [keep_plain_headers]},
            # Neither a redirect nor a proxy may take what is meant for this machine elsewhere.
            follow_redirects=False,
            trust_env=not server.is_on_this_machine,
        ),
    )


def _refusal(server: Server, error: "openai.APIStatusError") -> BackendError:
    status = error.status_code
    advice = {
        401: f"; check {server.key_variable}",
        403: f"; check {server.key_variable}",
        404: "; check extraction.model, and that the address ends in /v1",
    }.get(status, "")
    said = str(
        error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    )
    if server.key:
        said = said.replace(server.key, "[key]")
    return BackendError(
        f"{server.url} answered {status} ({said[:140]}){advice}",
        # The model may have run before the server failed.
        tokens=None if status in (500, 504) else 0,
        retry_after=outcome.retry_after(status, error.response.headers),
    )


def _answer(server: Server, body: bytes) -> Answer:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise BackendError(f"{server.url} did not answer with a chat completion", None) from None
    choice = completion.choices[0]
    # Some servers leave a model's reasoning in front of its reply.
    text = re.sub(r"(?s)\A\s*<think>.*?(?:</think>|\Z)", "", choice.message.content or "")
    if (is_cut := choice.finish_reason == "length") and not text.strip():
        raise outcome.thought_too_long(completion.tokens())
    return Answer(text, completion.tokens(), is_cut, bool(choice.message.refusal))


def call(request: Request, settings: Settings, may_think: bool = False) -> Answer:
    import openai

    server = server_of(settings)
    if server.is_openai and not server.key:
        raise BackendError("OPENAI_API_KEY is not set, nor is extraction.base_url")
    if not (server.key.isascii() and server.key.isprintable()):
        raise BackendError(f"{server.key_variable} holds a character that no key has")
    try:
        with _client(server) as client:
            response = client.chat.completions.with_raw_response.create(
                model=settings.extraction_model,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.text},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "notes", "strict": True, "schema": request.schema},
                },
                # Ollama thinks unless it is told not to. Most of OpenAI's models refuse the option.
                reasoning_effort=openai.omit if may_think or server.is_openai else "none",
                # OpenAI's newer models refuse the old name, and Ollama ignores the new one.
                max_completion_tokens=OUTPUT_TOKENS if server.is_openai else openai.omit,
                max_tokens=openai.omit if server.is_openai else OUTPUT_TOKENS,
            )
            return _answer(server, response.http_response.content)
    except openai.APIStatusError as error:
        if error.status_code == 400 and _OVER_CONTEXT.search(str(error)):
            return Answer("", 0, is_too_long=True)
        if error.status_code in (400, 422) and "reasoning" in str(error) and not may_think:
            return call(request, settings, may_think=True)
        raise _refusal(server, error) from error
    except openai.APIError as error:
        cause = error.__cause__ or error
        if type(cause).__name__ in ("ConnectError", "ConnectTimeout"):
            raise BackendError(f"could not reach {server.url} ({cause})") from error
        raise BackendError(f"{server.url} gave no whole reply ({cause})", tokens=None) from error
