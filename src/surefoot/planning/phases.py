"""A phase: its entry in the roadmap, joined with its folder."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from surefoot.base import text
from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput, listing
from surefoot.planning import file_names, ids
from surefoot.planning.context import Context
from surefoot.planning.entry import Entry
from surefoot.planning.file_names import PlanFile
from surefoot.planning.plan import Plan
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.summary import Summary
from surefoot.planning.uat import Uat
from surefoot.planning.verification import Verification


class Unlisted(NamedTuple):
    """Work that has a folder like a phase's, and no place in the roadmap."""

    id: str
    name: str
    folder: str

    def on(self, disk: Disk) -> "Phase":
        return Phase(disk, Entry(Roadmap(None), self.id, self.name), [self.folder])


class Phase:
    def __init__(self, disk: Disk, entry: Entry, folders: Sequence[str], *, archived: bool = False) -> None:
        """`folders` are the paths of those that bear its number."""
        self.disk, self.entry, self.folders, self.archived = disk, entry, folders, archived
        self.id, self.name, self.key, self.in_backlog = entry.id, entry.name, entry.key, entry.in_backlog

    @property
    def shipped(self) -> bool:
        return self.archived or self.entry.shipped

    @property
    def is_parked(self) -> bool:
        """To GSD the number 0 parks an idea as 999 does, but real projects also begin their work with it."""
        return self.in_backlog or (self.key.partition(".")[0] == "0" and not self.counted)

    @cached_property
    def folder(self) -> str | None:
        """Numbers repeat across milestones; among several folders, the one that shares most words with the name."""
        if len(self.folders) < 2:
            return next(iter(self.folders), None)
        words = {*re.findall(r"\w+", self.name.lower()), *text.slug(self.name, 200).split("-")}
        shared = {path: len(words & set(re.findall(r"\w+", path.rpartition("/")[2].lower()))) for path in self.folders}
        best = [path for path in shared if shared[path] == max(shared.values())]
        if len(best) > 1 and not self.archived:
            message = f"phase {self.id} has more than one folder: {listing([path.rpartition('/')[2] for path in best])}"
            raise BadInput(
                "ambiguous-phase", message, "move or rename all but one of them", path=best[0].rpartition("/")[0]
            )
        return best[-1]

    @cached_property
    def files(self) -> list[str]:
        names = self.disk.names(self.folder) if self.folder else {}
        nested = [f"plans/{name}" for name in self.disk.names(f"{self.folder}/plans")] if names.get("plans") else []
        return sorted([*names, *nested], key=ids.natural)

    def paths(self, kind: str) -> list[str]:
        """Its documents of one kind, such as `CONTEXT`. One that bears just the phase's number comes first."""
        ending = f"-{kind.lower()}.md"
        names = sorted((name for name in self.files if f"-{name.lower()}".endswith(ending)), key=len)
        if kind.upper() in ("VERIFICATION", "UAT"):  # Another phase's verdict, left here by mistake, is none.
            keys = {self.key, self.key.partition(".")[0]}
            names = [name for name in names if not name[0].isdigit() or not keys.isdisjoint(ids.folder_keys(name))]
        return [f"{self.folder}/{name}" for name in names]

    @cached_property
    def _plan_files(self) -> dict[str, PlanFile]:
        """By path."""
        found = (file_names.of_plan(name, self.id) for name in self.files)
        return {f"{self.folder}/{each.name}": each for each in found if each}

    @property
    def misnamed_plans(self) -> list[str]:
        paths = (f"{self.folder}/{name}" for name in self.files if file_names.looks_like_a_plan(name))
        return [path for path in paths if path not in self._plan_files]

    @cached_property
    def all_plans(self) -> list[Plan]:
        """Whatever their frontmatter holds."""
        return [Plan(self.disk.read(path), path, f.plan) for path, f in self._plan_files.items() if not f.is_summary]

    @cached_property
    def plans_by_key(self) -> dict[str, Plan]:
        """Refuses plans that could not be built."""
        found: dict[str, Plan] = {}
        for plan in self.all_plans:
            if (twin := found.setdefault(ids.plan_key(plan.id), plan)) is not plan:
                message = f"it has the same id as {twin.path}"
                raise BadInput("duplicate-plan", message, "rename one of them", path=plan.path)
            plan.require_valid()
        return found

    @cached_property
    def plans(self) -> list[Plan]:
        return list(self.plans_by_key.values())

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """By the key of the plan that each is named for."""
        return {
            ids.plan_key(f.plan): Summary.read(self.disk, path) for path, f in self._plan_files.items() if f.is_summary
        }

    def summary(self, of: Plan) -> Summary | None:
        """The summary of `01-02-login-PLAN.md` may leave the last word out."""
        if not self.summaries:
            return None
        key = ids.plan_key(of.id)
        return self.summaries.get(key) or self.summaries.get(re.sub(r"(?<=\d)-[A-Z][A-Z]\S*$", "", key))

    def summary_path(self, of: Plan) -> str:
        found = self.summary(of)
        return found.path if found else file_names.summary_for(of.path)

    def has_summary(self, of: Plan) -> bool:
        """Whether a SUMMARY.md says that the plan was carried out to its end."""
        return bool((summary := self.summary(of)) and not summary.halted)

    @cached_property
    def counted(self) -> list[Plan]:
        return [plan for plan in self.all_plans if not plan.superseded]

    @property
    def is_set_aside(self) -> bool:
        """In the roadmap, or by skipping all that was left of its plans."""
        return self.entry.deferred or (not self.counted and any(plan.was_skipped for plan in self.all_plans))

    @cached_property
    def summarised(self) -> list[Plan]:
        return [plan for plan in self.counted if self.has_summary(plan)]

    @property
    def looks_finished(self) -> bool:
        """GSD's rule, which goes by the documents alone."""
        return len(self.summarised) == len(self.counted) and self.verdict == "passed"

    @cached_property
    def context(self) -> Context:
        path = next(filter(file_names.is_context, self.paths("CONTEXT")), None)
        return Context.read(self.disk, path) if path else Context(None)

    def path_for(self, kind: str) -> str:
        """Where its document of this kind is, or is to go."""
        return next(iter(self.paths(kind)), f"{self.folder}/{ids.padded(self.id)}-{kind}.md")

    @cached_property
    def verification(self) -> Verification:
        return Verification.read(self.disk, self.path_for("VERIFICATION")) if self.folder else Verification(None)

    @cached_property
    def verdict(self) -> str:
        """The verification's status, or `stale` if the files that it passed have changed."""
        status = self.verification.status
        return "stale" if status == "passed" and self.verification.is_stale(self.disk) else status

    @cached_property
    def uats(self) -> list[Uat]:
        return [Uat.read(self.disk, path) for path in self.paths("UAT")]

    def digest(self, of: Plan) -> str:
        """What a result is bound to: change the plan or the decisions, and work made for them is out of date."""
        return text.digest(of.text, self.context.settled)

    def afresh(self, *, same_plans: bool = False) -> "Phase":
        """As the disk has it now. With `same_plans`, only what has come of the plans is read again."""
        again = Phase(self.disk, self.entry, self.folders, archived=self.archived)
        if same_plans:
            again.all_plans, again.context = self.all_plans, self.context
        return again
