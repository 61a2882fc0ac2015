"""A project's planning documents, each read when it is first asked for."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from surefoot.base import workstreams
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import Repository
from surefoot.base.text import Edit, slug
from surefoot.config.layers import Config
from surefoot.planning import ids, releases
from surefoot.planning.charter import Charter
from surefoot.planning.document import Document
from surefoot.planning.entry import Entry, is_alike
from surefoot.planning.milestones import Milestones
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.releases import Milestone
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import State

if TYPE_CHECKING:
    from surefoot.base.transaction import Transaction

_Document = TypeVar("_Document", bound=Document)


class Project:
    def __init__(self, repo: Repository, disk: Disk | None = None, *, exactly: bool = False) -> None:
        """With `exactly`, asking for no workstream means the project's own documents, whichever one is active."""
        self.repo, self.disk = repo, disk or repo.disk
        self.workstream = repo.workstream if exactly else workstreams.select(self.disk, repo.workstream)
        self.folder = workstreams.folder(self.workstream)
        self.phases_folder, self.archive = (self.disk.find(self.folder, name) for name in ("phases", "milestones"))

    def _read(self, kind: type[_Document], name: str, *, shared: bool = False) -> _Document:
        path = self.disk.find(self.folder, name)
        return kind.read(self.disk, self.disk.find(PLANNING, name) if shared and not self.disk.exists(path) else path)

    @cached_property
    def config(self) -> Config:
        return Config(self.disk, self.workstream)

    @property
    def commits_docs(self) -> bool:
        """The config asks for that, and git would take them."""
        return self.config.commits_docs and self.repo.commits_planning()

    @cached_property
    def charter(self) -> Charter:
        return self._read(Charter, "PROJECT.md", shared=True)

    @cached_property
    def requirements(self) -> Requirements:
        return self._read(Requirements, "REQUIREMENTS.md")

    @cached_property
    def roadmap(self) -> Roadmap:
        return self._read(Roadmap, "ROADMAP.md")

    @cached_property
    def state(self) -> State:
        return self._read(State, "STATE.md")

    @cached_property
    def milestones(self) -> Milestones:
        return self._read(Milestones, "MILESTONES.md")

    @cached_property
    def milestone(self) -> Milestone | None:
        """The one in hand; after it has shipped, and until the next begins, still that one."""
        named, listed = self.state.head.word("milestone"), self.roadmap.milestones
        chosen = self.roadmap.releases.by_key.get(releases.key(named))
        if named and not chosen:
            chosen = Milestone(named, self.state.head.word("milestone_name"))
        if chosen and not self.has_shipped(chosen):
            return chosen
        unshipped = [each for each in listed if not self.has_shipped(each)]
        later = [each for each in unshipped if ids.natural(each.version) > ids.natural(named)]
        latest = max(listed, key=lambda each: ids.natural(each.version), default=None)
        return next((each for each in later if each.active), None) or next(iter(later), None) or chosen or latest

    def has_shipped(self, milestone: Milestone) -> bool:
        return milestone.shipped or bool(self.milestones.find(milestone.version))

    def _by_key(self, parent: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in sorted(self.disk.folders(parent), key=ids.natural):
            keys = ids.folder_keys(name)
            key = next((key for key in keys if key in self.roadmap.entries), keys[-1])
            found.setdefault(key, []).append(f"{parent}/{name}")
        return found

    @cached_property
    def live_folders(self) -> dict[str, list[str]]:
        return self._by_key(self.phases_folder)

    @cached_property
    def archived_folders(self) -> dict[str, dict[str, list[str]]]:
        """By milestone, the earliest first, and then by phase."""
        names = sorted((name for name in self.disk.folders(self.archive) if name.endswith("-phases")), key=ids.natural)
        return {name.removesuffix("-phases"): self._by_key(f"{self.archive}/{name}") for name in names}

    @cached_property
    def phases(self) -> list[Phase]:
        """All that the roadmap names, in the order of their numbers."""
        return [self._phase(entry) for entry in self.roadmap.entries.values()]

    def _phase(self, entry: Entry) -> Phase:
        live = [path for path in self.live_folders.get(entry.key, ()) if not _is_left_over(path, entry)]
        if live or not (entry.ticked or entry.shipped):
            return Phase(self.disk, entry, live)
        own = entry.milestone and releases.key(entry.milestone.version)
        found = [
            path
            for version, folders in self.archived_folders.items()
            for path in folders.get(entry.key, ())
            if releases.key(version) == own or is_alike(slug(entry.name), name_of_folder(path)[1])
        ]
        return Phase(self.disk, entry, found, archived=bool(found))

    @cached_property
    def current(self) -> list[Phase]:
        """The phases of the milestone in hand."""
        phases = [phase for phase in self.phases if not phase.is_parked]
        own = [p for p in phases if p.entry.milestone is self.milestone or not (p.entry.milestone or p.archived)]
        return own or [phase for phase in phases if not phase.shipped and self.milestone not in self.roadmap.milestones]

    @cached_property
    def unlisted(self) -> list[Phase]:
        """Folders with a number that the roadmap does not name."""
        strays = (
            paths for key, paths in self.live_folders.items() if key not in self.roadmap.entries and key[:1].isdigit()
        )
        return [self._stray(path) for paths in strays for path in paths]

    def _stray(self, path: str, *, archived: bool = False) -> Phase:
        return Phase(self.disk, Entry(self.roadmap, *name_of_folder(path)), [path], archived=archived)

    @cached_property
    def _named(self) -> dict[str, Phase]:
        by_folder = {path.rpartition("/")[2]: phase for phase in self.phases for path in phase.folders}
        return by_folder | {phase.key: phase for phase in self.phases}

    def listed(self, written: str) -> Phase | None:
        """The phase of the roadmap that an id or a folder's name stands for."""
        return self._named.get(ids.phase_key(written)) or self._named.get(written.rstrip("/").rpartition("/")[2])

    def find(self, written: str) -> Phase | None:
        """Like `listed`, but failing that a folder that only the disk or an archive knows."""
        key, name = ids.phase_key(written), written.rstrip("/").rpartition("/")[2]
        strays = (phase for phase in self.unlisted if phase.key == key or phase.folders[0].endswith(f"/{name}"))
        if found := self.listed(written) or next(strays, None):
            return found
        archived = [path for folders in self.archived_folders.values() for path in folders.get(key, ())]
        return self._stray(archived[-1], archived=True) if archived else None

    def require_plan(self, written: str) -> tuple[Phase, Plan]:
        key = ids.plan_key(written)
        found = [(phase, plan) for phase in self.phases for plan in phase.all_plans if ids.plan_key(plan.id) == key]
        if not found:
            raise BadInput("unknown-plan", f"there is no plan {written}", "`surefoot status` lists the plans")
        return found[-1]

    def require(self, written: str) -> Phase:
        if phase := self.listed(written):
            return phase
        self.require_workstream()
        known = (
            f"its phases are {listing([phase.id for phase in self.phases if not phase.shipped] or ['all shipped'], 12)}"
        )
        remedy = known if self.phases else f"add a heading such as `### Phase {written}: Name` to it"
        raise BadInput("unknown-phase", f"the roadmap has no phase {written}", remedy, path=self.roadmap.path)

    def require_workstream(self) -> None:
        if not (self.workstream or self.roadmap.exists) and (known := workstreams.names(self.disk)):
            message = f"this project is planned in workstreams, and none is chosen: {listing(known, 12)}"
            raise BadInput("no-workstream", message, "add --ws NAME, or run `surefoot workstream switch NAME`")

    def new_folder(self, phase_id: str, name: str) -> str:
        """Where a phase's documents are to go."""
        bracketed = (re.match(ids.BRACKET, m.lead) for phase in reversed(self.current) for m in phase.entry.mentions)
        code = bracket[0][1:-1] if (bracket := next(bracketed, None)) else self.config["project_code"]
        folders = (path.rpartition("/")[2] for phase in self.current[-1:] for path in phase.folders)
        code = code or next((found[1] for name in folders if (found := re.match(r"([A-Z]\w*+)-[0-9]", name))), None)
        prefix = f"{workstreams.require_plain(str(code), 'project code')}-" if code else ""
        return f"{self.phases_folder}/{prefix}{ids.padded(phase_id)}-{slug(name) or 'phase'}"


class Draft(Project):
    """The project as it would be after the changes made to it so far."""

    disk: "Transaction"

    def __init__(self, repo: Repository, disk: "Transaction") -> None:
        super().__init__(repo, disk)

    def edit(self, document: Document, edits: Iterable[Edit]) -> None:
        self.disk.edit(document.path, edits)
        self.refresh()

    def write(self, path: str, text: str) -> None:
        self.disk.write(path, text.encode(errors="replace"))
        self.refresh()

    def refresh(self) -> None:
        for name, member in vars(Project).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)


def _is_left_over(folder: str, entry: Entry) -> bool:
    """Whether the folder is that of a shipped phase with the same number, and was never archived."""
    words = name_of_folder(folder)[1] if entry.namesakes else ""
    return any(is_alike(slug(name), words) for name in entry.namesakes[:20]) and not is_alike(slug(entry.name), words)


def name_of_folder(path: str) -> tuple[str, str]:
    """The phase's id as the folder spells it, and the words after it."""
    name = path.rpartition("/")[2]
    found = re.match(r"(?i)(?:[a-z]\w*+(?:\.\d++)?-)?([0-9]++[a-z]?(?:\.[0-9]++)*)(?:[-_ ]|$)", name)
    return (found[1], name[found.end() :]) if found else name.partition("-")[::2]
