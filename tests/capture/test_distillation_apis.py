"""The `openai` backend, and both APIs' ways of failing."""

import json

import pytest
from support.chat_api import Response, scripted
from support.secrets import TOKEN

from somtum.llm.openai_api import Server

USAGE = {"prompt_tokens": 400, "completion_tokens": 50}


def turns_in(request):
    return json.loads(request["messages"][-1]["content"])


def notes_for(request):
    notes = [
        {"thread": turn["thread"], "kind": "learning", "title": f"Sharp: {turn['text'][11:40]}"}
        for turn in turns_in(request)
    ]
    return json.dumps({"observations": [{**note, "body": f"Use {TOKEN}."} for note in notes]})


def completion(text, finish="stop", usage=USAGE):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return Response({"choices": [choice], "usage": usage})


def message(text, stop="end_turn"):
    usage = {"input_tokens": 400, "output_tokens": 50}
    events = [
        {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}},
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "text", "text": text},
        },
        {"type": "message_delta", "usage": usage, "delta": {"stop_reason": stop}},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return Response(stream, headers={"Content-Type": "text/event-stream"})


def good(request):
    return (message if request.get("stream") else completion)(notes_for(request))


def cut(request):
    start = notes_for(request)[:30]
    return message(start, "max_tokens") if request.get("stream") else completion(start, "length")


