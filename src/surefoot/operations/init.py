"""Writing the project's commands into the config."""

from dataclasses import dataclass

from surefoot.base.disk import PLANNING
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.config import detect, settings
from surefoot.operations import configure, editing


@dataclass(frozen=True)
class Configured:
    path: str
    checks: dict[str, str]
    setup: str | None
    written: bool


def init(repo: Repository) -> Configured:
    """A config that already has `checks` is left as it is; any other keeps every byte that it has."""
    current = settings.load(repo)
    found: dict[str, object] = {}
    if current.checks is None:
        commands = detect.detect(repo)
        found = {"checks": commands.checks} if commands.checks else {}
        if commands.setup and current.setup is None:
            found["setup"] = commands.setup
    path = repo.disk.find(PLANNING, "config.json")
    before = read_if_present(repo.root / path)
    written = bool(found) or before is None
    if written:
        known = before in (None, read_if_present(settings.generated_copy(repo)))
        is_ours = known or path not in repo.git.dirty_paths()
        editing.change(repo, "surefoot init", lambda draft: configure.put(draft, path, found))
        if is_ours:
            write_atomic(settings.generated_copy(repo), (repo.root / path).read_bytes())
        current = settings.load(repo)
    return Configured(path, {name: check.run for name, check in current.project_checks.items()}, current.setup, written)
