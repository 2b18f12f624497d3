"""A wheel and a git URL, each installed outside the checkout. Dependencies are this environment's."""

import os
import shutil
import subprocess
import sys
import sysconfig
import urllib.request

import pytest
from support import ROOT
from support import user as users

MACHINE_ENV = dict(os.environ)


def pip(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "pip", "-q", *map(str, arguments)],
        env=MACHINE_ENV,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job_and_serves_the_dashboard(
    user, new_user, monkeypatch, way
):
    source, venv = new_user(remote=None), user.home / "it's a ร้าน venv"
    shutil.copytree(
        ROOT / "src", source.project / "src", ignore=shutil.ignore_patterns("__pycache__")
    )
    (source.project / "scripts").mkdir()
    for name in ("pyproject.toml", "README.md", "LICENSE", "scripts/dependencies.py"):
        shutil.copy(ROOT / name, source.project / name)
    source.commit()
    package = f"git+file://{source.project}"
    if way == "wheel":
        pip("wheel", "--no-deps", "-w", user.home, source.project)
        package = next(user.home.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    pip("--python", venv / "bin/python", "install", "--no-deps", package)
    (next(venv.glob("lib/*/site-packages")) / "dependencies.pth").write_text(
        sysconfig.get_path("purelib")
    )
    monkeypatch.setattr(users, "SOMTUM", str(venv / "bin/somtum"))
    user.env["PATH"] = f"{venv}/bin:{user.env['PATH']}"

    assert "rounds once" in user.run("demo").stdout
    user.run("init", "-y")
    assert "venv/bin/somtum" in (user.project / ".claude/settings.local.json").read_text()
    user.run("init", "-y", "--agent", "opencode")
    assert "venv/bin/somtum" in (user.project / ".opencode/plugins/somtum.js").read_text()
    assert user.json("doctor")["ok"]
    with user.dashboard() as (_, address):
        script = address.replace("?token=", "static/") + "/app.js"
        assert (
            b"app.js" in urllib.request.urlopen(address).read()
            and urllib.request.urlopen(script).status == 200
        )
