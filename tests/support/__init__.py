import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_REQUIRED = bool(os.environ.get("SOMTUM_TEST_EVERYTHING"))


def need(found, what):
    """Skip a test whose real part is missing, except in CI, where that is a failure."""
    import pytest

    if not found:
        (pytest.fail if _REQUIRED else pytest.skip)(f"this test needs {what}")
    return found
