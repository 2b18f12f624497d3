"""A copy of a model whose weights the runtime maps from a file, so that all windows share them.

The runtime writes it, with the weights already packed for this processor. It gives the same vectors
as the original at the same speed, and is made again whenever it is missing.
"""

import os
import platform
import shutil

import onnxruntime

from somtum.core import home
from somtum.core.locks import locked
from somtum.core.project import id_of

_GRAPH, _WEIGHTS, _DRAFT = "graph.onnx", "weights.data", "draft"
_LOCK_SECONDS = 30
_SAVING = {
    "session.optimized_model_external_initializers_file_name": _WEIGHTS,
    "session.optimized_model_external_initializers_min_size_in_bytes": "1024",
    "session.save_external_prepacked_constant_initializers": "1",
}


def _folder_of(original: str) -> str:
    return home.path("models", "mapped", id_of(original))


def _version_of(original: str) -> str:
    """Changes with the model's files, the runtime and the kind of processor."""
    files = [os.stat(path) for path in (original, f"{original}_data") if os.path.exists(path)]
    stamps = [(each.st_size, each.st_mtime_ns) for each in files]
    return id_of(repr([stamps, onnxruntime.__version__, platform.machine()]))


def _save(original: str, folder: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # The level above this one would tie the graph to one processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = os.path.join(folder, _GRAPH)
    for name, value in _SAVING.items():
        options.add_session_config_entry(name, value)
    home.make_folder(folder)
    onnxruntime.InferenceSession(original, options, ["CPUExecutionProvider"])
    # Weights that a power cut had left blank would still load.
    for name in os.listdir(folder):
        with open(os.path.join(folder, name), "rb+") as file:
            os.fsync(file.fileno())


def copy_of(original: str) -> str:
    """The copy's graph. It takes the place of the copy of any other version."""
    folder = _folder_of(original)
    graph = os.path.join(folder, _version_of(original), _GRAPH)
    with locked(f"{folder}.lock", _LOCK_SECONDS):
        if not os.path.exists(graph):
            discard(original)
            _save(original, draft := os.path.join(folder, _DRAFT))
            home.replace(draft, os.path.dirname(graph))
    return graph


def discard(original: str) -> None:
    """A server that has the copy mapped goes on working."""
    shutil.rmtree(_folder_of(original), ignore_errors=True)
