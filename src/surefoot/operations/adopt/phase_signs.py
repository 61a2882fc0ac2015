"""What the documents say of a phase that is not ticked."""

import re
from collections.abc import Iterator
from functools import cached_property

from surefoot.base import workstreams
from surefoot.base.text import one_line
from surefoot.operations.adopt.sign import REPLACED, Sign
from surefoot.planning import ids, releases
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project, name_of_folder
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import status_word

_PASSED = re.compile(r"(?i)(?:pass|passed|verified|complete)\W*+$")


def in_roadmap(phase: Phase) -> Iterator[Sign]:
    entry, roadmap = phase.entry, phase.entry.roadmap
    lines = (roadmap.text[m.name.end : roadmap.outline.line_end(m.start)] for m in (entry.item, entry.heading) if m)
    is_replaced = entry.value("superseded by") or entry.value("status").lower().startswith("superseded")
    if is_replaced or any(map(REPLACED.search, lines)):
        yield Sign("the roadmap says that it was replaced", says="superseded")
    if entry.row_is_done:
        yield Sign(f"its row says {one_line(entry.cell('status'), 40)!r}")
    if entry.says_it_is_done:
        yield Sign("its section of the roadmap says that it is complete")


def in_folder(phase: Phase) -> Iterator[Sign]:
    if phase.folder and _PASSED.match(phase.verification.head.word("status")):
        yield Sign("its verification passed")
    if not phase.all_plans:
        yield from _without_plans(phase)
    elif (counted := phase.entry.plan_counts) and counted[0] > len(phase.summarised):
        is_whole = counted[0] >= max(counted[1], len(phase.counted))
        yield Sign(f"its row counts {phase.entry.cell('plans')} plans done", "inferred" if is_whole else "hint")


def listed_plans(phase: Phase) -> dict[str, bool]:
    """Those that the roadmap has a box for, by key, and whether each is ticked or has a summary."""
    roadmap = phase.entry.roadmap
    boxes = {ids.plan_key(name): roadmap.plan_box(phase.entry, name) for name in roadmap.plans_under(phase.entry)}
    return {key: roadmap.text[box] in "xX" or key in phase.summaries for key, box in boxes.items() if box is not None}


def _without_plans(phase: Phase) -> Iterator[Sign]:
    """Its plans were deleted, or never committed. A run would write them anew."""
    listed, counted = listed_plans(phase), phase.entry.plan_counts
    if done := sum(listed.values()):
        text = f"the roadmap has {done}/{len(listed)} plans done, whose files are gone"
        yield Sign(text, "stated" if done == len(listed) else "hint")
    elif counted and counted[0]:
        yield Sign(
            f"its row counts {phase.entry.cell('plans')} plans done", "hint" if counted[0] < counted[1] else "stated"
        )
    elif any(not summary.halted for summary in phase.summaries.values()):
        yield Sign("it has a summary, and no plan", "hint" if listed else "inferred")


def in_state(project: Project, phase: Phase, at: Phase) -> Iterator[Sign]:
    """`at` is the position, which is this phase or a later one."""
    state = project.state
    counts, status = state.head.numbers_within("progress"), state.value("status") or state.fact("status")
    if phase.entry.milestone is not at.entry.milestone or is_inserted(phase):
        return
    is_over = bool(re.match(r"(?i)(?:all phases|milestone(?: \S+)?|\S+ milestone) (?:complete|shipped)", status))
    # The position may be left over from an earlier milestone, whose numbers have come again.
    is_current = not (at.entry.namesakes or any(at.key in each for each in project.archived_folders.values()))
    if is_current and (is_over or counts.get("completed_phases") == counts.get("total_phases") == len(project.current)):
        yield Sign("STATE.md says that all phases are complete", "inferred")
    elif is_current and at.key == phase.key and not phase.summaries:
        if status_word(status) == "completed":
            yield Sign("STATE.md says that it is complete", "hint")
        elif (counter := state.plan_counter) and counter[0] > 1:
            yield Sign(f"STATE.md is at its plan {counter[0]} of {counter[1]}", "hint")


def is_inserted(phase: Phase) -> bool:
    """Urgent work gets a decimal, and so may well be newer than the phases after it."""
    return "." in phase.key


class Archives:
    """The records of shipped milestones, and the roadmaps of other workstreams."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def signs(self, phase: Phase) -> Iterator[Sign]:
        project, own = self._project, phase.entry.milestone
        if own and project.milestones.find(own.version):
            yield Sign(f"MILESTONES.md has its milestone {own.version} as shipped")
        # Numbers and names may come again in the milestone in hand.
        is_amid_another = not own and project.milestone and not project.has_shipped(project.milestone)
        for version, place in self._archived(phase):
            if not own or releases.key(own.version) == releases.key(version):
                yield Sign(f"it is archived in {place}", "hint" if is_amid_another else "stated")
                break
        for name, roadmap in self._streams.items():
            if _is_ticked_in(roadmap, phase):
                yield Sign(f"it is ticked in the workstream {name}", "inferred")

    def _archived(self, phase: Phase) -> Iterator[tuple[str, str]]:
        for version, folders in self._project.archived_folders.items():
            paths = folders.get(phase.key, ())
            yield from ((version, path) for path in paths if _words(name_of_folder(path)[1]) == _words(phase.name))
        yield from ((version, each.path) for version, each in self._roadmaps.items() if _is_ticked_in(each, phase))

    @cached_property
    def _roadmaps(self) -> dict[str, Roadmap]:
        disk, folder = self._project.disk, self._project.archive
        names = (name for name in sorted(disk.names(folder)) if name.endswith("-ROADMAP.md"))
        return {name.removesuffix("-ROADMAP.md"): Roadmap.read(disk, f"{folder}/{name}") for name in names}

    @cached_property
    def _streams(self) -> dict[str, Roadmap]:
        """Work that began in the project's own roadmap may have been finished in one of them."""
        disk = self._project.disk
        names = () if self._project.workstream else workstreams.names(disk)
        return {name: Roadmap.read(disk, disk.find(workstreams.folder(name), "ROADMAP.md")) for name in names}


def _is_ticked_in(roadmap: Roadmap, phase: Phase) -> bool:
    # Most roadmaps lack the name, and need no parsing.
    twin = roadmap.entries.get(phase.key) if phase.name and phase.name in roadmap.text else None
    return bool(twin and twin.ticked and _words(twin.name) == _words(phase.name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())
