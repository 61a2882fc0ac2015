"""Registering the merge drivers in this clone. Git takes a driver's command from no tracked file.

The paths that merge by structure are named in `info/attributes`, so they need no file in the project either.
"""

import contextlib
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from surefoot.base import private, trees
from surefoot.base.disk import GAPS, PLANNING
from surefoot.base.errors import Problem, SurefootError, listing
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.git import literal
from surefoot.base.repository import Repository
from surefoot.config import knobs
from surefoot.config.machine import Machine
from surefoot.workspace import gitattributes
from surefoot.workspace.gitattributes import SCOPED, STRUCTURED, UNION

CONFLICT = 3
"""How the driver says that it has left markers. Python exits with 1 when it cannot even start."""
SWITCH = "surefoot.mergeDrivers"
KEEP_OURS = "true"
"""lifecycle-kit's driver, which in a rebase drops the stamps of the branch."""
AS_TEXT = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"

_DOCUMENTS = (
    *("ROADMAP.md", "STATE.md", "REQUIREMENTS.md", "PROJECT.md", "MILESTONES.md"),
    *("*VERIFICATION.md", "*CONTEXT.md", "threads/*.md"),
)


class Registration(NamedTuple):
    settings: Mapping[str, str | None]
    """Values in this clone's config, by key. None is unset."""
    rules: Mapping[str, str] | None = None
    """The block in `info/attributes`. None leaves it as it is."""


def key(driver: str) -> str:
    return f"merge.{driver}.driver"


def program_folder() -> str:
    """For a caller with a short PATH, such as an editor."""
    beside = [str(Path(each).absolute().parent) for each in (sys.executable, sys.argv[0])]
    found = shutil.which("surefoot") or shutil.which("surefoot", path=os.pathsep.join(beside))
    return Path(found or sys.executable).absolute().parent.as_posix()


def command(driver: str) -> str:
    """Git takes any failure for a conflict, and would leave our side there without a marker."""
    folder = shlex.quote(program_folder()).replace("%", "%%")
    call = f'PATH="$PATH":{folder} surefoot merge-driver --as {driver} --marker-size %L -- %O %A %B %P'
    otherwise = AS_TEXT + " --union" * (driver == UNION)
    return f"{call}; case $? in 0) ;; {CONFLICT}) exit 1;; *) {otherwise};; esac"


def is_ours(value: str) -> bool:
    return " surefoot merge-driver " in value


def configured(repo: Repository, *scope: str) -> dict[str, str]:
    listed = repo.git.ask("config", *scope, "-z", "--get-regexp", r"^merge\..*\.driver$") or ""
    return dict(entry.partition("\n")[::2] for entry in listed.split("\0") if entry)


def attributes_file(repo: Repository) -> Path:
    return repo.common_dir / "info" / "attributes"


def is_wanted(repo: Repository) -> bool:
    return repo.is_checkout and not private.is_on(repo) and repo.git.ask("config", "--type=bool", SWITCH) != "false"


def due(repo: Repository, machine: Machine) -> Registration:
    """What this clone lacks. A driver or an attribute that the user has chosen stays."""
    if not is_wanted(repo):
        return Registration({})
    has_queue, now = repo.disk.exists(machine.state_file), configured(repo)
    wanted = {key(name): command(name) for name in ((SCOPED, UNION, STRUCTURED) if has_queue else (STRUCTURED,))}
    free = (each for each in wanted if now.get(each, KEEP_OURS) == KEEP_OURS or is_ours(now[each]))
    settings = {each: wanted[each] for each in free if now.get(each) != wanted[each]}

    samples = {f"{PLANNING}/**/{name}": f"{PLANNING}/{name.replace('*', '01-')}" for name in _DOCUMENTS}
    records = (machine.rulings_file, machine.directions_file)
    shared = filter(None, (machine.queue_file, machine.disposed_file, *records) if has_queue else ())
    samples |= {f"/{path}" if (plain := gitattributes.pattern(path)) == path else plain: path for path in shared}
    drivers = gitattributes.drivers_of(repo.git, list(samples.values()))
    rules = {each: STRUCTURED for each, path in samples.items() if drivers.get(path, STRUCTURED) == STRUCTURED}
    rules[f"{GAPS}/*"] = STRUCTURED  # Without the driver, they have git's own union.
    before, after = _attributes(repo, rules)
    return Registration(settings, None if before == after else rules)


def apply(repo: Repository, registration: Registration) -> None:
    for name, value in registration.settings.items():
        if value is not None:
            repo.git.out("config", "--local", "--replace-all", name, value)
        elif name in configured(repo, "--local"):
            repo.git.out("config", "--local", "--unset-all", name)
    if registration.rules is not None:
        if after := _attributes(repo, registration.rules)[1]:
            write_atomic(attributes_file(repo), after)
        else:
            attributes_file(repo).unlink(missing_ok=True)


def register(repo: Repository, machine: Machine) -> None:
    apply(repo, due(repo, machine))


def has_block(repo: Repository) -> bool:
    before, without = _attributes(repo, {})
    return before != without


def register_once(repo: Repository) -> None:
    """A clone that writes a record or a stamp will have it to merge. If git's config is locked, it can wait."""
    with contextlib.suppress(SurefootError, OSError):
        if repo.is_checkout and not has_block(repo):
            register(repo, knobs.load(repo.disk))


def register_for(repo: Repository, old: str, new: str) -> None:
    """So will one that lands changes to a roadmap or a queue. It starts no git once that is done."""
    if has_block(repo):
        return
    machine = knobs.load(repo.disk)
    paths = (each.path for each in trees.changes(repo.git, old, new))
    if any(path.endswith("/ROADMAP.md") or path in (machine.state_file, machine.queue_file) for path in paths):
        register(repo, machine)


def problems(repo: Repository, machine: Machine) -> list[Problem]:
    """Advice alone: a clone in which nobody merges needs no driver."""
    if not is_wanted(repo):
        return []
    if not has_block(repo) and (unmerged := _unmerged(repo, machine)):
        message = f"this clone has no merge driver, and git has left a conflict in {listing(unmerged)}"
        remedy = "abort the merge or rebase, run `surefoot install --git-hooks`, and begin it again"
        return [Problem("merge-driver", message, None, None, remedy)]
    if not repo.disk.exists(machine.state_file):
        return []
    driver = configured(repo).get(key(SCOPED))
    faults = {
        None: f"this clone has no merge driver {SCOPED}, so two iterations' stamps would conflict",
        KEEP_OURS: f"this clone's merge driver {SCOPED} keeps ours, which in a rebase drops your branch's stamps",
    }
    remedy = "`surefoot install --git-hooks` or `surefoot init` registers Surefoot's"
    return [Problem("merge-driver", faults[driver], None, None, remedy)] if driver in faults else []


def _unmerged(repo: Repository, machine: Machine) -> list[str]:
    ours = literal([PLANNING, machine.queue_file, machine.workflow_dir, *machine.reset_set])
    return sorted({entry.partition("\t")[2] for entry in repo.git.fields("ls-files", "-z", "--unmerged", "--", *ours)})


def _attributes(repo: Repository, rules: Mapping[str, str]) -> tuple[bytes, bytes]:
    before = read_if_present(file := attributes_file(repo)) or b""
    return before, gitattributes.with_block(before, rules, str(file))
