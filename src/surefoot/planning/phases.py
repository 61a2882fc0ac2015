"""The project's phases: roadmap entries joined with their folders."""

import re
from dataclasses import dataclass
from functools import cached_property

from surefoot.base import text
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import PLANNING, Repository
from surefoot.planning import frontmatter, ids, plan, roadmap
from surefoot.planning.plan import Plan

FOLDER = f"{PLANNING}/phases"

_FOLDER_ID = re.compile(rf"({ids.PHASE})(?:[-_ ]|$)")
_PLAN_FILE = re.compile(r"(?:(\d[\w.-]*)-)?PLAN(?:-(\d+|[A-Z]))?\.md", re.I)


@dataclass
class Phase:
    repo: Repository
    entry: roadmap.Entry
    folders: list[str]

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def in_backlog(self) -> bool:
        return ids.phase_key(self.id).partition(".")[0] == "999"

    @cached_property
    def folder(self) -> str | None:
        """Numbers repeat across milestones; among several folders, the one that shares most words with the name."""
        words = set(re.findall(r"\w+", self.entry.name.lower()))
        shared = {name: len(words & set(re.findall(r"\w+", name.lower()))) for name in self.folders}
        best = [name for name in shared if shared[name] == max(shared.values())]
        if len(best) > 1:
            message = f"phase {self.id} has more than one folder: {listing(best)}"
            raise BadInput("ambiguous-phase", message, "move or rename all but one of them", path=FOLDER)
        return f"{FOLDER}/{best[0]}" if best else None

    @cached_property
    def _files(self) -> list[str]:
        return (
            sorted((p.name for p in (self.repo.root / self.folder).iterdir()), key=ids.natural) if self.folder else []
        )

    @cached_property
    def plans(self) -> list[Plan]:
        found: dict[str, Plan] = {}
        for name in filter(None, map(_PLAN_FILE.fullmatch, self._files)):
            plan_id = "-".join(filter(None, (name[1] or self.id, name[2])))
            path = f"{self.folder}/{name[0]}"
            if twin := found.get(ids.plan_key(plan_id)):
                raise BadInput("duplicate-plan", f"it has the same id as {twin.path}", "rename one of them", path=path)
            found[ids.plan_key(plan_id)] = plan.parse(plan_id, path, self.repo.read(path) or "")
        return list(found.values())

    @cached_property
    def decisions(self) -> str:
        """What was settled in discussion, from the phase's CONTEXT.md."""
        name = next((name for name in self._files if re.fullmatch(r"(?i)([\d.A-Z]+-)?CONTEXT\.md", name)), None)
        context = (name and self.repo.read(f"{self.folder}/{name}")) or ""
        return plan.inner(context, "decisions") or context.strip()

    def digest(self, of: Plan) -> str:
        return digest(of.text, self.decisions)

    def has_summary(self, of: Plan) -> bool:
        """Whether a SUMMARY.md says that the plan was carried out to its end."""
        summary = self.repo.read(of.summary_path)
        return summary is not None and frontmatter.parse(summary, of.summary_path).scalar("status").lower() != "halted"


def digest(plan_text: str, decisions: str) -> str:
    """What a result is bound to: change the plan or the decisions, and work made for them is out of date."""
    return text.digest(plan_text, decisions)


def load(repo: Repository) -> list[Phase]:
    """The roadmap's phases in order; none if there is no roadmap."""
    entries = roadmap.parse(repo.read(roadmap.PATH) or "").entries
    folders: dict[str, list[str]] = {}
    root = repo.root / FOLDER
    for path in sorted(root.iterdir()) if root.is_dir() else ():
        if path.is_dir() and (named := _FOLDER_ID.match(path.name)):
            folders.setdefault(ids.phase_key(named[1]), []).append(path.name)
    return [Phase(repo, entries[key], folders.get(key, [])) for key in sorted(entries, key=ids.natural)]


def named(phases: list[Phase], written: str) -> Phase | None:
    """The phase that an id or a folder name stands for."""
    folder = written.rstrip("/").rpartition("/")[2]
    return next((p for p in phases if ids.phase_key(p.id) == ids.phase_key(written) or folder in p.folders), None)


def require(phases: list[Phase], written: str) -> Phase:
    if phase := named(phases, written):
        return phase
    known = f"its phases are {listing([phase.id for phase in phases], 12)}"
    remedy = known if phases else f"add a heading such as `### Phase {written}: Name` to it"
    raise BadInput("unknown-phase", f"the roadmap has no phase {written}", remedy, path=roadmap.PATH)
