"""Whether a model can run here. Somtum installs without onnxruntime where that has no wheel."""

MISSING = "Somtum was installed without onnxruntime, so ranking is by keywords."


def is_installed() -> bool:
    from importlib.util import find_spec

    return find_spec("onnxruntime") is not None
