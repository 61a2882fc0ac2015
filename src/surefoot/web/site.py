"""One look at a project, and the views that it has. Each part is read when a view first asks for it."""

import contextlib
from functools import cached_property
from typing import NamedTuple

from surefoot.base.errors import Problem, SurefootError
from surefoot.base.repository import Repository
from surefoot.operations import board, cost, dossier
from surefoot.operations.board import Group, Piece
from surefoot.operations.context import verify
from surefoot.operations.living.recorded import OnRecord, on_record
from surefoot.operations.overview import Question

HOME = "now"
TABS = {HOME: "Now", "roadmap": "Roadmap", "requirements": "Requirements", "facts": "Facts", "cost": "Cost"}


class View(NamedTuple):
    name: str
    template: str
    title: str
    group: Group | None = None
    piece: Piece | None = None


class Site:
    def __init__(self, repo: Repository) -> None:
        self.repo, self.board = repo, board.look(repo)
        self.status, self.project = self.board.status, self.board.view.project
        self.views = {name: View(name, name, title) for name, title in TABS.items()}
        self._names: dict[tuple[str, str], str] = {}
        for group in self.board.groups:
            name = self.name_of_group(group)
            self.views[name] = View(name, "group", f"{group.kind.title()} {group.id}".strip(), group)
            for piece in group.pieces:
                self._add(piece, group)
        for task in self.board.tasks:
            self._add(task, None)

    def _add(self, piece: Piece, group: Group | None) -> None:
        name = piece.id if piece.kind == "task" else f"{piece.kind}-{piece.id}"
        name = f"{name}-of-{group.id}" if group and name in self.views else name
        self.views[name] = View(name, "piece", piece.id, group, piece)
        self._names[piece.path, piece.id] = name

    @staticmethod
    def name_of_group(group: Group) -> str:
        return f"{group.kind}-{group.id}" if group.id else group.kind

    def name_of(self, path: str, piece: str) -> str | None:
        """None for a plan that has left the roadmap."""
        return self._names.get((path, piece))

    def asked_about(self, question: Question) -> View | None:
        return self._asked_about.get(question.id)

    def questions_about(self, view: View) -> list[Question]:
        return [each for each in self.status.questions if self.asked_about(each) is view]

    @cached_property
    def _asked_about(self) -> dict[str, View]:
        asked = {(its.uid, each.plan): each.id for its, each, _ in self.board.view.questions()}
        return {
            asked[key]: view
            for view in self.views.values()
            if view.piece and view.piece.iteration
            for plan in view.piece.plans
            if (key := (view.piece.iteration.uid, plan)) in asked
        }

    @cached_property
    def name(self) -> str:
        with contextlib.suppress(SurefootError):
            return self.project.charter.name or self.repo.root.name
        return self.repo.root.name

    @cached_property
    def stale(self) -> int:
        """The view of the facts tells of a capsule that cannot be read."""
        with contextlib.suppress(SurefootError):
            return verify.examine(self.project, locates=False).result().stale
        return 0

    @cached_property
    def facts(self) -> verify.Verified:
        return verify.examine(self.project).result()

    @cached_property
    def requirements(self) -> tuple[list[OnRecord], list[Problem]]:
        return on_record(self.project)

    @cached_property
    def calls(self) -> list[cost.Call]:
        """The overview has no iterations if a ledger cannot be read. Reading them again says why."""
        return cost.calls(self.repo, self.board.view.iterations or None)

    def dossier(self, piece: Piece) -> dossier.Dossier | None:
        return dossier.of(self.repo, piece)

    def spent_on(self, piece: Piece) -> cost.Total:
        own = (call for call in self.calls if piece.iteration and call.iteration == piece.iteration.uid)
        return cost.total([call for call in own if piece.kind == "task" or call.plan in piece.plans])
