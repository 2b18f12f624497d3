"""Installing our hooks and MCP server into Codex."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from somtum.agents import hook_entries
from somtum.agents.codex.config_file import ConfigFile
from somtum.agents.codex.paths import config_folder
from somtum.agents.hook_entries import HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions, in_both_scopes
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import SettingsFile, is_shared, keep_out_of_git, refuse_shared
from somtum.core.project import Project, locate

HOOK_SPECS = (
    HookSpec("SessionStart", "session_start"),
    HookSpec("UserPromptSubmit", "pre_prompt"),
    HookSpec("PreToolUse", "pre_read", "apply_patch"),
    HookSpec("PostToolUse", "post_tool", "Bash"),
    HookSpec("Stop", "post_session"),
    HookSpec("PreCompact", "post_session", timeout=10),
    HookSpec("SessionEnd", "post_session", timeout=2),
)
# Codex cuts context at 2,500 tokens of four bytes each. Our 10,000 characters can take 30,000 bytes.
_CONTEXT_TOKENS = 8_000
_TRUST = (
    "Codex runs hooks only once you trust them. Start `codex` here, trust the folder, and approve "
    'them when it says "Hooks need review", or later in /hooks.'
)


def _folder(project: Project | None) -> Path:
    return Path(project.root, ".codex") if project else Path(config_folder())


def _main_checkout(project: Project) -> Project:
    """A linked worktree gets its hooks from there, and its other settings from its own folder."""
    main = locate(project.main_root)
    is_linked = project.git_dir != project.common_dir and main.git_dir == project.common_dir
    return main if is_linked else project


def _hooks_file(project: Project | None) -> str:
    return str(_folder(project) / "hooks.json")


def _config(project: Project | None) -> ConfigFile:
    return ConfigFile(str(_folder(project) / "config.toml"))


def _entry(spec: HookSpec) -> dict[str, object]:
    if spec.hook == "post_session":  # It gives no context.
        return spec.as_command()
    return {**spec.as_command(), "additionalContextLimit": _CONTEXT_TOKENS}


def _hooks_files(project: Project | None) -> list[str]:
    """The one that Codex reads comes first. In a worktree, older versions of Somtum wrote the other."""
    return list(dict.fromkeys(map(_hooks_file, (project and _main_checkout(project), project))))


def _without_our_hooks(path: str) -> SettingsFile:
    hook_entries.remove(file := SettingsFile(path))
    return file


def _installation(project: Project, place: Project | None, scope: str) -> Installation | None:
    problem = ""
    # Whether a file is committed is for the checkout that holds it to say.
    for checkout in (_main_checkout(project), project):
        file = _hooks_file(place and checkout)
        if found := hook_entries.installation_in(checkout, "codex", scope, file, HOOK_SPECS):
            if not _folder(place).is_dir():
                problem = "Codex runs no hook in a worktree that has no .codex folder."
            found.problem = problem or found.problem
            config = _config(place)
            # A cloned repository's commands are untrusted, and `doctor` would run them.
            found.server = None if is_shared(place, config.path) else config.server()
            return found
        problem = "In a worktree, Codex reads only the hooks of the main checkout."
    return None


class CodexInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        read, *ignored = _hooks_files(project)
        refuse_shared(project and _main_checkout(project), read, "codex")
        if options.server:
            refuse_shared(project, _config(project).path, "codex")
        hooks = SettingsFile(read)
        hook_entries.put(hooks, [(spec, _entry(spec)) for spec in HOOK_SPECS])
        ours = (Path(read), _folder(project) / "config.toml")
        made = [path.name for path in ours if not path.exists()]
        files: list[SettingsFile | ConfigFile] = [hooks, *map(_without_our_hooks, ignored)]
        if options.server:
            # First, so that no hooks are left behind if it cannot be written.
            files.insert(0, config := _config(project))
            config.put_server()
        changed = [file.path for file in files if file.save()]
        # Without a folder of its own, a worktree does not get the main checkout's hooks.
        _folder(project).mkdir(exist_ok=True)
        for name in made:
            keep_out_of_git(project, f".codex/{name}")
        return Installed(changed, [_TRUST])

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, config = list(map(_without_our_hooks, _hooks_files(project))), _config(project)
        config.remove_server()
        # The hooks go last, since their file takes along a folder that was made for it.
        files: list[SettingsFile | ConfigFile] = [config, *hooks]
        changed = [file.path for file in files if file.save()]
        if changed and len(hooks) > 1:
            with suppress(OSError):
                _folder(project).rmdir()
        return changed

    def installations(self, project: Project) -> list[Installation]:
        return in_both_scopes(project, partial(_installation, project))

    def obstacle(self, project: Project) -> str:
        here = Path(project.folder)
        inside = (each for each in (here, *here.parents) if each.is_relative_to(project.root))
        # The nearest file that says anything decides.
        for folder in (*(each / ".codex" for each in inside), _folder(None)):
            config = ConfigFile(str(folder / "config.toml"))
            if (allowed := config.allows_hooks()) is not None:
                return "" if allowed else f"hooks = false is set under [features] in {config.path}"
        return ""


INSTALLER = CodexInstaller()
