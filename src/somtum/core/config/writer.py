"""Showing and changing settings."""

import difflib
import json
import os
from typing import Any

from somtum.core import home
from somtum.core.config import loader
from somtum.core.config.keys import KEYS, Key
from somtum.core.errors import InputError
from somtum.core.project import Project


def _unknown(name: str) -> InputError:
    close = difflib.get_close_matches(name, KEYS, n=1)
    advice = f"Did you mean {close[0]}?" if close else "`somtum config get` lists them."
    return InputError(f"There is no setting {name!r}. {advice}")


def _key(name: str) -> Key:
    if name not in KEYS:
        raise _unknown(name)
    return KEYS[name]


def _put(tree: dict[str, Any], name: str, value: Any) -> None:
    *sections, last = name.split(".")
    for section in sections:
        if not isinstance(tree.get(section), dict):
            tree[section] = {}
        tree = tree[section]
    tree[last] = value


def _drop(tree: dict[str, Any], name: str) -> bool:
    if name in tree:
        del tree[name]
        return True
    section, _, rest = name.partition(".")
    dropped = isinstance(tree.get(section), dict) and _drop(tree[section], rest)
    if dropped and not tree[section]:
        del tree[section]
    return dropped


def _save(file: str, tree: dict[str, Any]) -> None:
    mode = 0o600 if file.startswith(home.path()) else 0o666
    home.write(os.path.realpath(file), json.dumps(tree, indent=2, ensure_ascii=False) + "\n", mode)


def value_at(values: dict[str, Any], name: str | None) -> Any:
    """One setting, one section, or with None all of them."""
    found: Any = {}
    for key, value in values.items():
        _put(found, key, value)
    for part in name.split(".") if name else ():
        if not isinstance(found, dict) or part not in found:
            raise _unknown(name or "")
        found = found[part]
    return found


def parse(name: str, typed: str) -> Any:
    if _key(name).accepts == "text" and typed != "null":
        return typed
    try:
        return json.loads(typed.lower() if typed.lower() in ("true", "false") else typed)
    except ValueError:
        return typed


def set_value(
    project: Project, name: str, value: Any, everywhere: bool = False, personal: bool = False
) -> str:
    """Save a setting where it belongs, and return that file."""
    key = _key(name)
    if name == "retrieval.embeddings.model" and isinstance(value, str) and os.path.isdir(value):
        value = os.path.abspath(value)
    if value is not None and (expected := key.problem(value)):
        raise InputError(f"{name} must be {expected}, not {value!r}.")
    if name == "privacy.redact_patterns":
        for problem in filter(None, map(loader.bad_pattern, value or ())):
            raise InputError(f"{name}: {problem}.")
    if everywhere:
        file = loader.global_file()
    elif personal or key.personal or loader.repository_file(project) == loader.global_file():
        file = loader.personal_file(project)
    else:
        file = loader.repository_file(project)
    tree = loader.read_object(file)
    _drop(tree, name)
    _put(tree, name, value)
    _save(file, tree)
    if file == loader.repository_file(project):
        own = loader.read_object(loader.personal_file(project))
        if _drop(own, name):
            _save(loader.personal_file(project), own)
    return file


def unset_value(project: Project, name: str, everywhere: bool = False) -> list[str]:
    """Remove a setting, and return the files that held it. A mistyped key can be removed too."""
    own = [loader.repository_file(project), loader.personal_file(project)]
    trees = {
        file: loader.read_object(file) for file in ([loader.global_file()] if everywhere else own)
    }
    if not any(name in loader.flattened(tree) for tree in trees.values()):
        _key(name)
    changed = [file for file, tree in trees.items() if _drop(tree, name)]
    for file in changed:
        _save(file, trees[file])
    return changed


def inherit(project: Project, file: str) -> None:
    """Take on another store's personal settings. Lists are joined; otherwise the project's own win."""
    own = loader.flattened(loader.read_object(loader.personal_file(project)))
    if theirs := loader.flattened(loader.read_object(file)):
        tree: dict[str, Any] = {}
        for name, value in (theirs | own).items():
            are_lists = isinstance(value, list) and isinstance(theirs.get(name), list)
            _put(
                tree,
                name,
                value + [item for item in theirs[name] if item not in value]
                if are_lists
                else value,
            )
        _save(loader.personal_file(project), tree)
