"""Closing the gap that a removed phase leaves. This is what each id, file and folder becomes."""

import re
from collections.abc import Mapping

from surefoot.planning import ids
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project


def shifts(project: Project, removed: Phase, *, past_insertions: bool) -> dict[str, int]:
    """The phases that move down by one, each with the place in its id that changes: 0 before any dot."""
    gone = ids.parts(removed.id)
    others = [
        (p.key, parts)
        for p in (*project.phases, *project.unlisted)
        if not (p.shipped or p.in_backlog) and (parts := ids.parts(p.id))
    ]
    if gone is None or removed.in_backlog or removed.shipped or gone.rest[-1:].isalpha():
        return {}
    own = _numbers(gone)
    place, found, staying = len(own) - 1, {}, set()
    for key, parts in others:
        numbers = _numbers(parts)
        is_kin = parts.series == gone.series and numbers[:place] == own[:place] and len(numbers) > place
        if not is_kin or key == removed.key or (place and parts.rest.partition(".")[0] != gone.rest.partition(".")[0]):
            continue
        if numbers[place] == own[place]:
            staying.add(key)
        if numbers[place] > own[place]:
            found[key] = place
    if staying and not past_insertions:
        return {}  # 2.1 still stands on the number 2, and 3 would come before it if it took that number.
    if any(entry.rivals for key, entry in project.roadmap.entries.items() if key in found):
        return {}
    held = {*project.roadmap.entries, *project.live_folders} - {*found, removed.key}
    return found if held.isdisjoint(lowered(key, place) for key in found) else {}


def _numbers(parts: ids.Parts) -> list[int]:
    return [int(number) for number in (parts.whole, *parts.rest.split(".")[1:])]


def lowered(written: str, place: int, *, two_digits: bool = False) -> str:
    """The id with one of its numbers lower by one, in its own spelling."""
    parts = ids.parts(written)
    assert parts is not None
    if place == 0:
        whole = str(int(parts.whole) - 1).zfill(2) if two_digits else None
        return (parts.prefix + whole if whole else parts.numbered(int(parts.whole) - 1)) + parts.rest
    pieces = parts.rest.split(".")
    pieces[place] = str(int(pieces[place]) - 1)
    return parts.prefix + parts.whole + ".".join(pieces)


class Renumbering:
    def __init__(self, project: Project, removed: Phase, places: Mapping[str, int]) -> None:
        """`places` is what `shifts` gives."""
        self.project, self.removed, self.places = project, removed, places
        self.folders: dict[str, str] = {}
        """New names by old."""
        self.names: dict[str, str] = {}
        """The same of files, plans, and folders whose names are more than a number."""
        self.plans: dict[str, str] = {}
        """New ids by the old ones' keys."""
        self.moves: dict[str, str] = {}
        """New paths by old. A file's new path is still inside the old folder."""
        for phase in (each for each in (*project.phases, *project.unlisted) if each.key in places):
            self._note_plans(phase)
            for folder in phase.folders:
                self._note_folder(phase, folder)

    def phase(self, written: str) -> str:
        place = self.places.get(ids.phase_key(written))
        padded = bool(re.fullmatch(r"0\d", self.removed.id) and re.fullmatch(r"\d\d", written))
        return written if place is None else lowered(written, place, two_digits=padded)

    def _note_plans(self, phase: Phase) -> None:
        for name in (*(plan.id for plan in phase.all_plans), *self.project.roadmap.plans_under(phase.entry)):
            if "-" in name:
                new = self.plans[ids.plan_key(name)] = _renamed(name, phase.key, self.places[phase.key])
                self.names |= {name + ending: new + ending for ending in ("", "-PLAN", "-PLAN.md", "-SUMMARY.md")}

    def _note_folder(self, phase: Phase, folder: str) -> None:
        place, (parent, _, name) = self.places[phase.key], folder.rpartition("/")
        self.folders[name] = _renamed(name, phase.key, place)
        self.moves[folder] = f"{parent}/{self.folders[name]}"
        if "-" in name:
            self.names[name] = self.folders[name]
        for home in (folder, f"{folder}/plans"):
            for file in self.project.disk.names(home):
                if (new := _renamed(file, phase.key, place)) != file:
                    self.moves[f"{home}/{file}"], self.names[file] = f"{home}/{new}", new


def _renamed(name: str, key: str, place: int) -> str:
    """A name that begins with the phase's id, under the new id."""
    for end in (found.start() for found in re.finditer(r"[-_ ]|\.md$|$", name)):
        if ids.phase_key(name[:end]) == key and (parts := ids.parts(name[:end])):
            return lowered(name[:end], place, two_digits=len(parts.whole) == 2) + name[end:]
    return name
