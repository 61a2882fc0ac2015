"""Writing a person's word into the documents, in the forms that GSD and `status` read already."""

import os
from collections.abc import Callable
from typing import NamedTuple

from surefoot.base.errors import Problem, Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import Edit, one_line, today
from surefoot.base.transaction import Transaction
from surefoot.engine.standing import PhaseStanding
from surefoot.operations import editing
from surefoot.operations.adopt.corrections import Said, is_in_ledger, standing_class
from surefoot.operations.adopt.signs import is_unspoken_for
from surefoot.operations.adopt.survey import YOUR_WORD, PhaseRow, Survey
from surefoot.operations.editing import Changed
from surefoot.planning import roadmap_edits, summary, verify
from surefoot.planning.document import Document
from surefoot.planning.entry import Adoption, Entry
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Draft
from surefoot.planning.roadmap import Roadmap


class Proposal(NamedTuple):
    phases: list[PhaseRow]
    problems: list[Problem]


def preview(repo: Repository, said: Said) -> Changed[Proposal]:
    """With the paths that recording it would change. What would stop that is a problem, and hides nothing."""
    draft = Draft(repo, Transaction(repo))
    survey = Survey(draft, said)
    try:
        _write(draft, survey, "you")
    except SurefootError as error:
        return Changed(Proposal(survey.rows, [*survey.problems, error.as_problem()]), [])
    return Changed(Proposal(survey.rows, survey.problems), editing.files(draft.disk.steps))


def record(
    repo: Repository, command: str, said: Said, by: str, *, shown: Proposal | None = None, dry_run: bool = False
) -> Changed[Proposal]:
    """`shown` is what the person has agreed to."""
    if not dry_run:
        require_person()
        editing.require_idle(repo)

    def adopt(draft: Draft) -> Proposal:
        survey = Survey(draft, said)
        if shown and shown.phases != survey.rows:
            raise Refused("preview-stale", "the project has changed since the preview", "run the same command")
        _write(draft, survey, by)
        return Proposal(survey.rows, survey.problems)

    return editing.change(repo, command, adopt, dry_run=dry_run)


def require_person() -> None:
    if "SUREFOOT_ROLE" in os.environ:
        raise Refused("agent-word", "adopting takes a person's word, and this is an agent's step", "ask the user")


def person(repo: Repository) -> str:
    repo.require_identity()
    return one_line(repo.git.user(), 80)


def _write(draft: Draft, survey: Survey, by: str) -> None:
    scribe, named = _Scribe(draft, by), {key for key, _ in survey.corrections}
    for now, row in zip(survey.standings, survey.rows, strict=True):
        if now.phase.key in named or row.stops_run or is_unspoken_for(now):
            scribe.phase(now, row, is_named=now.phase.key in named)
    if not (draft.disk.steps or any(row.stops_run for row in survey.rows)):
        return
    after = Survey(draft)
    for row, now in zip(survey.rows, after.standings, strict=True):
        # A phase that has just been ticked may be a sign against an earlier one, which the word covers too.
        if doubt := after.signs.doubt(now):
            scribe.note(now.phase, "pending")
        _require_recorded(draft, now, row, needs_note=bool(doubt))


def _require_recorded(draft: Draft, now: PhaseStanding, row: PhaseRow, *, needs_note: bool) -> None:
    entry = draft.roadmap.entries[now.phase.key]
    # Where no evidence is required, summaries complete a phase whatever anyone says.
    is_complete_anyway = now.status == "complete" and not entry.ticked
    if (standing_class(now) != row.taken_as and not is_complete_anyway) or (needs_note and not entry.adoption):
        raise Refused(
            "not-recordable",
            f"phase {row.id} cannot be marked as {row.taken_as} in the form that the roadmap gives it",
            "give it a checkbox or a Status cell, and take out any remark there that says otherwise",
            path=draft.roadmap.path,
            line=draft.roadmap.outline.line_of(entry.offset),
        )


