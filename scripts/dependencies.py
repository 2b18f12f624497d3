"""A build hook that leaves onnxruntime out where it has no wheel, so that the install succeeds.

Environment markers cannot do this: they tell neither musl from glibc, nor how old a system is.
Somtum is installed from source, so the machine that builds it is the one that runs it.
"""

import os
import re
import sys
from collections.abc import Iterable
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging import tags

# The oldest systems that onnxruntime 1.20 or later has a wheel for.
_PLATFORMS = {
    "macosx_14_0_arm64" if sys.version_info >= (3, 14) else "macosx_13_0_arm64",
    "macosx_13_0_x86_64",
    "manylinux_2_27_aarch64",
    "manylinux_2_27_x86_64",
    "win_amd64",
    "win_arm64",
}
# It has no wheel for Python 3.15, and its last release for Intel Macs ends at Python 3.13.
_MARKER = (
    "python_version < '3.14' or (python_version < '3.15'"
    " and (sys_platform != 'darwin' or platform_machine != 'x86_64'))"
)
# Later releases of `cryptography` have no wheel for these, and need Rust to build.
_OLD_CRYPTOGRAPHY = "cryptography<49"


def dependencies(config: dict[str, Any], platforms: Iterable[str]) -> list[str]:
    required, platforms = list(config["dependencies"]), set(platforms)
    if "win32" in platforms or any(re.fullmatch("macosx_.*_x86_64", each) for each in platforms):
        required.append(_OLD_CRYPTOGRAPHY)
    if os.environ.get("SOMTUM_KEYWORDS_ONLY") != "1" and _PLATFORMS & platforms:
        required += (f"{requirement}; {_MARKER}" for requirement in config["model-dependencies"])
    return required


class DependenciesHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = dependencies(self.config, tags.platform_tags())
