"""On each system and Python that the docs name, every dependency has a wheel: nothing is compiled."""

import os
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import patch

import hatchling.metadata.plugin.interface  # noqa: F401  Loaded before the version is changed.
import packaging.tags  # noqa: F401
import pytest

ROOT = Path(__file__).parents[2]
# Taken before a test's home replaces the one that says where packages come from.
ENVIRONMENT = dict(os.environ)
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# uv's name for a system, and a wheel tag that the system takes.
SYSTEMS = {
    "x86_64-manylinux_2_28": "manylinux_2_27_x86_64",
    "aarch64-manylinux_2_28": "manylinux_2_27_aarch64",
    "x86_64-unknown-linux-musl": "musllinux_1_2_x86_64",
    "aarch64-apple-darwin": "macosx_{macos}_0_arm64",
    "x86_64-apple-darwin": "macosx_13_0_x86_64",
    "x86_64-pc-windows-msvc": "win_amd64",
}


def requirements(tag, python):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    with patch.object(sys, "version_info", (*map(int, python.split(".")), 0)):
        hook = runpy.run_path(ROOT / "scripts/dependencies.py")
    tag = tag.format(macos=14 if python >= "3.14" else 13)
    return hook["dependencies"](project["tool"]["hatch"]["metadata"]["hooks"]["custom"], [tag])


def to_build(required, system, python):
    """The packages whose newest release has no wheel there, so that an installer compiles them."""
    # One resolution: two could fall on either side of a new release.
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--format", "pylock.toml"]
    command += ["--no-python-downloads", "--python-platform", system, "--python-version", python]
    done = subprocess.run(
        command,
        input="\n".join(required),
        env={**ENVIRONMENT, "UV_SYSTEM_CERTS": "1", "MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [each["name"] for each in tomllib.loads(done.stdout)["packages"] if "wheels" not in each]


@pytest.mark.e2e
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_dependencies_resolve_to_wheels(system):
    for python in PYTHONS:
        assert to_build(requirements(SYSTEMS[system], python), system, python) == [], python


@pytest.mark.e2e
def test_a_release_with_wheels_only_for_other_pythons_is_noticed():
    assert to_build(["pyyaml==6.0"], "aarch64-apple-darwin", "3.13") == ["pyyaml"]