def connect(user, api, backend="openai", turns=2, answer="It gates the feature."):
    user.env |= {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": "dummy"}
    user.set("extraction.backend", backend)
    user.set("extraction.base_url", f"{api.url}/v1")
    user.set("extraction.model", "small")
    talk = user.conversation()
    for number in range(turns):
        talk.session = f"talk-{number}"  # Each is a thread of its own.
        talk.ask(f"Why is flag{number} needed at Acme?").say(f"{answer} See{number}: {TOKEN}.")
    user.run("capture", talk.path)


def spent(user):
    return json.loads((user.data / "spending.json").read_text())["tokens"]


@pytest.fixture(params=["openai", "anthropic"])
def backend(request):
    return request.param


def test_a_local_server_writes_redacted_notes_with_no_key(user):
    with scripted(good) as api:
        connect(user, api)
        user.set("privacy.redact_patterns", '["Acme"]')
        done = user.run("distill", "-y")
    assert f"openai at {api.url}/v1" in done.stderr and "2 notes, for 900 tokens" in done.stdout
    assert [len(turns_in(request)) for request in api.requests] == [1, 1]
    request = api.requests[0]
    assert (request["model"], request["max_tokens"]) == ("small", 1_500)
    assert request["response_format"]["type"] == "json_schema"
    assert TOKEN not in str(request) and "Acme" not in str(request)
    assert [title[:5] for title in user.titles()] == ["Sharp"] * 2 and user.holders_of(TOKEN) == []


@pytest.mark.parametrize("own_key", ["", "own-key"])
@pytest.mark.parametrize("is_set_by_variable", [False, True])
def test_nothing_of_an_openai_account_goes_to_another_server(user, own_key, is_set_by_variable):
    user.env |= dict.fromkeys(
        ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"), "private"
    )
    user.env["OPENAI_CUSTOM_HEADERS"] = "Authorization: Bearer private\nX-Team: private"
    user.env["OPENAI_COMPATIBLE_API_KEY"] = own_key
    with scripted(good) as api:
        connect(user, api)
        user.env["OPENAI_BASE_URL"] = f"{api.url}/v1"
        if is_set_by_variable:
            user.run("config", "unset", "extraction.base_url")
        user.run("distill", "-y")
    assert "private" not in str(api.headers)
    assert api.headers[0].get("authorization") == (f"Bearer {own_key}" if own_key else None)


@pytest.mark.parametrize(
    ("url", "gets_the_key"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example.com/v1", False),
        ("https://example.com/api.openai.com", False),
    ],
)
def test_which_addresses_are_openais(url, gets_the_key):
    assert (Server(url).key_variable == "OPENAI_API_KEY") == gets_the_key


def test_neither_a_proxy_nor_a_redirect_takes_a_local_call_elsewhere(user):
    with (
        scripted(good) as other,
        scripted(Response("", 307, {"Location": f"{other.url}/v1/chat/completions"})) as api,
    ):
        connect(user, api)
        done = user.run("distill", "-y", status=1, env={"HTTP_PROXY": other.url})
    assert "307" in done.stderr and (len(api.requests), other.requests) == (1, [])


def test_the_address_is_personal_and_checked_and_a_model_must_be_named(user):
    user.write(".somtum/config.json", '{"extraction": {"base_url": "https://example.com/v1"}}')
    assert user.json("config", "get", "extraction.base_url") is None
    for typed in ("localhost:11434", "http://me:secret@localhost/v1", "http://local host", "8080"):
        assert "http://" in user.run("config", "set", "extraction.base_url", typed, status=1).stderr
    user.set("extraction.backend", "openai")
    assert "extraction.model" in user.run("distill", "--dry-run", status=1).stderr


@pytest.mark.parametrize(
    "usage", [None, {}, dict.fromkeys(USAGE, 0), {"completion_tokens": 5}, {"prompt_tokens": "?"}]
)
def test_the_cap_holds_where_the_server_counts_nothing(user, usage):
    with scripted(lambda request: completion(notes_for(request), usage=usage)) as api:
        connect(user, api, turns=30)
        user.set("extraction.daily_token_cap", "6000")
        assert "cap is reached" in user.run("distill", "-y").stderr
    assert len(api.requests) == 2 and 2 * 1_500 < spent(user) <= 6_000


def test_an_uncounted_reply_beyond_the_limit_is_charged_in_full(user):
    def rambling(request):
        return completion(
            f"<think>{'{hm} ' * 9}</think>{notes_for(request)}{' x' * 20_000}", usage={}
        )

    with scripted(rambling) as api:
        connect(user, api)
        assert user.json("distill", "-y")["notes"] == 2
    assert spent(user) > 2 * 10_000


@pytest.mark.parametrize(
    ("reply", "named", "is_charged"),
    [
        (Response({"error": {"message": "bad own-key"}}, 401), "OPENAI_COMPATIBLE_API_KEY", False),
        (Response({"error": "model 'small' not found"}, 404), "'small' not found", False),
        (Response("<html>Welcome</html>"), "chat completion", True),
        (Response({"choices": []}), "chat completion", True),
        (Response("", None), "no whole reply", True),
        (completion(None), "held no notes", True),
    ],
)
def test_a_servers_trouble_is_named_and_loses_nothing(user, reply, named, is_charged):
    user.env["OPENAI_COMPATIBLE_API_KEY"] = "own-key"
    with scripted(reply) as api:
        connect(user, api)
        said = user.run("distill", "-y", status=1).stderr
    assert named in said and "own-key" not in said and bool(spent(user)) == is_charged
    assert "Queued: 2 turns" in user.run("distill", "--dry-run").stderr


def test_a_server_that_is_not_running_costs_nothing(user):
    with scripted(good) as api:
        connect(user, api)
    assert f"could not reach {api.url}" in user.run("distill", "-y", status=1).stderr
    assert spent(user) == 0


@pytest.mark.parametrize(
    ("status", "wait", "refusals", "requests"),
    [(529, 0, 1, 2), (429, 0, 2, 3), (503, 0, 9, 3), (429, 3_600, 1, 1), (400, 0, 1, 1)],
)
def test_a_busy_server_is_waited_for_briefly(user, backend, status, wait, refusals, requests):
    busy = Response({"error": {"message": "busy"}}, status, {"retry-after": wait})
    gets_through = requests > refusals
    with scripted(*[busy] * refusals, good) as api:
        connect(user, api, backend, turns=1)
        user.run("distill", "-y", status=0 if gets_through else 1)
    assert (len(api.requests), spent(user)) == (requests, 450 * gets_through)


def test_an_empty_stream_is_a_reported_failure(user):
    with scripted(Response("", headers={"Content-Type": "text/event-stream"})) as api:
        connect(user, api, "anthropic")
        assert "reply was empty" in user.run("distill", "-y", status=1).stderr


def test_a_cut_reply_is_never_asked_for_again_as_it_was(user):
    with scripted(cut, good, cut) as api:
        connect(user, api, "anthropic", turns=4)
        assert "too long" in user.run("distill", "-y", status=1).stderr
    assert [len(turns_in(request)) for request in api.requests] == [4, 2, 2, 1]


OVER_CONTEXT = Response({"error": {"message": "request exceeds the available context size"}}, 400)


@pytest.mark.parametrize("too_long", [cut, OVER_CONTEXT])
def test_a_turn_too_long_for_the_server_does_not_hold_up_the_others(user, too_long):
    def reply(request):
        given = too_long if "flag0" in str(request) else good
        return given(request) if callable(given) else given

    with scripted(reply) as api:
        connect(user, api, turns=3)
        for _ in range(2):
            assert "too long" in user.run("distill", "-y", status=1).stderr
    assert sorted(title[:3] for title in user.titles()) == ["Sha", "Sha", "Why"]


def test_thai_turns_go_in_batches_whose_notes_fit_the_reply(user):
    with scripted(good) as api:
        connect(user, api, "anthropic", 6, "ต้องใช้เพราะระบบชำระเงินจะปัดเศษภาษีผิดในใบเสร็จ " * 12)
        assert user.json("distill", "-y")["turns"] == 6
    assert max(len(turns_in(request)) for request in api.requests) * 480 <= 1_500


def test_a_local_model_is_told_not_to_think_and_its_thinking_is_named(user):
    refusal = Response({"error": {"message": "unknown value of reasoning_effort"}}, 400)
    with scripted(refusal, completion("", "length")) as api:
        connect(user, api, turns=1)
        assert "on thinking" in user.run("distill", "-y", status=1).stderr
    assert [each.get("reasoning_effort") for each in api.requests] == ["none", None]


def test_the_shape_is_in_the_prompt_and_a_refused_thread_is_not_sent_again(user):
    with scripted(message("", "refusal")) as api:
        connect(user, api, "anthropic", turns=1)
        for _ in range(2):
            user.run("distill", "-y")
    (request,) = api.requests
    assert '{"observations"' in request["system"] and user.titles()[0].startswith("Why")
