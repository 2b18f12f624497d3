import gc
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from support import ROOT, in_process, need
from support.real_client import run_client
from support.user import User

import somtum
from somtum.app.worker.runner import drain
from somtum.core.state import job_queue

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.register_profile(
    "fuzz", deadline=None, database=None, max_examples=int(os.environ.get("FUZZ_EXAMPLES", "20000"))
)
settings.load_profile("seeded")

MACHINE_ENV = dict(os.environ)


# A test that uses one of these needs a real part that is slow to start.
REAL_PARTS = {
    "claude_program",
    "codex_program",
    "copilot_program",
    "gemini_program",
    "opencode_program",
    "opencode2_program",
    "browser",
    "ssh",
    "postgres",
    "multilingual_folder",
}


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the end-to-end tests")


def pytest_collection_modifyitems(config, items):
    def is_end_to_end(item):
        is_marked = item.get_closest_marker("e2e") or item.path.parent.name == "e2e"
        return (is_marked or REAL_PARTS & set(item.fixturenames)) and not item.get_closest_marker(
            "trial"
        )

    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=list(filter(is_end_to_end, items)))
        items[:] = [item for item in items if not is_end_to_end(item)]


@pytest.fixture(scope="session", autouse=True)
def quick_commands():
    # Each full collection would go over every imported library.
    gc.freeze()
    with in_process.reusing_slow_parts():
        yield


@pytest.fixture
def new_user(tmp_path_factory, request, monkeypatch):
    """Commands and the worker run in this process, except in `e2e/` or with the mark `processes`."""
    users = []
    spawns = bool(request.node.get_closest_marker("processes")) or request.path.parent.name == "e2e"
    if not spawns:
        monkeypatch.setattr(job_queue, "start_worker", drain)

    def make(**options):
        users.append(User(tmp_path_factory.mktemp("user"), spawns=spawns, **options))
        return users[-1]

    yield make
    for user in users:
        user.settle()


@pytest.fixture
def user(new_user, monkeypatch):
    """A throw-away user, whose environment this process takes on too."""
    user = new_user()
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in user.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(user.project)
    return user


@pytest.fixture
def zone(user, monkeypatch):
    def set_zone(name):
        user.env["TZ"] = name
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def library(user):
    return somtum.open(user.project)


@pytest.fixture(scope="session")
def shared():
    folder = Path(MACHINE_ENV.get("SOMTUM_SHARED", ROOT.parent / "shared"))
    if not (folder / "transcripts").is_dir():
        pytest.skip("the public data is absent; SOMTUM_SHARED names its folder")
    return folder


@pytest.fixture(scope="session")
def hub_env():
    """What it takes to reach the model hub from this machine, with a cache of the tests' own."""
    passed = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_", "HTTPS_PROXY", "https_proxy")
    found = {name: value for name, value in MACHINE_ENV.items() if name.startswith(passed)}
    return {"HF_HUB_OFFLINE": "0", **found, "HF_HOME": str(ROOT / ".hub_cache")}


def _downloaded(hub_env, name, call, what):
    """The models of a home that is kept between runs, obtained as a user's are."""
    home = ROOT / ".hub_cache" / name
    home.mkdir(parents=True, exist_ok=True)
    fetch = f"from somtum.recall.embedding import download, model_files; download.{call}"
    with FileLock(home / "lock"):
        done = subprocess.run(
            [sys.executable, "-c", fetch],
            env={**hub_env, "SOMTUM_HOME": str(home)},
            capture_output=True,
        )
    need(done.returncode == 0, f"{what}, from its hub")
    return home / "models"


@pytest.fixture(scope="session")
def model_folder(hub_env):
    return _downloaded(hub_env, "home", "obtain(model_files.DEFAULT_MODEL)", "the embedding model")


@pytest.fixture(scope="session")
def multilingual_folder(hub_env):
    return _downloaded(hub_env, "multilingual", "obtain_multilingual()", "the multilingual model")


@pytest.fixture
def model(user, model_folder):
    """The user has the default model."""
    shutil.copytree(model_folder, user.data / "models")


@pytest.fixture
def multilingual(user, model, multilingual_folder):
    """The user has both models, and the multilingual one is turned on."""
    shutil.copytree(multilingual_folder, user.data / "models", dirs_exist_ok=True)
    user.set("retrieval.embeddings.multilingual", "true")


def _client(name, path=None):
    installed = ROOT / ".clients" / (path or f"node_modules/.bin/{name}")
    program = MACHINE_ENV.get(f"{name.upper()}_CLIENT", str(installed))
    return need(shutil.which(program), f"the real `{name}` client")


@pytest.fixture(scope="session")
def claude_program():
    return _client("claude")


@pytest.fixture(scope="session")
def codex_program():
    return _client("codex")


@pytest.fixture(scope="session")
def copilot_program():
    return _client("copilot")


@pytest.fixture(scope="session")
def gemini_program():
    return _client("gemini")


@pytest.fixture(scope="session")
def opencode_program():
    return _client("opencode")


@pytest.fixture(scope="session")
def opencode2_program():
    return _client("opencode2", "opencode2/node_modules/.bin/opencode")


@pytest.fixture
def claude(user, claude_program):
    """Runs the real client as the user, against a scripted API."""
    user.env["CLAUDE_CONFIG_DIR"] = str(user.home / ".claude")

    def run(prompt, *replies, project=None, **options):
        env = {"PATH": user.env["PATH"], **options.pop("env", {})}
        done = run_client(
            prompt,
            project=project or user.project,
            home=user.home,
            replies=replies,
            client=claude_program,
            env=env,
            **options,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        user.settle()
        return done

    return run
