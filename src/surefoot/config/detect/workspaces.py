"""The globs by which a workspace names its members. One that starts with `!` takes away."""

import posixpath
from collections.abc import Sequence

from pathspec import PathSpec

from surefoot.base.loose import strings, table


def of_toml(owner: object) -> list[str]:
    """Cargo and uv have the same `workspace` table."""
    workspace = table(owner, "workspace")
    return [*strings(workspace.get("members")), *(f"!{glob}" for glob in strings(workspace.get("exclude")))]


def of_package_json(manifest: object) -> list[str]:
    listed = table(manifest).get("workspaces")
    return strings(table(listed).get("packages", listed))


def of_pnpm(workspace_file: object) -> list[str]:
    return strings(table(workspace_file).get("packages"))


def is_member(path: str, workspace: str, globs: Sequence[str]) -> bool:
    if not (globs and path.startswith(prefix := posixpath.join(workspace, ""))):
        return False
    # A pattern for a folder matches all below it, so ask for a file that lies right in it.
    lines = (f"{'!' * glob.startswith('!')}/{posixpath.normpath(glob.lstrip('!'))}/\0" for glob in globs)
    return PathSpec.from_lines("gitignore", lines).match_file(f"{path.removeprefix(prefix)}/\0")
