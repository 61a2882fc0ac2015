"""Which commands speak for each requirement now."""

from pathlib import Path

from msgspec.structs import replace

from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Problem, Refused, listing
from surefoot.base.repository import Repository
from surefoot.config import detect, settings
from surefoot.engine import units
from surefoot.evidence.checks import Check
from surefoot.operations import tracing
from surefoot.operations.living.recorded import stands
from surefoot.operations.tracing import Source
from surefoot.planning.project import Project
from surefoot.planning.verify import relocated

NAME = "verify-all"


class Survey:
    """What is to be run, and for whom."""

    def __init__(self, repo: Repository) -> None:
        self.repo, self.head, project = repo, _head(repo), Project(repo)
        self.traced, self.problems = tracing.trace(project)
        if not self.traced:
            remedy = "list them as `- [ ] **ID-01**: text`; `surefoot verify PHASE` needs none"
            raise BadInput("no-requirements", "there are no requirements", remedy, path=project.requirements.path)
        self.settings = settings.of(project.config)
        if self.settings.checks is None and self.settings.setup is None:
            self.settings = replace(self.settings, setup=detect.detect(repo).setup)
        own = (replace(spec, run=relocated(spec.run, repo.root)) for spec in self.settings.project_checks.values())
        self.shared = {spec.run: spec for spec in own if spec.when != "ci"}
        """The project's checks, by command."""
        sources = {path: source for each in self.traced if each.is_complete for path, source in each.sources.items()}
        self.commands = {
            path: _commands(source, list(self.shared), repo.root) if stands(source) else []
            for path, source in sources.items()
        }
        distinct = dict.fromkeys(command for commands in self.commands.values() for command in commands)
        self.checks = [Check(NAME, self.shared.get(command) or settings.Check(command)) for command in distinct]
        if dirty := [path for path in repo.git.dirty_paths(untracked=False) if not path.startswith(f"{PLANNING}/")]:
            message = f"HEAD is what is checked, without your changes to {listing(dirty, 3)}"
            self.problems.append(Problem("uncommitted", message, None, None, "commit them to have them checked"))


def _head(repo: Repository) -> str:
    if head := repo.git.commit_of("HEAD"):
        return head
    raise Refused("no-commits", "this repository has no commits yet, so there is nothing to check", "commit the code")


def _commands(source: Source, shared: list[str], root: Path) -> list[str]:
    """Those that passed when the plan landed, unless a person has since changed the plan's or the project's."""
    unit, landed = units.of_plan(source.phase, source.plan, (), source.now, root), source.now.landed
    own = unit.commands()
    if landed is None or landed.grade == "attested":
        return own
    # A command that names the author's checkout is of no use as written, but it was recorded with relative paths.
    knows_own = not any(item.is_command and item.kind == "unusable" for item in unit.verifications)
    replaced = [command for command in landed.checks if command not in (*own, *shared)]
    is_edited = bool(own) and landed.digest != unit.digest
    if not (is_edited or (shared and knows_own)):
        replaced = []
    kept = [command for command in landed.checks if command not in replaced]
    found = [*(own if is_edited or not landed.checks else ()), *kept]
    return list(dict.fromkeys([*found, *(shared if landed.proof or replaced or not found else ())]))