class _Scribe:
    def __init__(self, draft: Draft, by: str) -> None:
        self._draft, self._by = draft, by

    def phase(self, now: PhaseStanding, row: PhaseRow, *, is_named: bool) -> None:
        phase, is_pending = now.phase, row.taken_as == "pending"
        moves = row.taken_as != standing_class(now)
        has_changed = self._plans(now, row)
        is_bare_tick = phase.entry.ticked and now.evidence == "claimed" and not phase.entry.adoption
        is_news = is_named and ((is_pending and not now.iteration) or is_bare_tick)
        if not (moves or has_changed or row.stops_run or is_news):
            return
        if row.plans and row.taken_as != "superseded":
            self._count(phase, row)
        if moves or (is_pending and phase.entry.row_is_done):
            self._mark(phase, row)
        self.note(phase, row.taken_as)

    def note(self, phase: Phase, says: str) -> None:
        word = Adoption(says, self._by, today())
        self._roadmap(phase, lambda roadmap, entry: roadmap_edits.adopting(roadmap, entry, word))

    def _count(self, phase: Phase, row: PhaseRow) -> None:
        """A higher count in the table may be the only trace of plans that were lost."""
        done, undone = ([each.id for each in row.plans if each.taken_as == word] for word in ("shipped", "pending"))
        is_higher = (counts := phase.entry.plan_counts) and counts[1] > len(row.plans)
        edits = roadmap_edits.plans_ticked if is_higher else roadmap_edits.plans_done
        self._roadmap(phase, lambda roadmap, entry: edits(roadmap, entry, done, undone))

    def _mark(self, phase: Phase, row: PhaseRow) -> None:
        self._roadmap(phase, roadmap_edits.unstruck)
        if row.taken_as == "shipped":
            # When it shipped is not known.
            self._roadmap(phase, lambda r, entry: roadmap_edits.completed(r, entry, entry.cell("completed") or "-"))
            return
        begun = any(plan.taken_as == "shipped" for plan in row.plans)
        self._roadmap(phase, lambda roadmap, entry: roadmap_edits.opened(roadmap, entry, begun=begun))
        if row.taken_as == "superseded":
            self._roadmap(phase, roadmap_edits.set_aside)

    def _plans(self, now: PhaseStanding, row: PhaseRow) -> bool:
        """Returns whether any had to change."""
        before = len(self._draft.disk.steps)
        for plan, taken in zip(now.phase.plans, row.plans, strict=True) if row.plans else ():
            # The plans of a phase that is given up are left as they are, so that it can be taken up again.
            if is_in_ledger(now, plan.id) or (row.taken_as == "superseded" and YOUR_WORD not in taken.reasons):
                continue
            if (taken.taken_as == "superseded") != plan.superseded:
                self._sign(plan, status="pending" if plan.superseded else "superseded")
            if taken.taken_as == "shipped":
                self._summarise(now.phase, plan, taken.reasons, goes_on=row.taken_as == "pending")
            elif taken.taken_as == "pending" and (written := now.phase.summary(plan)) and not written.halted:
                self._sign(written, status="halted")
        return len(self._draft.disk.steps) > before

    def _summarise(self, phase: Phase, plan: Plan, reasons: list[str], *, goes_on: bool) -> None:
        """The verify stage of a phase that goes on wants, for each plan, either a check or a person's word."""
        if (written := phase.summary(plan)) is None:
            folder = (phase.folder or "").rpartition("/")[2]
            text = summary.render_adopted(folder, plan.id, plan.title, self._by, today(), reasons)
            self._draft.write(phase.summary_path(plan), text)
        elif written.halted:
            self._sign(written, status="complete")
        elif goes_on and not (written.adopted_by or _has_check(plan, self._draft)):
            self._sign(written)

    def _sign(self, document: Document, **values: str) -> None:
        self._draft.edit(document, document.head.setting(values | {"adopted_by": self._by, "adopted": today()}))

    def _roadmap(self, phase: Phase, edits: Callable[[Roadmap, Entry], list[Edit]]) -> None:
        roadmap = self._draft.roadmap
        if found := edits(roadmap, roadmap.entries[phase.key]):
            self._draft.edit(roadmap, found)


def _has_check(plan: Plan, draft: Draft) -> bool:
    return any(each.kind == "final" for each in verify.sort(plan, draft.repo.root))
