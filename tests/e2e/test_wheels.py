"""On each system and Python that the docs name, every dependency has a wheel: nothing is compiled."""

import os
import runpy
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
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


def resolved(required, system, python, *options):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--no-header", "--no-annotate"]
    done = subprocess.run(
        [*command, "--python-platform", system, "--python-version", python, *options],
        input="\n".join(required),
        env={**ENVIRONMENT, "UV_SYSTEM_CERTS": "1", "MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def check(required, system, python):
    wheels = resolved(required, system, python, "--only-binary", ":all:")
    # An installer takes the newest release, and builds it if that has no wheel here.
    assert resolved(required, system, python) == wheels, (system, python)


@pytest.mark.e2e
def test_the_dependencies_resolve_to_wheels():
    cases = [
        (requirements(SYSTEMS[each], python), each, python)
        for each in SYSTEMS
        for python in PYTHONS
    ]
    # Most of the time goes in waiting for the index.
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(check, *zip(*cases, strict=True)))
