import json
import uuid
from types import SimpleNamespace

import pytest
from support.stores import fill

from somtum.app.runtime import embeddings
from somtum.hooks.dispatcher import handle


def _loaded(view, _wait):
    from somtum.recall.embedding.vector_index import Meaning

    return Meaning(*embeddings.installed_models(view))


def _asker(user, resident):
    def send(prompt, session=None):
        payload = {"prompt": prompt, "cwd": str(user.project)}
        payload["session_id"] = session or str(uuid.uuid4())
        output = handle("pre_prompt", lambda: payload, resident)
        assert "ERROR" not in user.log()
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    return send


@pytest.fixture
def ask_by_meaning(user, model):
    return _asker(user, SimpleNamespace(connections={}, meaning=_loaded))


@pytest.fixture(params=["keywords", "meaning"])
def ask(request, user, library):
    """Sends a prompt to the hook, in a new conversation unless one is named."""
    send = request.getfixturevalue("ask_by_meaning") if request.param == "meaning" else None
    fill(library)
    return send or _asker(user, None)
