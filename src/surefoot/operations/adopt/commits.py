"""Commits that bear a plan's id, as `feat(02-01): ...` does."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from surefoot.base.disk import PLANNING
from surefoot.base.repository import Repository
from surefoot.base.text import count, one_line
from surefoot.operations.adopt.sign import Sign
from surefoot.planning import commit_names, ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan

MOST_COMMITS = 5000
_LOG = ("log", "--no-merges", "--no-show-signature")


class _Commit(NamedTuple):
    id: str
    kind: str
    subject: str


class Commits:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    @cached_property
    def _by_plan(self) -> dict[str, list[_Commit]]:
        """The latest first, without those that were taken back."""
        if not self._repo.is_checkout:
            return {}
        log = self._repo.git.out(*_LOG, f"-{MOST_COMMITS}", "--format=%H %s", "--ignore-missing", "HEAD", "--")
        found: dict[str, list[_Commit]] = {}
        reverted: list[str] = []
        undone: set[str] = set()
        for oid, _, subject in (line.partition(" ") for line in log.split("\n")):
            if subject in reverted:
                reverted.remove(subject)
            elif subject.startswith('Revert "'):
                reverted.append(subject[8:-1])
            elif named := commit_names.of(subject):
                key = ids.plan_key(named.scope)
                if named.kind == "revert":
                    undone.add(key.removeprefix("PHASE-"))
                elif undone.isdisjoint((key, key.partition("-")[0])):
                    found.setdefault(key, []).append(_Commit(oid, named.kind, subject))
        return found

    def signs(self, phase: Phase, plan: Plan, *, ids_recur: bool) -> Iterator[Sign]:
        key = re.sub(r"(?<=\d)-[A-Z][A-Z]\S*$", "", ids.plan_key(plan.id))
        commits = self._by_plan.get(key, [])
        commits = self._since_written(phase, plan, commits, ids_recur=ids_recur) if commits else []
        if not (commits := self._of_code(commits) if commits else []):
            return
        latest, tasks = commits[0], sum(not task.checkpoint for task in plan.tasks)
        text = f"{count(len(commits), 'commit')} for its {count(tasks, 'task')}, the last {latest.id[:10]}"
        # A test-first plan begins with a commit of failing tests, and a pause leaves one of unfinished work.
        is_begun = latest.kind == "wip" or all(each.kind == "test" for each in commits)
        is_whole = len(commits) >= tasks and key != phase.key
        yield Sign(
            f"git has {text} ({one_line(latest.subject, 60)})",
            "hint" if is_begun else "stated" if is_whole else "inferred",
        )

    def _since_written(self, phase: Phase, plan: Plan, commits: list[_Commit], *, ids_recur: bool) -> list[_Commit]:
        """Older commits are another plan's, unless the documents came into git late and no id was used before."""
        git, written = self._repo.git, self._added(plan.path)
        if not ids_recur and written in ("", self._added(phase.entry.roadmap.path)):
            return commits
        if written:
            later = {written, *git.out("rev-list", f"{written}..HEAD").split()}
            return [each for each in commits if each.id in later]
        changed = (self._repo.root / plan.path).stat().st_mtime
        times = git.out(*_LOG, "--no-walk=unsorted", "--format=%ct", *(each.id for each in commits)).split()
        return [each for each, time in zip(commits, times, strict=True) if int(time) >= int(changed)]

    def _added(self, path: str) -> str:
        return self._repo.git.out(*_LOG, "-1", "--format=%H", "--diff-filter=A", "--", f":(literal){path}")

    def _of_code(self, commits: list[_Commit]) -> list[_Commit]:
        """Writing or revising the plan is no work on it."""
        log = self._repo.git.out(*_LOG, "--no-walk", "-z", "--name-only", "--format=%x01%H", *(c.id for c in commits))
        files = {
            each[0]: each[1:] for block in log.split("\x01")[1:] if (each := re.split(r"\0\n?", block.strip("\0")))
        }
        return [c for c in commits if not files[c.id] or any(not f.startswith(f"{PLANNING}/") for f in files[c.id])]
